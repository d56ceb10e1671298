"""UDPipe's formats that hold words and no annotation: horizontal, vertical and plaintext."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import groupby

from elmolex.formats.rawtext import locate_tokens
from elmolex.formats.sentence import MAX_SENTENCE_WORDS, Row, Sentence, check_length, split_items

_NO_BREAK_SPACE = "\u00a0"
_LINE_END, _SEPARATOR = re.compile(r"\r\n?|\n"), re.compile(r"[ \t]+")
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|[strnp\\])")
_ESCAPED = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}
_Words = tuple[int, list[str]]
"""A line's number, and the sentence that starts there. One with no words ends a paragraph."""


def _horizontal_words(lines: Iterable[tuple[int, str]]) -> Iterator[_Words]:
    for number, line in lines:
        forms = _SEPARATOR.split(line.strip(), MAX_SENTENCE_WORDS)
        yield number, [form.replace(_NO_BREAK_SPACE, " ") for form in forms if form.strip()]


def _vertical_words(lines: Iterable[tuple[int, str]]) -> Iterator[_Words]:
    for has_words, group in groupby(lines, lambda line: bool(line[1].strip())):
        numbers, texts = zip(*group, strict=True)
        if has_words:
            yield numbers[0], [text.strip().partition("\t")[0] for text in texts]
        elif len(texts) > 1:
            yield numbers[0], []


READERS = {"horizontal": _horizontal_words, "vertical": _vertical_words}


def read(input: str, data: str) -> Iterator[Sentence]:
    """With one of `READERS`."""
    return locate_tokens(_sentences(input, data))


def _sentences(input: str, data: str) -> Iterator[Sentence]:
    comments = ["# newdoc", "# newpar"]
    for line, forms in READERS[input](enumerate(_LINE_END.split(data.removeprefix("\ufeff")), 1)):
        check_length(len(forms), "text", line)
        if forms:
            rows = [Row(str(number), form.strip()) for number, form in enumerate(forms, 1)]
            yield Sentence(rows, comments, line=line)
        comments = [] if forms else comments or ["# newpar"]


def _horizontal(sentence: Sentence) -> str:
    return " ".join(word.form.replace(" ", _NO_BREAK_SPACE) for word in sentence.words) + "\n"


def _vertical(sentence: Sentence) -> str:
    return "".join(f"{word.form}\n" for word in sentence.words) + "\n"


def _as_spaced(sentence: Sentence) -> str:
    pieces: list[str] = []
    for row in (token.row for token in sentence.tokens()):
        items = (item.partition("=") for item in split_items(row.misc))
        misc = {key: _ESCAPE.sub(_unescaped, value) for key, _, value in items}
        after = misc.get("SpacesAfter", " " * row.space_after)
        pieces += misc.get("SpacesBefore", ""), misc.get("SpacesInToken", row.form), after
    return "".join(pieces)


def _unescaped(escape: re.Match[str]) -> str:
    character = _ESCAPED.get(escape[1]) or chr(int(escape[1][1:], 16))
    return character.encode(errors="replace").decode()


def _normally_spaced(sentence: Sentence) -> str:
    return sentence.spelled_text() + "\n"


def write(sentences: Iterable[Sentence], output: str, options: Collection[str]) -> str:
    """Either option, `paragraphs` or `normalized_spaces`, puts a blank line between paragraphs."""
    writers: dict[str, Callable[[Sentence], str]] = {
        "horizontal": _horizontal,
        "vertical": _vertical,
        "plaintext": _normally_spaced if options else _as_spaced,
    }
    return "".join(
        "\n" * bool(options and at and sentence.starts_paragraph) + writers[output](sentence)
        for at, sentence in enumerate(sentences)
    )
