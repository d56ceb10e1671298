"""The stages that parse a corpus in shards."""

import csv
import logging
import shutil
from collections.abc import Iterator
from pathlib import Path

from elmolex.experiments.config.experiment import TextConfig
from elmolex.experiments.stages.base import Stage, TrainingStage
from elmolex.experiments.stages.prediction import open_pipeline
from elmolex.formats import shards
from elmolex.formats.files import written_whole
from elmolex.formats.inputs import Check, Inputs, find_files, unreadable
from elmolex.formats.output import write_documents
from elmolex.formats.records import Columns
from elmolex.formats.word_table import as_spreadsheet_text
from elmolex.pipeline.documents import annotate_documents
from elmolex.pipeline.neural.plugins import source_files
from elmolex.pipeline.options import Options
from elmolex.pipeline.reader import Reader, check_without_model
from elmolex.pipeline.workers import tune_memory_for_parsing
from elmolex.store.folder import PARSER

log = logging.getLogger(__name__)
PARSED, _SKIPPED = "parsed.conllu", "skipped.tsv"


class SplitText(TrainingStage):
    """Check a corpus's files, and cut their text into shards."""

    rule = "split_text"
    source: TextConfig
    names: str
    """A digest of the files' names, which the documents take."""
    shards: int
    shard_bytes: int
    manifest: Path | None = None
    """That of the model, which alone can tell that a line has too many words."""
    plugins: tuple[str, ...] = ()

    def named_files(self) -> list[Path]:
        return [file.path for file in find_files(self.source.text, True)]

    def run(self, output: Path, threads: int) -> None:
        given, files = self.source, find_files(self.source.text, True)
        named = given.text_column or given.id_column
        inputs = Inputs(
            files,
            kind=given.input,
            columns=Columns(given.text_column or "text", given.id_column) if named else None,
            encoding=given.encoding,
            skip_unreadable=given.skip_unreadable,
            text_only=True,
        )
        check: Check = check_without_model
        if self.manifest:
            pipeline = open_pipeline(self.manifest.parent, "cpu", threads, self.plugins)
            check = Reader(pipeline, Options()).check
        found = (inputs.fault(file, check) for file in files)
        if not given.skip_unreadable and (faults := list(filter(None, found))):
            raise unreadable(faults, "`skip_unreadable: true`" if len(files) > 1 else None)
        for number in range(self.shards):
            _shard(output, number).touch()
        written = 0
        for source in filter(None, inputs.sources(check)):
            for part in shards.in_parts(source):
                number = min(written // self.shard_bytes, self.shards - 1)
                shards.append_to_shard(part, _shard(output, number))
                written += sum(len(chunk.encode()) for chunk in part.chunks)
        with (output / _SKIPPED).open(
            "w", encoding="utf-8", errors="replace", newline=""
        ) as stream:
            csv.writer(stream, "excel-tab", lineterminator="\n").writerows(_skipped(inputs))
        log.info("%d of %d file(s) read", len(files) - len(inputs.skipped), len(files))


def _shard(folder: Path, number: int) -> Path:
    return folder / f"{number + 1}.jsonl"


def _skipped(inputs: Inputs) -> Iterator[list[str]]:
    yield ["file", "cause"]
    for path, fault in inputs.skipped.items():
        yield [as_spreadsheet_text(str(one)) for one in (path, fault)]


class ParseShard(TrainingStage):
    """Parse one shard of a corpus."""

    rule = "parse_shard"
    text: Path
    number: int
    manifest: Path
    """That of the model."""
    device: str = "cpu"
    plugins: tuple[str, ...] = ()

    def named_files(self) -> list[Path]:
        return source_files(self.plugins)

    def run(self, output: Path, threads: int) -> None:
        tune_memory_for_parsing()
        pipeline = open_pipeline(self.manifest.parent, self.device, threads, self.plugins)
        sources = shards.read_shard(_shard(self.text, self.number))
        # Graphs use no threads.
        workers = threads if pipeline.networks.runs_as_graphs(PARSER) else 1
        annotated = annotate_documents(pipeline, sources, Options(), True, workers)
        write_documents(annotated, output / PARSED, "conllu")


class JoinShards(Stage):
    rule, suffixes = "join_shards", (".conllu", ".tsv")
    text: Path
    parsed: tuple[Path, ...]

    def execute(self, output: Path, threads: int) -> None:
        with written_whole(output) as partial, partial.open("wb") as stream:
            stream.writelines(shards.joined(folder / PARSED for folder in self.parsed))
        with written_whole(output.with_suffix(".tsv")) as partial:
            shutil.copyfile(self.text / _SKIPPED, partial)
