"""A review as JSON, as text for a terminal, as a page, or in the MISC column."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tabulate import tabulate

from elmolex.drawing.html import templates
from elmolex.drawing.layout import Drawing
from elmolex.drawing.sentences import drawings_of_both
from elmolex.drawing.terminal import printable
from elmolex.formats.sentence import Sentence
from elmolex.review.ranking import Disagreement, Doubt, Review

DOUBT = "ReviewDoubt"
"""The key in MISC. Annotators may have a `Doubt` of their own."""
_COLUMNS = ("line", "word", "column", "given", "p", "suggested", "p")


def review_json(review: Review, limit: int | None) -> str:
    stored = {
        "doubts": list(map(_doubt_record, review.doubts[:limit])),
        "temperatures": {
            column.upper(): value and round(value, 2)
            for column, value in review.temperatures._asdict().items()
        },
    }
    return json.dumps(stored, ensure_ascii=False, indent=1) + "\n"


def _doubt_record(doubt: Doubt) -> dict[str, Any]:
    worst, *others = (_cell_record(doubt, cell) for cell in doubt.cells)
    return {
        "sent_id": doubt.judged.name,
        "word": int(doubt.word.id),
        "form": doubt.word.form,
        "line": doubt.judged.sentence.line_of(doubt.word),
        **worst,
        "also": others,
        "needs": [int(other.word.id) for other in doubt.needs],
    }


def _cell_record(doubt: Doubt, cell: Disagreement) -> dict[str, Any]:
    return {
        "column": cell.column,
        "given": cell.given,
        "suggested": cell.suggested,
        **({"suggested_deprel": doubt.relation} if cell.column == "HEAD" else {}),
        "given_probability": float(f"{cell.given_probability:.3g}"),
        "suggested_probability": float(f"{cell.suggested_probability:.3g}"),
    }


def review_text(review: Review, limit: int) -> str:
    groups, rows = review.groups(limit), list[list[str]]()
    for number, group in enumerate(groups, 1):
        first, *rest = _rows(group)
        rows += [[str(number), group[0].judged.name, *first], *(["", "", *row] for row in rest)]
    shown = [list(map(printable, row)) for row in rows]
    table = rows and tabulate(shown, ("", "sentence", *_COLUMNS), disable_numparse=True)
    parts = _heading(review, groups), table, *_notes(review, groups)
    return "\n\n".join(str(part) for part in parts if part) + "\n"


def review_page(review: Review, limit: int, file: str) -> str:
    groups = review.groups(limit)
    template = templates(Path(__file__).with_name("templates")).get_template("review.html")
    return template.render(
        file=file,
        heading=_heading(review, groups),
        notes=_notes(review, groups),
        columns=_COLUMNS,
        groups=[(group[0].judged.name, _rows(group), _drawing(group)) for group in groups],
    )


def with_doubts(review: Review, limit: int, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """`sentences` are the file's as it is written: those that were judged have been tidied."""
    marks: dict[tuple[int, str], str] = {}
    for number, group in enumerate(review.groups(limit), 1):
        for doubt in group:
            changes = (f"{column.upper()}:{value}" for column, value in doubt.changes.items())
            mark = ",".join([str(number), *changes])
            marks.setdefault((doubt.judged.sentence.line, doubt.word.id), mark)
    for sentence in sentences:
        for word in sentence.words:
            word.set_misc(DOUBT, marks.get((sentence.line, word.id)))
        yield sentence


def _heading(review: Review, groups: Sequence[Sequence[Doubt]]) -> str:
    shown, total = len({id(doubt) for group in groups for doubt in group}), len(review.doubts)
    count = f"{shown:,} of {total:,}" if shown < total else f"{total:,}"
    return f"Doubted words, the likeliest error first ({count})"


def _notes(review: Review, groups: Sequence[Sequence[Doubt]]) -> list[str]:
    notes = []
    if any(len(group) > 1 for group in groups):
        notes.append("Where words share a number, the first one's new head needs the others'.")
    if unfitted := [c.upper() for c, value in review.temperatures._asdict().items() if not value]:
        columns = ", ".join(unfitted)
        notes.append(f"Too few held-out words have a {columns} to calibrate that probability.")
    return notes


def _rows(group: Sequence[Doubt]) -> list[list[str]]:
    sentence, rows = group[0].judged.sentence, []
    for doubt in group:
        place = [str(sentence.line_of(doubt.word)), _named(sentence, doubt.word.id)]
        for cell in doubt.cells:
            given, suggested = cell.given, cell.suggested
            if cell.column == "HEAD":
                given = _named(sentence, given)
                suggested = f"{_named(sentence, suggested)}, as {doubt.relation}"
            own, best = (f"{p:.3f}" for p in (cell.given_probability, cell.suggested_probability))
            rows.append([*place, cell.column, given, own, suggested, best])
            place = ["", ""]
    return rows


def _named(sentence: Sentence, word_id: str) -> str:
    return f"{word_id} {sentence.words[int(word_id) - 1].form}" if word_id != "0" else "0"


def _drawing(group: Sequence[Doubt]) -> Drawing:
    """The sentence as it is, over the sentence with the suggestions for these words."""
    sentence = group[0].judged.sentence
    changes: dict[str, dict[str, Any]] = {doubt.word.id: doubt.changes for doubt in group}
    rows = [replace(row, **changes.get(row.id, {})) for row in sentence.rows]
    drawing = next(drawings_of_both([sentence], [replace(sentence, rows=rows)]))
    drawing.name = ""
    return drawing
