"""Running text cut into units: the pieces that a segmenter joins into tokens, or splits further.

A unit is an address, a number, a run of letters, or any other single grapheme cluster.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

import regex

from elmolex.formats.sentence import Row

if TYPE_CHECKING:
    from elmolex.segmentation.evidence import Evidence

Boundary = Literal["none", "token", "sentence"]
Kind = Literal["address", "number", "letters", "unspaced", "mark"]
Edits = tuple[str, ...]
"""What each character of a unit becomes; see `edits.py`."""

CACHED_FORMS = 1 << 14
GLUED = "SpaceAfter=No"
BYTE_ORDER_MARK = "\ufeff"
INVISIBLE = "\u00ad\u061c\u180e\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067"
INVISIBLE += "\u2068\u2069\ufeff"
"""Hints for layout. The joiners U+200C and U+200D are not among them: they are spelling."""
UNSPACED = r"[\p{Line_Break=Complex_Context}\p{Han}\p{Hiragana}\p{Katakana}ー]"
"""A letter of a script that puts no spaces between its words."""
TERMINAL = regex.compile(r"\p{Sentence_Terminal}")
ANY_UNSPACED = regex.compile(UNSPACED)

_EXTENDER = r"[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}]"
_LETTER = rf"[[\p{{L}}\p{{M}}]--{UNSPACED}--[ʼ\p{{Extended_Pictographic}}]]"
_DIGITS = r"(?:(?=\d(?![\ufe0f\u20e3]))\X)+"
_NUMBER = rf"{_DIGITS}(?:[.,٫٬]{_DIGITS})*"
_NAME = rf"[{_LETTER}\d_]"
_PATH = rf"(?:{_NAME}|[-.~:/?#@!$&*+,;=%|']|\([^()]{{0,200}}\))*(?<![.,:;!?'*|])"
_HOST = r"(?:[a-zA-Z0-9][a-zA-Z0-9-]{0,62}\.){1,8}"
# Two letters after a shorter name are an abbreviation, as in `p.ex`.
_TOP_LEVEL = (
    r"(?:(?i:com|org|net|edu|gov|mil|int|info|biz|app|dev|xyz|cat|gal|eus|online|site|shop|tech)"
    r"|(?<=[a-z0-9]{3}\.|\.(?:co|ac)\.)[a-z]{2})"
)
_ADDRESS = (
    rf"(?:(?i:[a-z]{{2,12}}://|www\.(?=\w)|mailto:){_PATH}"
    rf"|{_NAME}{{1,64}}(?:[-.+%']{_NAME}{{1,64}}){{0,8}}@{_NAME}{{1,63}}(?:[-.]{_NAME}{{1,63}})+"
    rf"|{_HOST}{_TOP_LEVEL}(?!{_NAME})(?::\d{{2,5}})?(?:[/?#](?=\w){_PATH}|/)?){_EXTENDER}*"
)
_PLAIN = rf"{_NUMBER}|(?:(?={_LETTER})\X)+|\p{{Regional_Indicator}}{{2}}{_EXTENDER}*|\X"
_PLAIN_UNIT = regex.compile(_PLAIN, regex.V1)
_ANY_UNIT = regex.compile(f"{_ADDRESS}|{_PLAIN}", regex.V1)
_MAY_HOLD_ADDRESS = re.compile(r"\.\w|://")
_KINDS = regex.compile(
    rf"(?P<address>{_ADDRESS}$)|(?P<number>{_NUMBER}$)|(?P<letters>{_LETTER})"
    rf"|(?P<unspaced>(?=[\p{{L}}\p{{M}}\p{{Nl}}]){UNSPACED})|(?P<mark>)",
    regex.V1,
)
_ANY_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_LONGEST_CACHED = 64


@dataclass(slots=True)
class Unit(Row):
    """A row for the network, whose `form` is the normalised view of `text`."""

    text: str = ""
    boundary: Boundary = "none"
    """What ends with this unit."""
    edits: Edits = ()
    """Empty unless a word ends in the unit, or it is spelled otherwise in its word."""
    cues: str = ""
    evidence: "Evidence | None" = None
    """Where the cues come from."""


def cut(paragraph: str) -> tuple[list[str], list[bool]]:
    """The units' texts, and whether a space follows each. A byte-order mark counts as a space."""
    texts: list[str] = []
    spaces: list[bool] = []
    for chunk in paragraph.replace(BYTE_ORDER_MARK, " ").split():
        if chunk.isascii() and chunk.isalpha():
            texts.append(chunk)
        else:
            units = _cut_cached(chunk) if len(chunk) <= _LONGEST_CACHED else _cut_chunk(chunk)
            texts += units
            spaces += [False] * (len(units) - 1)
        spaces.append(True)
    return texts, spaces


def _cut_chunk(chunk: str) -> list[str]:
    if _ANY_INVISIBLE.search(chunk):
        visible = _cut_chunk(_ANY_INVISIBLE.sub("", chunk))
        return with_invisible(visible, chunk) or [chunk]
    return (_ANY_UNIT if _MAY_HOLD_ADDRESS.search(chunk) else _PLAIN_UNIT).findall(chunk)


_cut_cached = lru_cache(CACHED_FORMS)(_cut_chunk)


def with_invisible(pieces: list[str], text: str) -> list[str]:
    """`text`, cut as its visible characters are. An invisible one stays with the piece before."""
    places = [place for place, character in enumerate(text) if character not in INVISIBLE]
    whole, start, used = [], 0, 0
    for piece in pieces:
        used += len(piece)
        end = places[used] if used < len(places) else len(text)
        whole.append(text[start:end])
        start = end
    return whole


@lru_cache(CACHED_FORMS)
def kind_of(form: str) -> Kind:
    if form.isascii() and form.isalpha():
        return "letters"
    match = _KINDS.match(form)
    assert match
    return match.lastgroup  # type: ignore[return-value]


def lower(form: str) -> str:
    """Lower case of the same length, so that places in it are places in the form."""
    lowered = form.lower()
    return lowered if len(lowered) == len(form) else "".join(c.lower()[0] for c in form)
