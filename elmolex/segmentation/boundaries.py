"""From the network's odds to the ends of tokens and sentences, within a treebank's conventions."""

from collections.abc import Iterator, Sequence
from itertools import compress, count, pairwise

import numpy as np

from elmolex.segmentation.conventions import Conventions
from elmolex.segmentation.dictionary import has_unspaced_script, icu_word_ends
from elmolex.segmentation.units import GLUED, Unit, kind_of

TOKEN, SENTENCE, EDITED = range(3)
"""The columns of the odds."""
_SENTENCE_ODDS = -0.35
"""F1 is highest where a break is made at a chance of a little under a half."""
_RUN_ON, _USUAL_SENTENCE, _SHORTEST_SENTENCE = 150, 16, 3
"""In tokens. Sentences of UD 2.2 have 16 on average, and under one in 10,000 has over 150."""


def decide_boundaries(
    units: Sequence[Unit], odds: np.ndarray, conventions: Conventions
) -> tuple[list[bool], list[bool]]:
    """Whether a token ends with each unit of a paragraph, and whether a sentence then does."""
    if not units:
        return [], []
    tokens: list[bool] = (odds[:, TOKEN] > 0).tolist()
    sentences: list[bool] = (odds[:, SENTENCE] > _SENTENCE_ODDS).tolist()
    tokens[-1] = sentences[-1] = True
    for place in [place for place, unit in enumerate(units) if unit.misc == GLUED]:
        left, right = units[place], units[place + 1]
        # Most are punctuation that comes off a word, and no convention is against that.
        if tokens[place] and not sentences[place]:
            is_closing = not right.form[0].isalnum() and right.misc != GLUED
            if is_closing or (left.form in '“"(' and right.form.isalpha()):
                continue
        kinds = kind_of(left.form), kind_of(right.form)
        if kinds in conventions.joined_kinds:
            tokens[place] = False
        if kinds not in conventions.unspaced_breaks and kinds != ("mark", "unspaced"):
            sentences[place] = False
        if right.misc == GLUED and (patterns := conventions.patterns(*units[place : place + 3])):
            # The two sides of a hyphen are one decision.
            before, after = odds[place : place + 2, TOKEN].tolist()
            best = max(sorted(patterns), key=lambda ends: ends[0] * before + ends[1] * after)
            tokens[place : place + 2] = best
    for place in [place for place, ends in enumerate(tokens) if not ends]:
        tokens[place] = not conventions.may_join(units[place], units[place + 1])
    text = "".join(set("".join([unit.form for unit in units])))
    if stops := conventions.unseen_stops(text):
        for place, unit in enumerate(units[:-1]):
            if unit.form in stops and _starts_sentence(units[place + 1], unit):
                tokens[place] = sentences[place] = True
    if has_unspaced_script(text):
        for place, ends in icu_word_ends(units, conventions.scripts).items():
            tokens[place] = ends
            sentences[place] = sentences[place] and units[place].misc != GLUED
    if conventions.splits_run_ons:
        for place in list(_breaks_in_run_ons(units, odds[:, SENTENCE], tokens, sentences)):
            sentences[place] = True
    return tokens, sentences


def _breaks_in_run_ons(
    units: Sequence[Unit], odds: np.ndarray, tokens: list[bool], sentences: list[bool]
) -> Iterator[int]:
    """The likeliest places, however unlikely, and enough for sentences of the usual length."""
    token_ends = list(compress(count(), tokens))
    sentence_ends = [number for number, place in enumerate(token_ends) if sentences[place]]
    for before, last in pairwise([-1, *sentence_ends]):
        if last - before <= _RUN_ON:
            continue
        inner = range(before + _SHORTEST_SENTENCE, last - _SHORTEST_SENTENCE + 1)
        spaced = [number for number in inner if units[token_ends[number]].misc != GLUED]
        chosen: set[int] = set()
        for number in sorted(spaced, key=lambda number: -odds[token_ends[number]]):
            near = range(number - _SHORTEST_SENTENCE + 1, number + _SHORTEST_SENTENCE)
            if len(chosen) + 1 < (last - before) // _USUAL_SENTENCE and chosen.isdisjoint(near):
                chosen.add(number)
        yield from (token_ends[number] for number in chosen)


def _starts_sentence(unit: Unit, stop: Unit) -> bool:
    if stop.misc == GLUED:
        return kind_of(unit.form) == "unspaced"
    return unit.form[0].isalpha() and not unit.form[0].islower()
