"""What a user says must stay whole: tokens by a list or a pattern, and abbreviations.

Any segmenter's result is mended afterwards, so this serves UDPipe's models too.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from unicodedata import normalize

import regex

from elmolex.errors import ElmolexError, error_at
from elmolex.formats.files import read_lines
from elmolex.formats.rawtext import find_spans
from elmolex.segmentation.passages import Segmenter
from elmolex.segmentation.udpipe import Segment, Segmented
from elmolex.segmentation.units import UNSPACED

Span = tuple[int, int]
Finder = Callable[[str], Iterator[Span]]
_LONGEST_JOINED_SENTENCE = 1000
_OF_A_WORD = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]"
_PIECE = regex.compile(rf"(?:(?={_OF_A_WORD})\X)+|(?=\S)\X", regex.V1)
_CHUNK = regex.compile(r"\S+")


def read_entries(path: Path, encoding: str, fault: Callable[[str], str | None]) -> tuple[str, ...]:
    """One on each line."""
    entries = []
    for number, line in enumerate(read_lines(path, encoding), 1):
        if entry := line.strip():
            if cause := fault(entry):
                raise error_at(path, number, cause)
            entries.append(entry)
    return tuple(entries)


def abbreviation_fault(entry: str) -> str | None:
    if regex.fullmatch(r"\w[^\t,;]*\.", entry):
        return None
    return f"{entry[:40]!r} is not one abbreviation with its full stop, such as 'Dr.'"


def token_fault(entry: str) -> str | None:
    return f"{entry[:40]!r} is not one token" if "\t" in entry or not entry.strip() else None


def protecting(
    abbreviations: Collection[str], tokens: Collection[str], patterns: Collection[str]
) -> Callable[[Segmenter], Segmenter]:
    """Where matches overlap, the first wins, and then the longest."""
    for name, entries, fault in (
        ("abbreviations", abbreviations, abbreviation_fault),
        ("protect", tokens, token_fault),
    ):
        if cause := next(filter(None, map(fault, entries)), None):
            raise ElmolexError(f"{name}: {cause}")
    if not (abbreviations or tokens or patterns):
        return lambda segmenter: segmenter
    cased = (one for a in abbreviations for one in (a, a[0].upper() + a[1:], a.upper()))
    find_listed, finders = _by_list(cased), [_by_list(tokens), *map(_by_pattern, patterns)]

    def mended(text: str, found: Segmented) -> Segmented:
        short = [span for span in find_listed(text) if _stands_alone(text, *span)]
        spans = [part.span() for a, b in short for part in _CHUNK.finditer(text, a, b)]
        spans += (span for find in finders for span in find(text))
        goes_on = {place for a, b in short for place in range(a + 1, b + 1)}
        return list(_with_tokens(text, found, _without_overlaps(spans), goes_on))

    return lambda segmenter: lambda texts: list(map(mended, texts, segmenter(texts)))


def _by_list(entries: Iterable[str]) -> Finder:
    """A look-up, as a pattern would slow down with the length of the list."""
    known = {normalize(name, " ".join(one.split())) for one in entries for name in ("NFC", "NFD")}
    sizes: dict[str, set[int]] = defaultdict(set)
    for pieces in map(_PIECE.findall, known):
        sizes[pieces[0]].add(len(pieces))

    def find(text: str) -> Iterator[Span]:
        pieces = list(_PIECE.finditer(text)) if known else []
        for place, first in enumerate(pieces):
            for size in sizes.get(first[0], ()):
                start, end = first.start(), pieces[min(place + size, len(pieces)) - 1].end()
                if " ".join(text[start:end].split()) in known:
                    yield start, end

    return find


def _by_pattern(source: str) -> Finder:
    """A match that would cut a word or a grapheme cluster in two counts for nothing."""
    try:
        pattern = regex.compile(source)
    except regex.error as error:
        raise ElmolexError(f"the pattern {source!r} is no regular expression: {error}") from None

    def find(text: str) -> Iterator[Span]:
        if matches := [match for match in pattern.finditer(text) if match[0].strip()]:
            edges = {edge for piece in _PIECE.finditer(text) for edge in piece.span()}
            spans = (_trimmed(text, *match.span()) for match in matches)
            yield from filter(edges.issuperset, spans)

    return find


def _stands_alone(text: str, start: int, end: int) -> bool:
    """As `a.` does not in `U.S.A.` or `a.m.`"""
    after = text[end : end + 1]
    return "." not in (text[start - 1 : start], after) and not after.isalpha()


def _trimmed(text: str, start: int, end: int) -> Span:
    return end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip())


def _without_overlaps(spans: Iterable[Span]) -> list[Span]:
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not kept or span[0] >= kept[-1][1]:
            kept.append(span)
    return kept


def _with_tokens(
    text: str, found: Segmented, whole: Sequence[Span], goes_on: Collection[int]
) -> Iterator[list[Segment]]:
    """Each span of `whole` becomes one word. No sentence ends at a place in `goes_on`."""
    inside = {place for start, end in whole for place in range(start + 1, end)}
    edges, exact = {edge for span in whole for edge in span}, set(whole)
    tokens: list[tuple[list[str], tuple[str, ...]]] = []
    used = 0
    for segments in found:
        spans = find_spans(text, (segment.form for segment in segments), used)
        for segment, (first, last) in zip(segments, spans, strict=True):
            cuts = [at for at in range(first + 1, last) if at in edges]
            for start, end in (_trimmed(text, *one) for one in pairwise([first, *cuts, last])):
                form = " ".join(text[start:end].split()) if cuts else segment.form
                if form and tokens and start in inside:
                    tokens[-1] = tokens[-1][0], ()
                    tokens[-1][0].append(" " * (start > used) + form)
                elif form:
                    tokens.append(([form], () if cuts or (start, end) in exact else segment.parts))
                used = max(used, end)
        # The mark of `Yahoo!` is part of a name.
        is_within = used in edges and text[used : used + 4].lstrip()[:1].islower()
        is_over = used not in goes_on and not is_within
        if used not in inside and (is_over or len(tokens) > _LONGEST_JOINED_SENTENCE):
            yield [Segment("".join(forms), parts) for forms, parts in tokens]
            tokens = []
    if tokens:
        yield [Segment("".join(forms), parts) for forms, parts in tokens]
