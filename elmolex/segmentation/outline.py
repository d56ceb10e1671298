"""A paragraph in outline: one symbol for each unit, between its spaces, for patterns to search.

    a  word     A  Word     I  one capital    X  CAPITALS    m  miXed    P  CEOs
    u  letters with no case     w  a letter of a script without spaces   0  number   h  address
    .  a full stop     ?  a mark that may end a quotation alone     s  any other stop
    "  '  quotation marks, which become < and > once they are known to open or close
    ,  comma, colon or semicolon     -  dash     f  footnote sign     e  emoji     (  )  brackets

Each of [ ] * _ ~ ` @ # ^ stands for itself, and % for any other mark.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import regex

from elmolex.segmentation.units import CACHED_FORMS, TERMINAL, kind_of

WORD = "aAIXmPu0h"
"""The symbols of words in scripts with spaces."""
_MARKS = {
    ".": ".",
    "?": "?!？！؟…‽‼⁉⁈⁇",
    '"': '"“”„‟«»＂',
    "'": "'‘’‚‛‹›",
    ",": ",;:،؛，、；：",
    "f": "⁰¹²³⁴⁵⁶⁷⁸⁹†‡",
    "(": "¿¡",
}
_SYMBOLS = {mark: symbol for symbol, marks in _MARKS.items() for mark in marks}
_SYMBOLS |= {mark: mark for mark in "[]*_~`@#^"}
_CATEGORIES = {"Ps": "(", "Pe": ")", "Pd": "-"}
_KINDS = {"address": "h", "number": "0", "unspaced": "w"}
_EMOJI = regex.compile(r"[\p{Emoji_Presentation}\ufe0f]")
_PLURAL = regex.compile(r"\p{Ll}?\p{Lu}{2,}\p{Ll}")


class Outline:
    def __init__(self, texts: Sequence[str], spaces: Sequence[bool]) -> None:
        self.texts, self.spaces = texts, spaces
        self.symbols = list(map(_symbol, texts))
        self._parts = self.symbols * 2
        self._parts[1::2] = [" " if spaced else "" for spaced in spaces]
        self._position = self._spaces_before = 0
        self.rewrite({})

    def place(self, position: int) -> int:
        """The unit at a position of `text`. It counts on from the last one asked for."""
        if position >= self._position:
            self._spaces_before += self.text.count(" ", self._position, position)
        else:
            self._spaces_before -= self.text.count(" ", position, self._position)
        self._position = position
        return position - self._spaces_before

    def places(self, match: re.Match[str], group: int = 0) -> range:
        return range(self.place(match.start(group)), self.place(match.end(group)))

    def rewrite(self, symbols: dict[int, str]) -> None:
        for place, symbol in symbols.items():
            self.symbols[place] = symbol
        self._parts[::2] = self.symbols
        self.text = "".join(self._parts)


@lru_cache(CACHED_FORMS)
def _symbol(text: str) -> str:
    if (kind := kind_of(text)) == "mark":
        other = "s" if TERMINAL.match(text) else "e" if _EMOJI.search(text) else "%"
        return _SYMBOLS.get(text[0]) or _CATEGORIES.get(unicodedata.category(text[0]), other)
    if kind != "letters":
        return _KINDS[kind]
    if text.islower():
        # Georgian is lower case throughout.
        return "a" if text[0].title() != text[0] or text[0].upper() == text[0] else "u"
    if text.isupper():
        return "I" if sum(map(str.isalpha, text)) == 1 else "X"
    if _PLURAL.fullmatch(text):
        return "P"
    return "A" if text[0].istitle() else "m" if text[0].islower() else "u"
