"""Sentences grouped for one pass through a network."""

from collections.abc import Sequence
from typing import NamedTuple

from elmolex.formats.sentence import Row
from elmolex.formats.styles import OWN_STYLE
from elmolex.lexicon.lexicon import Lexicon


class Example(NamedTuple):
    """A sentence carries its lexicon because a transfer model mixes languages."""

    words: Sequence[Row]
    lexicon: Lexicon
    skimmed: bool = False
    """Read without the transformer."""
    style: str = OWN_STYLE
    is_gold: bool = True
    """Otherwise a teacher has labelled it."""
