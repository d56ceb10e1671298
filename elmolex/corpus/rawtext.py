"""The running text that a treebank file stands for."""

from collections.abc import Iterable, Iterator, Sequence

from elmolex.corpus.sentence import Sentence


def rebuild_text(sentences: Iterable[Sentence]) -> str:
    """One line per paragraph, so that no line end gives a gold sentence break away."""
    return "".join(gap + text for gap, text, _ in _texts(sentences)) + "\n"


def locate_tokens(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Give each token its span in the text that `rebuild_text` makes of the same sentences."""
    position = 0
    for gap, text, sentence in _texts(sentences):
        position += len(gap)
        forms = [token.row.form for token in sentence.tokens()]
        sentence.spans = [(position + a, position + b) for a, b in find_spans(text, forms)]
        position += len(text)
        yield sentence


def restore_spacing(sentences: Sequence[Sentence]) -> None:
    """Mark `SpaceAfter=No` wherever the text comments show it: the tokenizer learns from that."""
    for _, text, sentence in _texts(sentences):
        rows = [token.row for token in sentence.tokens()]
        for row, (_, end) in zip(rows, find_spans(text, (row.form for row in rows)), strict=True):
            if row.space_after and text[end : end + 1].strip():
                row.set_misc("SpaceAfter", "No")


def find_spans(text: str, forms: Iterable[str], position: int = 0) -> list[tuple[int, int]]:
    """Where each form stands in `text`, which from `position` they spell but for whitespace."""
    spans, end = [], position
    for form in forms:
        letters = "".join(form.split())
        start = text.index(letters[0], end)
        if text.startswith(form, start):
            end = start + len(form)
        else:
            for letter in letters:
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
