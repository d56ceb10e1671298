"""Which cells of a sentence are annotation: what `_` means, and what a model has filled."""

from collections.abc import Iterable, Sequence

from elmolex.formats.sentence import Row, Sentence, split_items

PREDICTED = "Predicted"
"""The key in MISC that lists the cells which a model filled."""
ARC_CONFIDENCE = "ArcConfidence"
TAGS, ARC = ("lemma", "upos", "xpos", "feats"), ("head", "deprel")
DEPS = ("deps",)
_COLUMNS = TAGS + ARC + DEPS
MAY_BE_EMPTY = ("xpos", "feats")


def annotated(words: Sequence[Row], column: str) -> list[bool]:
    """For each word of a sentence, whether its cell is a value and not a gap.

    `_` says that a word has no XPOS or FEATS only if it has a UPOS, and another word has that
    column. A later part of a `goeswith` word has neither lemma nor FEATS.
    """
    filled = [getattr(word, column) != "_" for word in words]
    in_use = column in MAY_BE_EMPTY and any(filled)
    whole_words_only = column in ("lemma", "feats")

    def has_none(word: Row) -> bool:
        if whole_words_only and word.deprel == "goeswith":
            return True
        return in_use and word.upos != "_" and column not in predicted_columns(word)

    return [is_filled or has_none(word) for word, is_filled in zip(words, filled, strict=True)]


def copy_annotated(given: Sequence[Row], words: Sequence[Row], columns: Iterable[str]) -> None:
    """Put the annotation of one copy of a sentence into another."""
    for column in columns:
        for source, word, is_known in zip(given, words, annotated(given, column), strict=True):
            if is_known:
                setattr(word, column, getattr(source, column))


def predicted_columns(word: Row) -> list[str]:
    if PREDICTED not in word.misc:
        return []
    items = (item.partition("=") for item in split_items(word.misc))
    named = {name for key, _, value in items if key == PREDICTED for name in value.split(",")}
    return [column for column in _COLUMNS if column.upper() in named]


def mark_predicted(words: Sequence[Row], given: Sequence[Row], kept: Iterable[str]) -> None:
    """`given` are the words as they were read. A cell that an earlier parse marked stays marked."""
    filled = {column: annotated(words, column) for column in _COLUMNS}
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


def blank_predicted(sentences: Iterable[Sentence], columns: Sequence[str] = _COLUMNS) -> int:
    """Empty the cells that are marked as predicted, and count them. The marks stay."""
    count = 0
    for word in (word for sentence in sentences for word in sentence.words):
        for column in set(predicted_columns(word)).intersection(columns):
            count += getattr(word, column) != "_"
            setattr(word, column, "_")
    return count
