"""A table with a row for each word, as TSV, CSV or JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence

from elmolex.choices import TableFormat
from elmolex.formats.sentence import Sentence

Cell = str | int | None
WORD_COLUMNS = (
    "document", "sentence", "sent_id", "id", "form", "lemma", "upos", "xpos", "feats",
    "head", "deprel", "start", "end", "misc", "deps",
)  # fmt: skip
# A lone sign, and a number with one, are not run.
_FORMULA = re.compile(r"[=\t\r]|[-+@](?!([0-9]+([.,][0-9]+)*)?\Z)")


def word_rows(sentence: Sentence, extra_columns: Sequence[str]) -> Iterator[list[Cell]]:
    """The cells of each word. The words of a multiword token share its span."""
    assert sentence.spans is not None
    place: list[Cell] = [sentence.document, sentence.table_number, sentence.comment("sent_id")]
    for token, (start, end) in zip(sentence.tokens(), sentence.spans, strict=True):
        for word in token.words:
            yield [
                *place,
                int(word.id),
                word.form,
                word.lemma if word.form == "_" else _value(word.lemma),
                *map(_value, (word.upos, word.xpos, word.feats)),
                int(word.head) if word.head.isdecimal() else None,
                _value(word.deprel),
                start,
                end,
                *map(_value, (word.misc, word.deps, *sentence.extra_cells(word, extra_columns))),
            ]


def _value(cell: str) -> str | None:
    return None if cell == "_" else cell


def to_table(sentence: Sentence, extra_columns: Sequence[str], table: TableFormat) -> str:
    rows = word_rows(sentence, extra_columns)
    if table != "jsonl":
        return delimited(rows, table)
    names = (*WORD_COLUMNS, *extra_columns)
    words = (dict(zip(names, row, strict=True)) for row in rows)
    return "".join(json.dumps(word, ensure_ascii=False) + "\n" for word in words)


def delimited(rows: Iterable[Sequence[Cell]], table: TableFormat) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="," if table == "csv" else "\t", lineterminator="\n")
    writer.writerows(
        [as_spreadsheet_text(c) if isinstance(c, str) else c for c in row] for row in rows
    )
    return text.getvalue()


def as_spreadsheet_text(cell: str) -> str:
    """A spreadsheet would run what starts like a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell
