"""Tokens that another tool has made of a text."""

from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize

from elmolex.errors import ElmolexError, error_at
from elmolex.formats.conllu import is_conllu, read_conllu
from elmolex.formats.files import read_chunks
from elmolex.formats.rawtext import find_spans
from elmolex.formats.sentence import Sentence
from elmolex.formats.sniffing import is_annotated, read_head
from elmolex.segmentation.given_tokens import given_tokens
from elmolex.segmentation.passages import sentences_of
from elmolex.segmentation.text import read_lines

_CONTEXT = 25


def read_tokenization(path: Path, encoding: str, text: str) -> Iterator[Sentence]:
    """From CoNLL-U, or a sentence a line. Each token gets its place and spacing in `text`."""
    as_lines = not (is_conllu(path) or is_annotated(read_head(read_chunks(path, encoding))[0]))
    sentences = (
        sentences_of(read_lines(read_chunks(path, encoding), str(path), given_tokens()))
        if as_lines
        else read_conllu(path, encoding)
    )
    letters, used, end = "".join(text.split()), 0, 0
    for given in sentences:
        sentence = given.without_annotation()
        for token in sentence.tokens():
            row = token.row
            # Some tools compose or decompose accents.
            forms = row.form, normalize("NFC", row.form), normalize("NFD", row.form)
            form = next((f for f in forms if letters.startswith("".join(f.split()), used)), None)
            if form is None:
                line = given.line if as_lines else sentence.line_of(row)
                found = repr(text[end:].lstrip()[:_CONTEXT]) if used < len(letters) else "ended"
                raise error_at(path, line, f"the token is {row.form!r}, but the text has {found}")
            row.form = form
            ((start, end),) = find_spans(text, [form], end)
            used += len("".join(form.split()))
            row.misc = "SpaceAfter=No" if text[end : end + 1].strip() else "_"
            row.set_misc("TokenRange", f"{start}:{end}")
        sentence.comments = []
        yield sentence
    if used < len(letters):
        rest = text[end:].lstrip()[:_CONTEXT]
        raise ElmolexError(f"{path}: ends too soon; the text goes on with {rest!r}")
