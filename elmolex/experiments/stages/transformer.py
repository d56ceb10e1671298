"""The stages that only a system with a transformer has."""

import logging
from pathlib import Path

from elmolex.experiments.stages.base import DEV, TRAIN, TRANSFORMER, TrainingStage
from elmolex.experiments.stages.data import dev_share
from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.network.transformer import Transformer, pin
from elmolex.store.network_settings import TransformerSettings
from elmolex.training.multilingual import language_neutral, runs_of_sentences

log = logging.getLogger(__name__)


class CheckTransformer(TrainingStage):
    rule = "check_transformer"
    settings: TransformerSettings

    def named_files(self) -> list[Path]:
        folder = self.settings.folder
        return sorted(filter(Path.is_file, folder.glob("*"))) if folder else []

    def run(self, output: Path, threads: int) -> None:
        log.info("loading %s; one from the hub is downloaded the first time", self.settings.model)
        pinned = pin(self.settings)
        _ = Transformer(pinned, "cpu").frozen
        (output / TRANSFORMER).write_text(pinned.model_dump_json(), encoding="utf-8")


class MixLanguages(TrainingStage):
    rule = "mix_languages"
    corpora: tuple[Path, ...]
    words: int
    seed: int

    def run(self, output: Path, threads: int) -> None:
        for name, words in ((TRAIN, self.words), (DEV, dev_share(self.words))):
            treebanks = (list(read_conllu(corpus / name)) for corpus in self.corpora)
            taken = (s for one in treebanks for s in runs_of_sentences(one, words, self.seed))
            write_conllu(output / name, map(language_neutral, taken))
        log.info("about %d words from each of %d treebanks", self.words, len(self.corpora))
