"""The running text that a treebank file stands for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from elmolex.formats.sentence import Sentence

_OPENING, _CLOSING = set("([{¿¡„"), {*".,;:!?)]}…”،؛؟", "..."}
_RANGE = re.compile(r"(?:^|\|)TokenRange=([0-9]{1,15}):([0-9]{1,15})(?:\||$)")


def rebuild_text(sentences: Iterable[Sentence]) -> str:
    """One line per paragraph, so that no line end gives a gold sentence break away."""
    return "".join(gap + text for gap, text, _ in _texts(sentences)) + "\n"


def locate_tokens(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Give each token its span: its `TokenRange`, or else its place in the rebuilt text."""
    position = 0
    for gap, text, sentence in _texts(sentences):
        position += len(gap)
        rows = [token.row for token in sentence.tokens()]
        sentence.spans = [(int(m[1]), int(m[2])) for r in rows if (m := _RANGE.search(r.misc))]
        if len(sentence.spans) < len(rows):
            found = find_spans(text, (row.form for row in rows))
            sentence.spans = [(position + start, position + end) for start, end in found]
        position += len(text)
        yield sentence


def restore_spacing(sentences: Sequence[Sentence]) -> None:
    """Mark `SpaceAfter=No` wherever the text comments show it: the tokenizer learns from that."""
    if all(s.comment("text") is None and all(row.space_after for row in s.rows) for s in sentences):
        _attach_punctuation(sentences)
    for _, text, sentence in _texts(sentences):
        rows = [token.row for token in sentence.tokens()]
        for row, (_, end) in zip(rows, find_spans(text, (row.form for row in rows)), strict=True):
            if row.space_after and text[end : end + 1].strip():
                row.set_misc("SpaceAfter", "No")


def _attach_punctuation(sentences: Sequence[Sentence]) -> None:
    """With no spacing on record, a tokenizer would learn that punctuation always stands apart."""
    for sentence in sentences:
        for token, following in pairwise(sentence.tokens()):
            if token.row.form in _OPENING or following.row.form in _CLOSING:
                token.row.set_misc("SpaceAfter", "No")


def find_spans(text: str, forms: Iterable[str], position: int = 0) -> list[tuple[int, int]]:
    """Where each form stands in `text`, which from `position` they spell but for whitespace."""
    spans, end = [], position
    for form in forms:
        start = text.index(form.lstrip()[0], end)
        if text.startswith(form, start):
            end = start + len(form)
        else:
            for letter in "".join(form.split()):
                end = text.index(letter, end) + 1
        spans.append((start, end))
    return spans


def _texts(sentences: Iterable[Sentence]) -> Iterator[tuple[str, str, Sentence]]:
    """Each sentence's text, with the gap that comes before it."""
    gap = None
    for sentence in sentences:
        spelled, given = sentence.spelled_text(), sentence.comment("text") or ""
        # The scorer compares tokens, so a text comment that disagrees with them cannot be used.
        text = given if "".join(given.split()) == "".join(spelled.split()) else spelled
        yield ("" if gap is None else "\n\n" if sentence.starts_paragraph else gap), text, sentence
        *_, last = sentence.tokens()
        gap = " " * last.row.space_after
