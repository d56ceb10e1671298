"""Words that a hyphen at the end of a line has broken, joined again."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection
from typing import NamedTuple

import regex

from elmolex.segmentation.units import lower

_LETTERS = r"[\p{L}\p{M}]{1,40}"
_BREAK = regex.compile(
    rf"(?P<hyphen>[-‐\u00ad])(?<=(?P<before>{_LETTERS}).)"
    rf"[ \t]*(?:\r\n?|\n)[ \t]*(?=(?P<after>{_LETTERS}|\d))"
)


class Joined(NamedTuple):
    text: str
    joints: list[int]
    """The places in `text` where something was taken out."""
    removed: list[int]
    """How much was taken out before the first joint, up to it, up to the second, and so on."""

    def start(self, place: int) -> int:
        """Where the character at `place` was."""
        return place + self.removed[bisect_right(self.joints, place)]

    def end(self, place: int) -> int:
        """Where the text that ends at `place` ended."""
        return place + self.removed[bisect_left(self.joints, place)]


def join_hyphens(text: str, hyphenated: Collection[str] | None) -> Joined:
    """The hyphen stays in the words of `hyphenated`, and before a capital or a digit.

    With `None`, nothing is joined.
    """
    parts, joints, removed, used = [], [], [0], 0
    for found in _BREAK.finditer(text) if hyphenated is not None else ():
        before, after = found["before"], found["after"]
        is_new_word = after.isdigit() or (after[0].isupper() and not before.isupper())
        stays = is_new_word or lower(f"{before}-{after}") in (hyphenated or ())
        start = found.start() + (stays and found["hyphen"] != "\u00ad")
        parts.append(text[used:start])
        joints.append(start - removed[-1])
        removed.append(removed[-1] + found.end() - start)
        used = found.end()
    return Joined("".join([*parts, text[used:]]), joints, removed)
