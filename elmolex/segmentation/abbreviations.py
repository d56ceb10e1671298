"""A user's list of abbreviations: each is one token, and ends no sentence."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from unicodedata import normalize

import regex

from elmolex.errors import ElmolexError, error_at
from elmolex.formats.files import read_lines
from elmolex.formats.rawtext import find_spans
from elmolex.segmentation.passages import Segmenter
from elmolex.segmentation.udpipe import Segment, Segmented

_LONGEST_JOINED_SENTENCE = 1000


def read_abbreviations(path: Path, encoding: str) -> tuple[str, ...]:
    """One on each line."""
    entries = []
    for number, line in enumerate(read_lines(path, encoding), 1):
        if entry := line.strip():
            if cause := _fault(entry):
                raise error_at(path, number, cause)
            entries.append(entry)
    return tuple(entries)


def _fault(entry: str) -> str | None:
    if regex.fullmatch(r"\w[^\t,;]*\.", entry):
        return None
    return f"{entry[:40]!r} is not one abbreviation with its full stop, such as 'Dr.'"


def with_abbreviations(segmenter: Segmenter, entries: Collection[str]) -> Segmenter:
    """An entry matches as it is written, with a first capital, and in capitals."""
    for entry in entries:
        if cause := _fault(entry):
            raise ElmolexError(f"abbreviations: {cause}")
    if not entries:
        return segmenter
    spellings = {
        normalize(name, cased)
        for entry in entries
        for cased in (entry, entry[0].upper() + entry[1:], entry.upper())
        for name in ("NFC", "NFD")
    }
    longest_first = sorted(spellings, key=len, reverse=True)
    choices = (r"\s+".join(map(regex.escape, one.split())) for one in longest_first)
    pattern = regex.compile(rf"(?<![\w.])(?:{'|'.join(choices)})(?![\p{{L}}\p{{M}}.])")

    def segment(texts: Sequence[str]) -> list[Segmented]:
        pairs = zip(texts, segmenter(texts), strict=True)
        return [list(_mended(text, sentences, pattern)) for text, sentences in pairs]

    return segment


def _mended(text: str, found: Segmented, pattern: regex.Pattern[str]) -> Iterator[list[Segment]]:
    matches = [match.span() for match in pattern.finditer(text)]
    inside = {place for start, end in matches for place in range(start + 1, end)}
    ends = {end for _, end in matches}
    sentence: list[Segment] = []
    end = 0
    for segments in found:
        spans = find_spans(text, (segment.form for segment in segments), end)
        for segment, (start, next_end) in zip(segments, spans, strict=True):
            if sentence and start == end and start in inside:
                sentence[-1] = Segment(sentence[-1].form + segment.form)
            else:
                sentence.append(segment)
            end = next_end
        if not (end in ends or end in inside) or len(sentence) > _LONGEST_JOINED_SENTENCE:
            yield sentence
            sentence = []
    if sentence:
        yield sentence
