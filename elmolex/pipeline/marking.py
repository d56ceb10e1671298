"""Noting in MISC which of a word's cells a model filled."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy

from elmolex.formats.cells import ARC, PREDICTED, TAGS, annotated, predicted_columns
from elmolex.formats.sentence import Row
from elmolex.pipeline.options import Options


@contextmanager
def predictions_marked(word_lists: Sequence[Sequence[Row]], options: Options) -> Iterator[None]:
    """Mark the cells that are filled meanwhile, if the options ask for it."""
    given = [(words, list(map(copy, words))) for words in word_lists if options.mark_predicted]
    yield
    kept = TAGS * options.keep_tags + ARC * options.keep_heads
    for words, before in given:
        _mark(words, before, kept)


def _mark(words: Sequence[Row], given: Sequence[Row], kept: Sequence[str]) -> None:
    """`given` are the words as they were read. A cell that an earlier parse marked stays marked."""
    filled = {column: annotated(words, column) for column in TAGS + ARC}
    own = {column: annotated(given, column) for column in kept}
    for place, word in enumerate(words):
        earlier = predicted_columns(word)
        columns = [
            column.upper()
            for column in filled
            if column in earlier
            or (filled[column][place] and not (column in own and own[column][place]))
        ]
        if columns:
            word.set_misc(PREDICTED, ",".join(columns))
