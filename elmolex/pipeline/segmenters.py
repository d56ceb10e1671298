"""A learned segmenter, put together from its network and the files beside that."""

from collections.abc import Sequence
from functools import partial
from typing import cast

from elmolex.lexicon.lexicon import Lexicon
from elmolex.pipeline.neural.batch import Example
from elmolex.pipeline.neural.heads.segments import SegmentHead
from elmolex.pipeline.neural.predictor import Predictor
from elmolex.segmentation.learned import Knowledge, LearnedSegmenter, Scores
from elmolex.segmentation.splitting import listed_edits
from elmolex.segmentation.units import Unit

# A segmenter's windows are long, and its states are narrow.
_PADDED_UNITS = 8000


def load_segmenter(network: Predictor, knowledge: Knowledge, lexicon: Lexicon) -> LearnedSegmenter:
    head, no_lexicon = cast(SegmentHead, network.heads["segments"]), Lexicon()

    def score(skimmed: bool, windows: Sequence[Sequence[Unit]]) -> list[Scores]:
        examples, found = [Example(u, no_lexicon, skimmed) for u in windows], dict[int, Scores]()
        for batch, scores in network.score(examples, _PADDED_UNITS):
            own = head.by_window(batch, scores[head.name])
            found.update(zip(map(id, batch.examples), own, strict=True))
        return [found[id(example)] for example in examples]

    feature = network.settings.features.transformer
    skim = partial(score, True) if not feature or feature.on_demand else None
    read = partial(score, False) if feature else None
    return LearnedSegmenter(
        knowledge, skim, read, listed_edits(lexicon.multiwords, knowledge.evidence)
    )
