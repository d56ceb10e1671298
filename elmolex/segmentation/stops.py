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
    r"(?P<stop>[.?s][.?s]*(?: \.(?![.?sAa0])){0,9})(?P<closing>(?: ?[>f]|[)\]]){0,60})"
    rf"(?=(?P<gap> ?(?P<dash>- ?)?(?P<opening>[<(\[] ?){{0,3}})(?P<next>[{WORD}w,]0?)|)"
)
_CAPITAL_START = re.compile(r"[^a-z]{0,9}?[AI]")
_INTRODUCTION = re.compile(r", ?<")
_TAG = re.compile(r"(?: A)?(?: a){1,2}[.,]")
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
    following: str
    mark: str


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
        if kind and match["gap"]:
            following = texts[outline.place(match.start("next"))]
            stop = _Stop(match, before, texts[max(0, first - 2)], word, following, texts[first])
            # A treebank may keep sentences together, which only the network knows of.
            is_doubted = not tokens[first - 1] or before.endswith("I") or match["opening"]
            if marks[-1] == "?" or closing.strip("f "):
                is_over = marks == "." and ">" in closing and _starts_anew(stop, evidence)
                sentences[last] = (sentences[last] or is_over) and not _goes_on(stop, evidence)
            elif word and marks == "." and sentences[last]:
                if _is_abbreviation(stop, evidence, taught):
                    tokens[first - 1], sentences[last] = not evidence.keeps_stops, False
            elif (
                word
                and marks == "."
                and is_doubted
                and kind in "AIX"
                and _is_last(stop, evidence, taught)
            ):
                tokens[first - 1] = tokens[first - 1] or before.endswith(" I")
                tokens[first] = tokens[last] = sentences[last] = True
        if first and not tokens[first - 1] and (sentences[last] or closing or marks[0] == "?"):
            key = lower(texts[first - 1])
            if word and marks[0] == ".":
                is_word = len(key) > 2 or (len(key) == 2 and key in evidence.known)
                is_word = is_word and "." not in before and key not in taught
                is_word = is_word and not evidence.is_abbreviation(key)
                tokens[first - 1] = is_word or (before == "a I" and sentences[last])
            elif word or before[-1] in "%'-":
                tokens[first - 1] = f"{key} {texts[first]}" not in evidence.joined


def _goes_on(stop: _Stop, evidence: Evidence) -> bool:
    """A speech tag starts in lower case, or with the speaker's name."""
    match = stop.match
    is_quoted, is_exclaimed = ">" in match["closing"], match["stop"][-1] == "?"
    if match["next"] == "a":
        # As in `Alas! he said`, or within a quotation.
        near = match.string[max(0, match.start() - _NEAR) : match.start()]
        is_inner = near.rfind("<") > near.rfind(">") or (stop.word.istitle() and stop.mark == "!")
        has_capitals = "A" in near or "I" in near or "X" in near
        return has_capitals and (is_inner or bool(match["closing"] or match["dash"]))
    is_name = match["next"] in "AI" and not evidence.is_capitalised(stop.following)
    # A new word may be no name, unless its clause is as short as a tag is.
    if stop.following not in evidence.forms and not _TAG.match(match.string, match.end("next")):
        return False
    return is_quoted and is_exclaimed and is_name and match["gap"] == " "


def _starts_anew(stop: _Stop, evidence: Evidence) -> bool:
    """After a quotation with its full stop, in a style that the network may not know."""
    is_word = len(stop.word) > 1 and stop.before[-2:-1] != "."
    return is_word and not evidence.is_abbreviation(stop.word) and stop.match["next"] in "AI"


def is_edited(outline: str) -> bool:
    return _is_careful(outline) and outline.rstrip(" >)]f").endswith(tuple(".?s"))


def _is_careful(outline: str) -> bool:
    """Whether the writer starts sentences with capitals."""
    return bool(_CAPITAL_START.match(outline))


def _is_last(stop: _Stop, evidence: Evidence, taught: Collection[str]) -> bool:
    """Whether what the network took for an initial or an abbreviation ends a sentence."""
    match, before, previous, word, following, _ = stop
    if len(before) < 2 or match.string.startswith(".", match.end("next")):
        return False
    if before[-1] == "I":
        is_label = before == "a I" and not evidence.is_commonest(previous)
        return evidence.is_opener(following) or (is_label and evidence.is_capitalised(following))
    if before[-2] == ".":
        return False
    if match["next"] == "A" and evidence.is_opener(following):
        return True
    if before[-1] != "a" or lower(word) in taught or evidence.is_abbreviation(word):
        return False
    is_long = len(word) > _SHORT + 1 and not evidence.looks_shortened(word)
    is_measure = before == "0 a" and evidence.is_capitalised(following)
    return is_long or is_measure or (len(word) > 1 and evidence.may_be_last(word))


def _is_abbreviation(stop: _Stop, evidence: Evidence, taught: Collection[str]) -> bool:
    """By its shape and the next word, where training does not say."""
    match, before, _, word, following, _ = stop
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
    if match["next"] == "a":
        # A letter, or a bracket, may be the label of the next sentence.
        is_label = len(following) == 1 or match["opening"]
        is_cut = len(word) <= _SHORT or evidence.looks_shortened(word)
        is_cut = is_cut or (len(word) == _SHORT + 1 and not ends_in_vowel(word))
        return is_cut and not is_label and _is_careful(match.string)
    if match["next"] == "0":
        return not word.isupper() and (len(word) <= _SHORT or evidence.looks_shortened(word))
    if match["next"] not in "AI":
        return False
    if len(word) == 1:
        return before in ("a a", "A a", "A I") and not evidence.is_commonest(word)
    return word.istitle() and evidence.ends_oddly(word)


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
