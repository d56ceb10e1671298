"""From a stream of text to sentences that know their place in it and its spacing."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from elmolex.corpus.files import split_lines
from elmolex.corpus.rawtext import find_spans
from elmolex.corpus.sentence import Row, Sentence, check_length
from elmolex.corpus.spacing import mark_spaces
from elmolex.segmentation.udpipe import Segment

Segmenter = Callable[[str], list[list[Segment]]]

WINDOW_CHARACTERS = 100_000
_PIECE = re.compile(r"(\S{1,10000}|^)(\s*)")
_SPACE = re.compile(r"\s*")
_LINE_END = re.compile(r"\r\n?")


def segment_text(chunks: Iterable[str], segmenter: Segmenter) -> Iterator[Sentence]:
    """A blank line ends a paragraph. A longer one than the window is segmented in parts."""
    window: list[str] = []
    size = offset = 0
    new_paragraph = True
    for piece, gap in chain(_pieces(chunks), [("", "")]):
        window += piece, gap
        size += len(piece) + bool(gap)
        paragraph_ends = _plain(gap).count("\n") > 1 if piece else not gap
        if not paragraph_ends and size < WINDOW_CHARACTERS:
            continue
        text = "".join(window)
        sentences = segmenter(text)
        if not paragraph_ends and len(sentences) > 1:
            # The window may have cut the last sentence short, so it goes into the next one.
            sentences.pop()
        used = 0
        for segments in sentences:
            sentence, used = _build(segments, text, used, offset)
            sentence.comments = ["# newpar"] * new_paragraph
            new_paragraph = False
            yield sentence
        window, offset = [text[used:]], offset + used
        size, new_paragraph = len(" ".join(window[0].split())), paragraph_ends or new_paragraph


def segment_lines(
    chunks: Iterable[str], source: str, segmenter: Segmenter | None, first_line: int = 1
) -> Iterator[Sentence]:
    """Each line is a sentence. Without a segmenter, whitespace separates its words."""
    offset, new_paragraph = 0, first_line == 1
    for number, line in enumerate(split_lines(chunks, keep_ends=True), first_line):
        segments = [Segment(form) for form in line.split()]
        check_length(len(segments), source, number)
        if segments:
            if segmenter:
                segments = list(chain.from_iterable(segmenter(line)))
            sentence, _ = _build(segments, line, 0, offset)
            check_length(len(sentence.words), source, number)
            sentence.comments = ["# newpar"] * new_paragraph
            sentence.source, sentence.line = source, number
            yield sentence
        offset, new_paragraph = offset + len(line), not segments


def _pieces(chunks: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Runs of non-space characters with the whitespace after them, wherever the chunks end."""
    held = ""
    for chunk in chunks:
        *complete, last = _PIECE.findall(held + chunk)
        yield from filter(any, complete)
        held = "".join(last)
    yield from filter(any, _PIECE.findall(held))


def _build(segments: list[Segment], text: str, start: int, offset: int) -> tuple[Sentence, int]:
    """The sentence that `segments` spell from `text[start]`, and where the next one starts."""
    spans = find_spans(text, (segment.form for segment in segments), start)
    rows: list[Row] = []
    words = 0
    for (form, parts), (_, end) in zip(segments, spans, strict=True):
        token = Row(f"{words + 1}-{words + len(parts)}" if parts else str(words + 1), form)
        gap = _gap(text, end)
        if not gap:
            token.misc = "SpaceAfter=No"
        elif gap != " ":
            mark_spaces(token, "SpacesAfter", _plain(gap))
        rows.append(token)
        if parts:
            rows += (Row(str(words + i), part) for i, part in enumerate(parts, 1))
        words += len(parts) or 1
    if before := text[start : spans[0][0]]:
        mark_spaces(rows[0], "SpacesBefore", _plain(before))
    sentence = Sentence(rows, spans=[(offset + first, offset + last) for first, last in spans])
    return sentence, end + len(gap)


def _gap(text: str, position: int) -> str:
    match = _SPACE.match(text, position)
    return match[0] if match else ""


def _plain(gap: str) -> str:
    return _LINE_END.sub("\n", gap)
