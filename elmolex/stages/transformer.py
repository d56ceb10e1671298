"""The stages that only a system with a transformer has."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from elmolex.corpus.conllu import read_conllu, write_conllu
from elmolex.corpus.lexicon import Lexicon
from elmolex.corpus.multilingual import language_neutral, runs_of_sentences
from elmolex.inference.folder import SEGMENTER, UDPIPE
from elmolex.inference.transformer import Transformer, pin
from elmolex.network.settings import TransformerSettings
from elmolex.segmentation.settings import Refinement
from elmolex.segmentation.udpipe import UDPipe
from elmolex.stages.base import (
    DEV,
    NETWORK,
    REFINEMENT,
    TRAIN,
    TRANSFORMER,
    TrainingStage,
)
from elmolex.stages.data import dev_share
from elmolex.stages.gpus import own_device
from elmolex.stages.networks import Pairs, TrainNetwork, open_transformer

if TYPE_CHECKING:
    from elmolex.network.batch import Example
    from elmolex.segmentation.units import Unit

log = logging.getLogger(__name__)
_SENTENCES_TO_CHOOSE_ON = 1000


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


class Segmenter(TrainNetwork):
    rule = "segmenter"

    def _read(self) -> tuple[Pairs, Pairs]:
        """The held-out sentences are for choosing between this and UDPipe."""
        return super()._read()[0], []

    def _examples(self, pairs: Pairs) -> "list[Example]":
        from elmolex.network.batch import Example
        from elmolex.segmentation.units import gold_windows

        return [Example(units, Lexicon()) for units in gold_windows([s for s, _ in pairs])]


class ChooseBoundaries(TrainingStage):
    """Decides whether UDPipe or the segmenter splits words, and which splits sentences."""

    rule = "choose_boundaries"
    corpus: Path
    tokenizer: Path
    segmenter: Path
    transformer: Path
    allowed: Refinement
    device: str = "cpu"

    def run(self, output: Path, threads: int) -> None:
        from elmolex.inference.stored_network import load_network
        from elmolex.network.batch import Example
        from elmolex.network.runtime import choose_device
        from elmolex.segmentation.refining import Refiner, boundary_f1

        device = choose_device(own_device(self.device), threads)
        transformer = open_transformer(self.transformer, device)
        network = load_network(self.segmenter / NETWORK, None, transformer).to(device)

        def classify(windows: "Sequence[list[Unit]]") -> None:
            network.annotate([Example(units, Lexicon()) for units in windows])

        dev = list(read_conllu(self.corpus / DEV))[:_SENTENCES_TO_CHOOSE_ON]
        udpipe = UDPipe(self.tokenizer / UDPIPE).segment
        refiner = Refiner(udpipe, classify, Refinement(words=True, sentences=True))
        given, learnt = boundary_f1(udpipe, dev), boundary_f1(refiner, dev)
        better = {
            kind: getattr(self.allowed, kind) and learnt[kind] > given[kind] for kind in given
        }
        for kind, wins in better.items():
            scores = f"UDPipe {given[kind]:.2f}, the segmenter {learnt[kind]:.2f}"
            log.info("%s: F1 of %s; using %s", kind, scores, "the segmenter" if wins else "UDPipe")
        if any(better.values()):
            shutil.copytree(self.segmenter / NETWORK, output / SEGMENTER)
        chosen = self.allowed.model_copy(update=better)
        (output / REFINEMENT).write_text(chosen.model_dump_json(), encoding="utf-8")
