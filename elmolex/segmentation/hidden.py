"""Emoji, and the punctuation that a treebank lacks: kept from a segmenter, and then put back."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from elmolex.formats.rawtext import find_spans
from elmolex.segmentation.evidence import Evidence
from elmolex.segmentation.passages import Segmenter
from elmolex.segmentation.udpipe import LONGEST_SENTENCE, Segment, Segmented
from elmolex.segmentation.units import TERMINAL

EMOJI = (
    r"(?=[[\p{Extended_Pictographic}&&\p{So}--[©®™]]\p{Emoji_Presentation}]"
    r"|\p{Extended_Pictographic}\ufe0f|[\d#*]\ufe0f?\u20e3)(?:\p{Regional_Indicator}{2}|\X)"
)
MARK = r"""[\p{Terminal_Punctuation}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Pd}"'…¿¡·]"""
"""Not `%`, `&` and the like, which Unicode calls punctuation and UD does not."""
_WITHIN_A_WORD = (
    r"(?<=\w)[-‐'’]|[-‐'’](?=\w)|(?<=\d)\S(?=\d)|[.:?·]++(?=[\w/])(?<!\.\.)(?![\p{Han}])"
    r"|(?<=[.·]\w{1,8})[.·]"
)
_OF_A_LIST = r"(?<=(?m:^) {0,8}\d{0,3})[-–.)] "
_LONE_MARK = regex.compile(MARK, regex.V1)
_MAY_GO_ON = regex.compile(r"\s*(?:\.\.|[?!]+[^\s?!])")
_ENOUGH_TO_LEARN = 3
_LONGEST_STOPPED = 150
"""In tokens. A stop after more is a stray one, in a text that does not mark its sentences."""


class Punctuation(NamedTuple):
    """What a treebank has of it."""

    marks: Collection[str]
    """Those that stand as words."""
    abbreviations: Collection[str] = ()
    """The words that a full stop belongs to."""

    @classmethod
    def of(cls, evidence: Evidence) -> "Punctuation":
        counts = {key: evidence.frequency(key) for key in evidence.known if len(key) == 1}
        alone, abbreviations = Counter(counts), []
        for pair, count in evidence.joined.items():
            left, right = pair.split(" ")
            alone.subtract(dict.fromkeys((left, right), count))
            if right == "." and evidence.is_abbreviation(left):
                abbreviations.append(left)
        least = min(_ENOUGH_TO_LEARN, 1 + evidence.openers.total() // 100)
        return cls.among((key for key, count in alone.items() if count >= least), abbreviations)

    @classmethod
    def among(cls, words: Iterable[str], abbreviations: Collection[str] = ()) -> "Punctuation":
        return cls(set(filter(_LONE_MARK.fullmatch, words)), abbreviations)

    @property
    def is_complete(self) -> bool:
        """Whether it has commas and full stops. Other marks can then be told by their likeness."""
        stops = set(filter(TERMINAL.match, self.marks)) - set("?!")
        return bool(stops) and any("COMMA" in unicodedata.name(mark, "") for mark in self.marks)

    @property
    def unlearnt(self) -> str:
        """A pattern for one mark that a model cannot read."""
        known = "".join(map(regex.escape, sorted(self.marks)))
        return "(?!)" if self.is_complete else f"[{MARK}--[{known} ]]"

    @property
    def in_text(self) -> str:
        """A pattern for the tokens that such marks make."""
        short = "|".join(map(regex.escape, self.abbreviations)) or "(?!)"
        apart = rf"(?!{_WITHIN_A_WORD}|{_OF_A_LIST}|(?<=\b(?i:{short}))\.)"
        return rf"(?={self.unlearnt}){apart}(?P<mark>.)(?P=mark)*+(?![\p{{M}}\u200d])"


class _Placed(NamedTuple):
    start: int
    end: int
    segment: Segment
    is_hidden: bool = True
    starts_sentence: bool = False


def segmented_without(
    hidden: regex.Pattern[str], segmenter: Segmenter, texts: Sequence[str]
) -> list[Segmented]:
    """The segmenter reads spaces in place of what is `hidden`. Stops among that end sentences."""
    shown = [hidden.sub(lambda found: " " * len(found[0]), text) for text in texts]
    return [
        found if text == seen else list(_sentences(text, _tokens(text, seen, found, hidden)))
        for text, seen, found in zip(texts, shown, segmenter(shown), strict=True)
    ]


def _tokens(text: str, shown: str, found: Segmented, hidden: regex.Pattern[str]) -> list[_Placed]:
    tokens = [_Placed(*one.span(), Segment(one[0])) for one in hidden.finditer(text)]
    end = 0
    for sentence in found:
        spans = find_spans(shown, (segment.form for segment in sentence), end)
        for segment, (start, end) in zip(sentence, spans, strict=True):
            # No word with a space in it reaches over a mark.
            is_whole = shown[start:end] == text[start:end]
            pieces = [segment] if is_whole else list(map(Segment, shown[start:end].split()))
            places = find_spans(shown, (piece.form for piece in pieces), start)
            for piece, (first, last) in zip(pieces, places, strict=True):
                tokens.append(_Placed(first, last, piece, False, first == spans[0][0]))
    return sorted(tokens)


def _sentences(text: str, tokens: list[_Placed]) -> Iterator[list[Segment]]:
    """Between two stops, the segmenter's own breaks count only at a line end or a semicolon."""
    starts: list[int] = []
    guessed: list[int] = []
    before = stretch = 0
    for place, token in enumerate([*tokens, _Placed(len(text), len(text), Segment(""), False)]):
        if token.is_hidden and place:
            continue
        last, start = tokens[before], _start_of_sentence(text, tokens, before, place)
        gap, before = text[last.end : token.start] if place else "", place
        word = last.segment.form
        if _is_stop(word, gap, token.segment.form) or TERMINAL.match(word):
            is_stray = start - stretch > _LONGEST_STOPPED or not TERMINAL.search(gap)
            if is_stray:
                starts += guessed
            if token.starts_sentence or gap.strip():
                starts.append(start)
            guessed, stretch = [], start
        elif token.starts_sentence and not last.is_hidden:
            (starts if set(gap) & set("\n;\u037e") else guessed).append(start)
    edges = sorted({0, *starts, *guessed, len(tokens)})
    for start, end in zip(edges, edges[1:], strict=False):
        for first in range(start, end, LONGEST_SENTENCE):
            yield [token.segment for token in tokens[first : min(end, first + LONGEST_SENTENCE)]]


def _is_stop(word: str, gap: str, following: str) -> bool:
    """Not after an initial, nor where a sentence goes on after a quoted question or an ellipsis."""
    if not TERMINAL.search(gap) or (len(word) == 1 and word.isupper() and following):
        return False
    return not (following[:1].islower() and _MAY_GO_ON.match(gap))


def _start_of_sentence(text: str, tokens: list[_Placed], before: int, place: int) -> int:
    """Marks go with the next word if they start its line, or lean on it after a space."""
    start = place
    for at in range(before + 1, place) if place < len(tokens) else ():
        space = text[tokens[at - 1].end : tokens[at].start]
        if "\n" in space:
            return at
        start = at if space else start
    leans = start < place and tokens[place - 1].end == tokens[place].start
    return start if leans else place
