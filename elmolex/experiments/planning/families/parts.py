"""What a family's function returns."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from elmolex.experiments.planning.treebank import Treebank


class Segmentation(NamedTuple):
    """Where a model's sentences and words come from."""

    segmenter: Path | None = None
    udpipe_tokenizer: Path | None = None
    start_model: Path | None = None


class Parts(NamedTuple):
    """The jobs whose outputs make a model, and the other treebanks that those learn from."""

    segmentation: Segmentation
    udpipe_tagger: Path | None = None
    udpipe_parser: Path | None = None
    tagger: Path | None = None
    parser: Path | None = None
    labelled: Path | None = None
    """A teacher's labels."""
    looks_up: bool = False
    """Whether the lexicon has the last word on lemmas and features."""
    xpos_tags: tuple[str, ...] | None = None
    """What the model may write beside its training set's tags. `None` sets no limit."""
    lender: Treebank | None = None
    """The treebank whose parser it takes as it is."""
    sources: Sequence[Treebank] = ()
    related: Sequence[Treebank] = ()
