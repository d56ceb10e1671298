"""From a stream of text to sentences that know their place in it and its spacing."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import chain

import regex

from elmolex.errors import error_at
from elmolex.formats.files import split_lines
from elmolex.formats.rawtext import find_spans
from elmolex.formats.sentence import MAX_SENTENCE_WORDS, Row, Sentence, check_length
from elmolex.formats.spacing import mark_spaces
from elmolex.segmentation.hyphens import Joined, join_hyphens
from elmolex.segmentation.passages import Passage, Reading, Segmenter, sentences_of
from elmolex.segmentation.udpipe import Segment, Segmented
from elmolex.segmentation.units import ANY_UNSPACED, BYTE_ORDER_MARK, UNSPACED

WINDOW_CHARACTERS = 100_000
MAX_CHARACTERS = 100_000
"""Of a line that is a sentence, and of a stretch of raw text that may be one token."""
_UNBROKEN = rf"[^\s{UNSPACED}]*+"
_AT_START, _AT_END = (regex.compile(_UNBROKEN, regex.V1 | way) for way in (0, regex.REVERSE))
_PIECE = re.compile(r"(\S{1,10000}(?: \S{1,100}+(?!\S)){0,20}|^)(\s*)")
_SPACE, _SPACE_OR_MARK = re.compile(r"\s*"), re.compile(rf"[\s{BYTE_ORDER_MARK}]*")
_LINE_END = re.compile(r"\r\n?")


def segment_text(chunks: Iterable[str], segment: Callable[[str], Segmented]) -> Iterator[Sentence]:
    """For a segmenter that takes one paragraph at a time."""
    return sentences_of(read_text(chunks, lambda texts: list(map(segment, texts))))


def read_text(
    chunks: Iterable[str], segmenter: Segmenter, hyphenated: Collection[str] | None = None
) -> Reading:
    """A blank line ends a paragraph. A longer one than the window is segmented in parts.

    With `hyphenated`, words that are broken at a line end are joined; see `join_hyphens`.
    """
    window: list[str] = []
    size = offset = 0
    new_paragraph = True
    for piece, gap in chain(_pieces(chunks), [("", "")]):
        window += piece, gap
        size += len(piece) + bool(gap)
        paragraph_ends = (len(gap) > 1 and _plain(gap).count("\n") > 1) if piece else not gap
        if not paragraph_ends and not (
            size >= WINDOW_CHARACTERS and (gap or ANY_UNSPACED.search(piece))
        ):
            continue
        text = "".join(window)
        joined, used = join_hyphens(text, hyphenated), len(text)
        build = partial(_paragraph, joined, offset, new_paragraph)
        if paragraph_ends:
            yield from [Passage(joined.text, segmenter, build)] if text.strip() else ()
        else:
            sentences = build(segmenter([joined.text])[0])
            if len(sentences) > 1 and (spans := sentences.pop().spans):
                # The window may have cut the last sentence short, so it goes into the next one.
                used = spans[0][0] - offset
            yield from sentences
        window, offset = [text[used:]], offset + used
        size, new_paragraph = len(" ".join(window[0].split())), paragraph_ends


def without_endless_tokens(chunks: Iterable[str], source: str, line: int = 1) -> Iterator[str]:
    """Pass raw text on. A window never ends in a word, so a word must have an end."""
    run = 0
    for chunk in chunks:
        for start in range(0, len(chunk), MAX_CHARACTERS):
            part = chunk[start : start + MAX_CHARACTERS]
            first, last = _AT_START.match(part), _AT_END.match(part)
            assert first and last
            if run + len(first[0]) > MAX_CHARACTERS:
                cause = f"more than {MAX_CHARACTERS:,} characters with no space, which is no word"
                raise error_at(source, line, cause)
            run = len(last[0]) + (run if last[0] == part else 0)
            line += part.count("\n")
        yield chunk


def read_lines(
    chunks: Iterable[str], source: str, segmenter: Segmenter, first_line: int = 1
) -> Reading:
    """Each line is a sentence."""
    offset, new_paragraph = 0, first_line == 1
    lines = split_lines(chunks, True, source, MAX_CHARACTERS, first_line)
    for number, line in enumerate(lines, first_line):
        check_length(size := len(line.split(None, MAX_SENTENCE_WORDS)), source, number)
        if size:
            build = partial(_line, line, offset, new_paragraph, source, number)
            yield Passage(line, segmenter, build)
        offset, new_paragraph = offset + len(line), not size


def _line(
    line: str, offset: int, new_paragraph: bool, source: str, number: int, found: Segmented
) -> list[Sentence]:
    segments = list(chain.from_iterable(found))
    whole = join_hyphens(line, None)
    sentences = _paragraph(whole, offset, new_paragraph, [segments] if segments else [])
    for sentence in sentences:
        check_length(len(sentence.words), source, number)
        sentence.source, sentence.line = source, number
    return sentences


def _paragraph(
    joined: Joined, offset: int, new_paragraph: bool, found: Segmented
) -> list[Sentence]:
    text, used = joined.text, 0
    sentences: list[Sentence] = []
    # UDPipe keeps a byte-order mark in its word; the learned segmenter leaves it between words.
    skips_marks = BYTE_ORDER_MARK in text and not any(
        BYTE_ORDER_MARK in segment.form for segments in found for segment in segments
    )
    for segments in found:
        spans = find_spans(text, (segment.form for segment in segments), used)
        rows, used = _rows(segments, spans, text, used, _SPACE_OR_MARK if skips_marks else _SPACE)
        if joined.joints:
            spans = [(joined.start(first), joined.end(last)) for first, last in spans]
        spans = [(offset + first, offset + last) for first, last in spans]
        comments = ["# newpar"] if new_paragraph and not sentences else []
        sentences.append(Sentence(rows, comments, spans=spans))
    return sentences


def _pieces(chunks: Iterable[str]) -> Iterator[tuple[str, str]]:
    """A few words at a time with the whitespace after them, wherever the chunks end."""
    held: list[str] = []
    for chunk in chunks:
        held.append(chunk)
        if not chunk.isspace():
            *complete, last = _PIECE.findall("".join(held))
            yield from filter(any, complete)
            held = list(last)
    yield from filter(any, _PIECE.findall("".join(held)))


def _rows(
    segments: list[Segment],
    spans: list[tuple[int, int]],
    text: str,
    start: int,
    space: re.Pattern[str],
) -> tuple[list[Row], int]:
    """Those of the sentence that starts at `text[start]`, and where the next one starts."""
    rows: list[Row] = []
    words = 0
    for (form, parts), (_, end) in zip(segments, spans, strict=True):
        token = Row(f"{words + 1}-{words + len(parts)}" if parts else str(words + 1), form)
        # Most gaps are one plain space.
        is_plain = text[end : end + 1] == " " and text[end + 1 : end + 2].isalnum()
        gap = " " if is_plain else _gap(text, end, space)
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
    return rows, end + len(gap)


def _gap(text: str, position: int, space: re.Pattern[str]) -> str:
    match = space.match(text, position)
    return match[0] if match else ""


def _plain(gap: str) -> str:
    return _LINE_END.sub("\n", gap)
