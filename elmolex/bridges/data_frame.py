"""Parsed sentences as a pandas table of words."""

from collections.abc import Hashable, Iterable
from typing import Any

from pandas import DataFrame, Series

from elmolex.formats.sentence import Sentence
from elmolex.formats.word_table import WORD_COLUMNS, word_rows

# A model that only tags gives no heads, so theirs is the integer type that may be missing.
_NUMBERS = {**dict.fromkeys(("sentence", "id", "start", "end"), "int64"), "head": "Int64"}


def to_frame(sentences: Iterable[tuple[Hashable, Sentence]], usual_id: Hashable) -> DataFrame:
    """Each sentence comes with its document's id, which keeps its type for merging."""
    rows: list[list[Any]] = []
    extra: list[str] = []
    last: dict[Hashable, int] = {}
    for name, sentence in sentences:
        sentence.table_number = last[name] = max(sentence.table_number, last.get(name, 0) + 1)
        extra = list(sentence.extra_columns)
        rows += ([name, *row[1:]] for row in word_rows(sentence, extra))
    # Every document gets the same types, so that an empty one changes none in `concat`.
    columns: dict[str, Any] = {
        name: Series([row[at] for row in rows], dtype=_NUMBERS.get(name, str))
        for at, name in enumerate([*WORD_COLUMNS[1:], *extra], 1)
    }
    names = Series([row[0] for row in rows]) if rows else Series([usual_id])[:0]
    return DataFrame({"document": names, **columns})
