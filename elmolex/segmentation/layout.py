"""The line ends and list markers of a paragraph that end a sentence, whatever its words are.

A line end counts only if a wrapping editor would not have made it.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from elmolex.segmentation.evidence import Evidence
from elmolex.segmentation.udpipe import Segment
from elmolex.segmentation.units import ANY_UNSPACED

BULLETS = "•◦‣⁃▪▫■□●○►▶➢➤✓✔☐☑"
_COUNT = r"(?:\d{1,3}|[ivx]{2,5}|[IVX]{2,5}|[\p{Ll}\p{Lu}])"
_ENUMERATOR = (
    rf"(?:(?:\d{{1,2}}\.)*{_COUNT}(?:\.?\)|\.)|\d{{1,2}}(?:\.\d{{1,2}})+"
    rf"|[(（]{_COUNT}[)）]|\[\^?\d{{1,3}}\]:?)"
)
_SIGNS = "-+*·–—#"
_BOX = r"\[[ xX]?\]"
_SIGN = rf"(?:[{BULLETS}・]|(?:[{_SIGNS}]|#{{2,6}})(?=\s|$))"
_ITEM = regex.compile(
    rf"{_SIGN}(?:\s?(?:{_BOX}|{_ENUMERATOR}(?=\s|$)))?|{_ENUMERATOR}(?=\s|$)|\d{{1,3}}[、．](?!\d)"
)
"""What may start an item or a heading."""
_MARKER = regex.compile(rf"(?:[{_SIGNS}{BULLETS}]|#{{2,6}}|>+)?(?:{_BOX}|{_ENUMERATOR})?")
_SURE_ITEM = regex.compile(rf"[{BULLETS}*#]")
_DASHED_TAG = regex.compile(r"[–—] \p{Ll}")
_WHOLE_LINE = regex.compile(r"#{1,6}\s|\|.*\|$|[-=*_~`#\s]{3,}$|```")
_RULE = regex.compile(r"[-=*_~`#|:\s]{3,}")
_FIRST_WORD = regex.compile(r"[^\p{L}\p{N}@#]{0,4}([@#\p{L}\p{N}][\p{L}\p{M}]*)?")
_STOPPED = regex.compile(r"(?r)[\p{Sentence_Terminal}…:：][\p{Pe}\p{Quotation_Mark}*_]{0,3}")
"""It matches backwards, from the end."""
_GOES_ON = regex.compile(r"[,;،，、&/\p{Pd}\p{Ps}]")
_FULL, _NARROW, _NEIGHBOURS = 0.8, 50, 3
"""A line is full at this share of the longest of its neighbours. Few texts are wrapped narrower."""
_LONGEST_MARKER = 5
"""In tokens."""
_SHORT_ENTRY = 4
"""In words, of a list with no markers."""
_INLINE = regex.compile(rf"(?<=\s)(?:[{BULLETS}]|{_ENUMERATOR}(?=\s+\P{{Ll}}))")


def blocks(paragraph: str, evidence: Evidence) -> list[str]:
    """The stretches that no sentence runs across."""
    lines = [line for line in map(str.strip, paragraph.replace("\r", "\n").split("\n")) if line]
    breaks = _breaks(lines, evidence) if len(lines) > 1 else ()
    found = (" ".join(lines[a:b]) for a, b in pairwise([0, *breaks, len(lines)]))
    return [item for block in found for item in _inline_items(block)]


def is_marker(sentence: Sequence[Segment]) -> bool:
    """Whether it is no more than the start of an item or a heading."""
    forms = (segment.form for segment in sentence)
    return len(sentence) <= _LONGEST_MARKER and bool(_MARKER.fullmatch("".join(forms)))


def _breaks(lines: Sequence[str], evidence: Evidence) -> Iterator[int]:
    """The numbers of the lines that start a block."""
    # A long address sticks out of wrapped text, and says nothing of its width.
    widths = [min(len(line), 20 * line.count(" ") + _NARROW) for line in lines]
    items = [bool(_ITEM.match(line)) for line in lines]
    # Verse starts its lines with capitals, but ends some with commas.
    runs_on = any(
        (line[0].islower() or line[-1] in ",;") and not is_item
        for line, is_item in zip(lines[1:], items[1:], strict=True)
    )
    is_plain_list = len(lines) > 2 and all(_is_entry(line, evidence) for line in lines)
    in_list = items[0]
    for number, (line, following) in enumerate(pairwise(lines), 1):
        # As most lines of wrapped prose do.
        goes_on = following[0].islower() and line[0].isalpha() and len(line) >= _NARROW
        if (goes_on and not items[number]) or _RULE.fullmatch(following) or _ITEM.fullmatch(line):
            continue
        width = max(widths[max(0, number - _NEIGHBOURS) : number + _NEIGHBOURS])
        needed = len(line) + 1 + _first_width(following)
        has_room = needed <= _FULL * width
        may_have_room = has_room or (not runs_on and needed <= _FULL * _NARROW)
        if items[number]:
            starts = (
                line[-1] != "," and may_have_room and (has_room or not _is_link(line, evidence))
            )
            if line[-1] in ":;" or not _DASHED_TAG.match(following):
                starts = starts or in_list or bool(_STOPPED.match(line))
            starts = starts or bool(_SURE_ITEM.match(following))
            in_list = in_list or starts
        else:
            # A few words say little of the width.
            is_short = (has_room and 2 * width > _NARROW) or len(lines) > 3
            starts = may_have_room and _starts_afresh(line, following, is_short, evidence)
        stands_alone = _WHOLE_LINE.match(line) or _WHOLE_LINE.match(following)
        if starts or is_plain_list or stands_alone:
            yield number


def _starts_afresh(line: str, following: str, is_short: bool, evidence: Evidence) -> bool:
    """After a line that may have ended sooner than it had to."""
    first = _FIRST_WORD.match(following)
    word = (first and first[1]) or ""
    if _GOES_ON.match(line[-1]) or not word or word[0].islower():
        return False
    if _is_link(line, evidence):
        return evidence.is_opener(word) and word.istitle() and len(word) > 1
    is_title = not any(one.islower() and not evidence.is_commonest(one) for one in line.split())
    return is_short or evidence.is_capitalised(word) or (is_title and line[0].isupper())


def _is_link(line: str, evidence: Evidence) -> bool:
    """Whether it ends as no heading does: in a word such as `of`, or a title such as `Mr.`"""
    last = line.rsplit(None, 1)[-1]
    return evidence.is_commonest(last) or (last[-1] == "." and evidence.is_abbreviation(last[:-1]))


def _is_entry(line: str, evidence: Evidence) -> bool:
    is_short = len(line) < _NARROW and len(line.split()) <= _SHORT_ENTRY
    return is_short and line[-1].isalnum() and not _is_link(line, evidence)


def _first_width(line: str) -> int:
    """A line of a script without spaces can end anywhere."""
    first = line.split(None, 1)[0]
    return 1 if ANY_UNSPACED.match(first) else len(first)


def _inline_items(block: str) -> Iterator[str]:
    """A list whose line ends are lost: each bullet, or the next number, starts an item."""
    start = 0
    # A capital may be an initial.
    if (first := _ITEM.match(block)) and not block[0].isupper():
        marker = first[0].split()[0]
        for found in _INLINE.finditer(block, first.end() + 2):
            # `1. Go to step 2. Then stop.` has no second item.
            is_clear = found[0][-1] != "." or not _STOPPED.match(block)
            is_clear = is_clear or bool(_STOPPED.match(block, start, found.start() - 1))
            if found[0] == marker[0] or (found[0] == _successor(marker) and is_clear):
                yield block[start : found.start()]
                start, marker = found.start(), found[0]
    yield block[start:]


def _successor(marker: str) -> str:
    def following(count: regex.Match[str]) -> str:
        return str(int(count[0]) + 1) if count[0].isdigit() else chr(ord(count[0]) + 1)

    return regex.sub(r"(?r)\d+|\p{Ll}", following, marker, count=1)
