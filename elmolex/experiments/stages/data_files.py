"""A treebank's checked files, at the paths where other systems and users' rules find them."""

import shutil
from pathlib import Path

from elmolex.experiments.stages.base import Stage
from elmolex.formats.conllu import read_conllu
from elmolex.formats.files import written_whole
from elmolex.formats.rawtext import rebuild_text


class TreebankSplit(Stage):
    rule, suffixes = "treebank_split", (".conllu", ".txt")
    corpus: Path
    split: str

    def run(self, output: Path, threads: int) -> None:
        shutil.copyfile(self.corpus / f"{self.split}.conllu", output)

    def execute(self, output: Path, threads: int) -> None:
        super().execute(output, threads)
        with written_whole(output.with_suffix(".txt")) as text:
            text.write_bytes(rebuild_text(read_conllu(output)).encode())
