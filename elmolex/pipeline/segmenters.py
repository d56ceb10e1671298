"""A learned segmenter, put together from its network and the files beside that."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from elmolex.lexicon.lexicon import Lexicon
from elmolex.network.batch import Example
from elmolex.network.network import Network
from elmolex.segmentation.learned import Knowledge, LearnedSegmenter, Scores
from elmolex.segmentation.units import Unit


def load_segmenter(network: Network, folder: Path) -> LearnedSegmenter:
    no_lexicon = Lexicon()

    def score(skimmed: bool, windows: Sequence[Sequence[Unit]]) -> list[Scores]:
        return network.score_boundaries([Example(units, no_lexicon, skimmed) for units in windows])

    feature = network.settings.features.transformer
    skim = partial(score, True) if not feature or feature.on_demand else None
    read = partial(score, False) if feature else None
    return LearnedSegmenter(Knowledge.load(folder), skim, read)
