"""A review as JSON, as text for a terminal, or as a page."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tabulate import tabulate

from elmolex.drawing.html import templates
from elmolex.drawing.layout import Drawing
from elmolex.drawing.sentences import drawings_of_both
from elmolex.drawing.terminal import printable
from elmolex.formats.sentence import Sentence
from elmolex.review.ranking import Candidate, Disagreement, Doubt, Review

_LETTERS_SHOWN = 60
_DOUBT_COLUMNS = ("line", "sentence", "word", "column", "given", "p", "suggested", "p")
_NEXT_COLUMNS = ("line", "sentence", "words", "confidence", "text")


def review_json(review: Review, limit: int | None) -> str:
    stored = {
        "doubts": list(map(_doubt_record, review.doubts[:limit])),
        "next": list(map(_candidate_record, review.next[:limit])),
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


def _candidate_record(candidate: Candidate) -> dict[str, Any]:
    sentence = candidate.judged.sentence
    return {
        "sent_id": candidate.judged.name,
        "line": sentence.line,
        "words": len(sentence.words),
        "confidence": round(candidate.confidence, 3),
        "text": sentence.spelled_text(),
    }


def review_text(review: Review, limit: int) -> str:
    doubts = [row for doubt in review.doubts[:limit] for row in _doubt_rows(doubt)]
    candidates = [_candidate_row(candidate, _LETTERS_SHOWN) for candidate in review.next[:limit]]
    parts = []
    tables = ((_DOUBT_COLUMNS, doubts), (_NEXT_COLUMNS, candidates))
    for heading, (columns, rows) in zip(_headings(review, limit), tables, strict=True):
        parts.append(heading)
        if rows:
            shown = [list(map(printable, row)) for row in rows]
            parts.append(tabulate(shown, columns, disable_numparse=True))
    return "\n\n".join(parts + _notes(review)) + "\n"


def review_page(review: Review, limit: int, file: str) -> str:
    template = templates(Path(__file__).with_name("templates")).get_template("review.html")
    return template.render(
        file=file,
        headings=_headings(review, limit),
        notes=_notes(review),
        doubt_columns=_DOUBT_COLUMNS,
        doubts=[(_doubt_rows(doubt), _drawing(doubt)) for doubt in review.doubts[:limit]],
        next_columns=_NEXT_COLUMNS,
        candidates=[_candidate_row(candidate, None) for candidate in review.next[:limit]],
    )


def _headings(review: Review, limit: int) -> list[str]:
    def count(items: Sequence[object]) -> str:
        return f"{limit:,} of {len(items):,}" if len(items) > limit else f"{len(items):,}"

    return [
        f"Doubted words, the likeliest error first ({count(review.doubts)})",
        f"Sentences to annotate next, the least sure first ({count(review.next)})",
    ]


def _notes(review: Review) -> list[str]:
    notes = []
    if review.next:
        notes.append("A sentence's confidence is the expected share of right, labelled arcs.")
    if unfitted := [c.upper() for c, value in review.temperatures._asdict().items() if not value]:
        columns = ", ".join(unfitted)
        notes.append(f"Too few held-out words have a {columns} to calibrate that probability.")
    return notes


def _doubt_rows(doubt: Doubt) -> list[list[str]]:
    sentence, word = doubt.judged.sentence, doubt.word
    rows: list[list[str]] = []
    for cell in doubt.cells:
        given, suggested = cell.given, cell.suggested
        if cell.column == "HEAD":
            given = _named(sentence, given)
            suggested = f"{_named(sentence, suggested)}, as {doubt.relation}"
        place = [str(sentence.line_of(word)), doubt.judged.name, _named(sentence, word.id)]
        rows.append(
            [
                *(["", "", ""] if rows else place),
                *(cell.column, given, f"{cell.given_probability:.3f}"),
                *(suggested, f"{cell.suggested_probability:.3f}"),
            ]
        )
    return rows


def _named(sentence: Sentence, word_id: str) -> str:
    return f"{word_id} {sentence.words[int(word_id) - 1].form}" if word_id != "0" else "0"


def _candidate_row(candidate: Candidate, letters: int | None) -> list[str]:
    record = _candidate_record(candidate)
    text = record["text"]
    shown = f"{text[: letters - 1]}…" if letters and len(text) > letters else text
    figures = [str(record["words"]), f"{candidate.confidence:.2f}"]
    return [str(record["line"]), record["sent_id"], *figures, shown]


def _drawing(doubt: Doubt) -> Drawing:
    """The sentence as it is, over the sentence with the suggestions for this word."""
    sentence = doubt.judged.sentence
    changes: dict[str, Any] = {cell.column.lower(): cell.suggested for cell in doubt.cells}
    if "head" in changes:
        changes["deprel"] = doubt.relation
    rows = [replace(row, **changes) if row is doubt.word else row for row in sentence.rows]
    drawing = next(drawings_of_both([sentence], [replace(sentence, rows=rows)]))
    drawing.name = doubt.judged.name
    return drawing
