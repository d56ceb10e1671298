"""Noting in MISC which of a word's cells a model filled."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from itertools import chain

from elmolex.corpus.partial import PREDICTED
from elmolex.corpus.sentence import Row, split_items
from elmolex.inference.options import Options

_TAGS, _ARC = ("LEMMA", "UPOS", "XPOS", "FEATS"), ("HEAD", "DEPREL")


@contextmanager
def predictions_marked(word_lists: Sequence[Sequence[Row]], options: Options) -> Iterator[None]:
    """Mark the cells that are filled meanwhile, if the options ask for it."""
    words = list(chain.from_iterable(word_lists)) if options.mark_predicted else []
    given = list(map(copy, words))
    yield
    for word, before in zip(words, given, strict=True):
        _mark(word, before, options)


def _mark(word: Row, given: Row, options: Options) -> None:
    """`given` is the word as it was read. A cell that an earlier parse marked stays marked."""
    items = (item.partition("=") for item in split_items(given.misc))
    earlier = {column for key, _, value in items if key == PREDICTED for column in value.split(",")}

    def is_predicted(column: str) -> bool:
        keeps = options.keep_tags if column in _TAGS else options.keep_heads
        kept = keeps and getattr(given, column.lower()) != "_"
        return getattr(word, column.lower()) != "_" and (not kept or column in earlier)

    if columns := list(filter(is_predicted, _TAGS + _ARC)):
        word.set_misc(PREDICTED, ",".join(columns))
