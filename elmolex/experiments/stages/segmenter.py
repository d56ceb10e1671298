"""The stage that trains a segmenter."""

import logging
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from math import ceil
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from elmolex.experiments.stages.base import NETWORK
from elmolex.experiments.stages.gpus import own_device
from elmolex.experiments.stages.networks import TrainNetwork
from elmolex.experiments.stages.overlap import EncodedFile, read_worded, without_sentences
from elmolex.formats.files import read_chunks
from elmolex.formats.sentence import Sentence
from elmolex.lexicon.lexicon import Lexicon
from elmolex.pipeline.neural.batch import Example
from elmolex.segmentation.text import segment_text
from elmolex.segmentation.udpipe import Segment, Segmented
from elmolex.training.history import History

if TYPE_CHECKING:
    from elmolex.training.checkpoint import Checkpoint

log = logging.getLogger(__name__)
_READ_SHARE = 0.6
MOST_RAW_WORDS = 3_000_000
"""More would add only abbreviations that hardly occur."""


class Segmenter(TrainNetwork):
    """Train a network to find sentences, tokens and the words of multiword tokens."""

    rule = "segmenter"
    for_other_languages: bool = False
    """Whether its treebanks stand in for a language that has none."""
    raw_text: tuple[EncodedFile, ...] = ()
    """It teaches abbreviations, less the sentences that are `scored`."""
    checked: Path | None = None
    scored: tuple[EncodedFile, ...] = ()

    def _raw_sentences(self) -> Iterable[Sentence]:
        sentences = (s for one in self.raw_text for s in segment_text(read_chunks(*one), _at_stops))
        return without_sentences(sentences, list(read_worded(self.scored)), [])

    def epochs(self, words: int) -> int:
        """24 for 20,000 words; ten times the data gets twice the time."""
        by_size = round(24 * (20_000 / max(1, words)) ** 0.7)
        schedule = self.recipe.training
        return schedule.max_epochs or min(50, schedule.epoch_scale * max(2, by_size))

    def _train(self, output: Path, threads: int, checkpoint: "Checkpoint", kept: Path) -> None:
        from elmolex.network.runtime import prepare_for_training
        from elmolex.network.stored import save_network
        from elmolex.segmentation.learnable import warn_of_unlearnable
        from elmolex.segmentation.training_text import TrainingText
        from elmolex.training.loop import train

        device = prepare_for_training(threads, self.own_seed, own_device(self.device))
        sentences = [sentence for sentence, _ in self._read()[0]]
        text, no_lexicon = TrainingText(sentences, self.for_other_languages), Lexicon()
        # The transformer reads one version of the text, whose vectors are computed only once.
        windows = text.windows(Random(self.seed), shuffle=False)
        fixed = [Example(list(map(replace, units)), no_lexicon) for units in windows]
        log.info("training on %d sentences", len(sentences))
        if not self.for_other_languages:
            warn_of_unlearnable(sentences, text.knowledge)
        network = self._network(fixed, device)

        def vary(generator: Random) -> list[Example]:
            if network.transformer and not network.transformer.settings.on_demand:
                return fixed
            skimmed = [Example(units, no_lexicon, True) for units in text.windows(generator)]
            if not network.transformer:
                return skimmed
            # The same windows in every epoch would soon be known by heart.
            return skimmed + generator.sample(fixed, ceil(len(fixed) * _READ_SHARE))

        schedule = self._schedule().model_copy(update={"max_epochs": self.epochs(text.units)})
        report = partial(History.save, folder=kept)
        train(network, fixed, [], schedule, self.own_seed, checkpoint, report, vary).save(output)
        save_network(network.cpu(), output / NETWORK)
        chunks = (chunk for one in self._raw_sentences() for chunk in one.spelled_text().split())
        text.knowledge.taught_by(islice(chunks, MOST_RAW_WORDS)).save(output / NETWORK)


def _at_stops(paragraph: str) -> Segmented:
    parts = map(str.split, re.split(r"(?<=[.!?])\s", paragraph))
    return [list(map(Segment, part)) for part in parts if part]
