"""Whether a stop ends its sentence, where the words around it tell more than a treebank can."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import NamedTuple

import regex

from elmolex.segmentation.evidence import LONGEST_ABBREVIATION, Evidence, ends_in_vowel
from elmolex.segmentation.outline import WORD, Outline
from elmolex.segmentation.units import lower

_STOP = re.compile(
    r"(?P<stop>[.?s][.?s]*(?: \.(?![.?sAa0])){0,9}|-(?<![< ]-)-{0,3}(?=>))"
    r"(?P<closing>(?: ?[>fe]|[)\]]){0,60})"
    rf"(?=(?P<gap> ?(?P<dash>- ?)?(?P<opening>[<(\[] ?){{0,3}})(?P<next>[{WORD}w,]0?)|)"
)
_CAPITAL_START = re.compile(r"[^a-z]{0,9}?[AI]")
_INTRODUCTION = re.compile(r", ?<")
_TAG = re.compile(r"(?:(?:\.? |[-'])A|'a){0,3}(?: a){1,2}(?: A)?(?:[.,-]| $)")
"""What follows the first word of `Mr. Hale said to Ann.` A longer clause is as often no tag."""
_LATE = re.compile(r"(?:[^ .?s]+ ){3}0 a$")
"""A measure as in `left to cool for 2 h.` and not in `Add 2 tsp.`"""
_BEFORE_A_NAME = "\"”’'"
"""The languages that close a quotation otherwise put the verb of its tag first."""
_LETTERS = tuple("aAIXmP")
_SHORT, _NEAR = 3, 200
_STOPPED = regex.compile(r"[\p{Ps}\p{Quotation_Mark}]*(\p{L}[\p{L}\p{M}]*)(\.(?!\.))?(.*)")
_LEAST_COUNT, _STOPPED_SHARE, _INNER_SHARE = 3, 0.9, 0.6


class _Stop(NamedTuple):
    """A run of stops, and what stands around it."""

    match: re.Match[str]
    before: str
    """The three symbols before it."""
    previous: str
    word: str
    """The word that it touches, if any. `previous` is the unit before that."""
    last_mark: str
    following: str


def decide_stops(
    outline: Outline,
    tokens: list[bool],
    sentences: list[bool],
    evidence: Evidence,
    taught: Collection[str],
) -> None:
    """Change `tokens` and `sentences`. A sentence ends only after all the marks that close it."""
    text, texts = outline.text, outline.texts
    for match in _INTRODUCTION.finditer(text):
        sentences[outline.place(match.start())] = False
    for match in _STOP.finditer(text):
        start, marks, closing, kind = match.start(), *match.group("stop", "closing", "next")
        first = last = outline.place(start)
        if closing or marks != ".":
            last = outline.place(match.end() - 1)
            ends = any(sentences[first : last + 1]) and not (closing and kind == ",")
            sentences[first : last + 1] = [False] * (last - first) + [ends]
            tokens[last] = tokens[last] or ends
        if not kind and tokens[first - 1]:
            continue
        before = text[max(0, start - 3) : start]
        word = texts[first - 1] if before.endswith(_LETTERS) else ""
        if kind and (match["gap"] or (closing and kind == "w")):
            following = texts[outline.place(match.start("next"))]
            stop = _Stop(match, before, texts[max(0, first - 2)], word, texts[last], following)
            # A treebank may keep sentences together, which only the network knows of.
            is_doubted = not tokens[first - 1] or before.endswith("I") or match["opening"]
            if marks[-1] == "?" or closing.strip("fe "):
                is_over = sentences[last] or (">" in closing and _starts_anew(stop, evidence))
                sentences[last] = is_over and not _goes_on(stop, evidence)
            elif not word or marks != ".":
                pass
            elif sentences[last]:
                if _is_abbreviation(stop, evidence, taught):
                    tokens[first - 1], sentences[last] = not evidence.keeps_stops, False
            elif is_doubted and kind in "AIX" and _is_last(stop, evidence, taught):
                tokens[first - 1] = tokens[first - 1] or before.endswith((" I", "%I", "0 a"))
                tokens[first] = tokens[last] = sentences[last] = True
        if first and not tokens[first - 1] and (sentences[last] or closing or marks[0] == "?"):
            key = lower(texts[first - 1])
            if word and marks[0] == ".":
                is_label = before.endswith(("a I", "0I")) and sentences[last]
                is_word = _is_word(key, before, evidence) and key not in taught
                tokens[first - 1] = is_label or is_word
            elif word or before[-1] in "%'-":
                tokens[first - 1] = f"{key} {texts[first]}" not in evidence.joined


def _is_word(key: str, before: str, evidence: Evidence) -> bool:
    """Whether a full stop is no part of it, as it is of `etc.` or `a.m.`"""
    is_long = len(key) > 2 or (len(key) == 2 and key in evidence.known)
    return is_long and before[-2:-1] != "." and not evidence.is_abbreviation(key)


def _starts_anew(stop: _Stop, evidence: Evidence) -> bool:
    """After a quotation with its stop, in a style that the network may not know."""
    if stop.match["stop"] == ".":
        return stop.match["next"] in "AI" and _is_word(lower(stop.word), stop.before, evidence)
    return evidence.is_capitalised(stop.following) or evidence.is_opener(stop.following)


def _goes_on(stop: _Stop, evidence: Evidence) -> bool:
    """Whether a speech tag follows, or the rest of a sentence as in `Alas! he said`."""
    match, following = stop.match, stop.following
    near = match.string[max(0, match.start() - _NEAR) : match.start()]
    is_closed = bool(match["closing"].strip("fe "))
    if match["next"] in "uw":
        return is_closed and evidence.never_opens(following)
    if match["next"] == "a":
        is_spoken = near.rfind("<") > near.rfind(">") or match.string[0] == "-" or match["dash"]
        is_cry = stop.last_mark == "!" and stop.word.istitle() and not evidence.is_opener(stop.word)
        has_capitals = "A" in near or "I" in near or "X" in near
        return has_capitals and bool(is_closed or is_spoken or is_cry)
    has_title = match.string.startswith(" A", match.end("next"))
    return (
        match["stop"][-1] in "?-"
        and stop.last_mark in _BEFORE_A_NAME
        and (match["gap"], match["next"]) in ((" ", "A"), (" ", "I"))
        and not (evidence.is_opener if has_title else evidence.is_capitalised)(following)
        and bool(_TAG.match(match.string, match.end("next")))
        # A quotation that words lead up to has its tag there.
        and not near.rpartition("<")[0].endswith(("a ", "a, "))
    )


def is_edited(outline: str) -> bool:
    return _is_careful(outline) and outline.rstrip(" >)]f").endswith(tuple(".?s"))


def _is_careful(outline: str) -> bool:
    """Whether the writer starts sentences with capitals."""
    return bool(_CAPITAL_START.match(outline))


def _is_last(stop: _Stop, evidence: Evidence, taught: Collection[str]) -> bool:
    """Whether what the network took for an initial or an abbreviation ends a sentence."""
    match, before, previous, word, _, following = stop
    if len(before) < 2 or match.string.startswith(".", match.end("next")):
        return False
    if before[-1] == "I":
        is_label = before == "a I" and not evidence.is_commonest(previous)
        is_label = is_label and evidence.is_capitalised(following)
        return is_label or previous == "°" or evidence.is_opener(following)
    if before[-2] == ".":
        return False
    if match["next"] == "A" and evidence.is_opener(following):
        return True
    if before[-1] != "a" or lower(word) in taught or evidence.is_abbreviation(word):
        return False
    is_late = bool(_LATE.search(match.string, max(0, match.start() - 16), match.start()))
    is_measure = before == "0 a" and (is_late or evidence.is_capitalised(following))
    return is_measure or (len(word) > 1 and evidence.may_be_last(word))


def _is_abbreviation(stop: _Stop, evidence: Evidence, taught: Collection[str]) -> bool:
    """By its shape and the next word, where training does not say."""
    match, before, _, word, _, following = stop
    if (
        len(word) > LONGEST_ABBREVIATION
        or before[-2:-1] in (".", "0")
        or evidence.is_opener(following)
    ):
        return False
    if lower(word) in taught:
        return word.istitle() or not evidence.is_capitalised(following)
    if evidence.may_be_last(word) or evidence.is_capitalised(following):
        return False
    is_cut = len(word) <= _SHORT + (not ends_in_vowel(word)) or evidence.looks_shortened(word)
    if match["next"] == "a":
        # A letter, or a bracket, may be the label of the next sentence.
        is_label = len(following) == 1 or match["opening"]
        return is_cut and not is_label and _is_careful(match.string)
    if match["next"] == "0":
        return is_cut and not word.isupper()
    if match["next"] not in "AI":
        return False
    if len(word) == 1:
        return before in ("a a", "A a", "A I") and not evidence.is_commonest(word)
    return word.istitle() and evidence.is_unspeakable(word)


def find_abbreviations(chunks: Iterable[str], evidence: Evidence) -> frozenset[str]:
    """The short words of raw text that keep a stop, with no new sentence after it as a rule.

    `chunks` is the text, split at its spaces. A verb may always stand last, so the stop alone
    would not do.
    """
    seen, stopped, inner = Counter[str](), Counter[str](), Counter[str]()
    parts = (_STOPPED.match(chunk) or chunk for chunk in chunks)
    for found, following in pairwise(parts):
        if isinstance(found, str) or len(found[1]) > LONGEST_ABBREVIATION:
            continue
        seen[key := lower(found[1])] += 1
        if found[2] and found[3] in ("", ",", ";", ":"):
            stopped[key] += 1
            word = following.lstrip("([") if isinstance(following, str) else following[1]
            is_name = word.istitle() and not evidence.is_opener(word)
            is_name = is_name and not evidence.is_capitalised(word)
            inner[key] += bool(found[3]) or is_name or word[:1].isdigit() or word.islower()
    return frozenset(
        key
        for key, count in stopped.items()
        if count >= max(_LEAST_COUNT, _STOPPED_SHARE * seen[key])
        if inner[key] >= _INNER_SHARE * count and len(key) > 1
    )
