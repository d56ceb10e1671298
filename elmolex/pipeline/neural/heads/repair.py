"""Mending the few words of a predicted tree that break UD's rules."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elmolex.formats.sentence import Row
from elmolex.formats.ud_rules import Rules, external_tag, heads_of_fixed

Scores = NDArray[np.floating]


class Choice(NamedTuple):
    score: float
    head: str
    deprel: str
    upos: str


@dataclass
class Options:
    """What a word may become. All scores are log-probabilities."""

    word: Row
    heads: list[str]
    relations: Sequence[str]
    arcs: Scores
    """`[heads, relations]`."""
    tags: dict[str, float]

    def ranked(self, rules: Rules, heads_fixed: bool) -> Iterator[Choice]:
        """Best first, each relation with the likeliest tag that suits it."""
        # Of equally likely tags, the last is taken.
        tags, external = tuple(reversed(self.tags)), external_tag(self.word)
        suits = _suits(rules, external, tags, tuple(self.relations), heads_fixed)
        tag_scores = np.where(suits, list(reversed(self.tags.values())), -np.inf)
        scores, best = self.arcs + tag_scores.max(1), tag_scores.argmax(1)
        for place in np.argsort(-scores, axis=None, kind="stable").tolist():
            head, label = divmod(place, len(self.relations))
            if suits[label, tag := best[label]]:
                score = float(scores[head, label])
                yield Choice(score, self.heads[head], self.relations[label], tags[tag])


@lru_cache(256)
def _suits(
    rules: Rules, external: str | None, tags: Sequence[str], relations: Sequence[str], fixed: bool
) -> NDArray[np.bool]:
    """`[relations, tags]`"""
    return np.array([[rules.allows(external or t, r, fixed) for t in tags] for r in relations])


def repair(words: Sequence[Row], doubtful: Sequence[Options], rules: Rules) -> None:
    """Give each doubtful word of a sentence its best choice that keeps the rules and the tree.

    Where two words want one role, it goes to the one that would lose more without it. A word with
    no such choice, as when all of it was given, stays as it is.
    """
    fixed, released = heads_of_fixed(words), {options.word.id for options in doubtful}
    taken = {(w.head, rules.single_role(w.deprel)) for w in words if w.id not in released}

    def best(options: Options, wanted: Callable[[Choice], bool]) -> Choice | None:
        for choice in options.ranked(rules, options.word.id in fixed):
            if wanted(choice) and not _is_below(choice.head, options.word, words):
                return choice
        return None

    def is_free(choice: Choice) -> bool:
        role = rules.single_role(choice.deprel)
        return role is None or (choice.head, role) not in taken

    def loss_without_role(options: Options) -> float:
        held = options.word.head, rules.single_role(options.word.deprel)
        if held[1] is None:
            return 0
        first = best(options, is_free)
        other = best(
            options, lambda c: is_free(c) and (c.head, rules.single_role(c.deprel)) != held
        )
        return first.score - other.score if first and other else np.inf

    for options in sorted(doubtful, key=loss_without_role, reverse=True):
        word = options.word
        if choice := best(options, is_free):
            _, word.head, word.deprel, word.upos = choice
        taken.add((word.head, rules.single_role(word.deprel)))


def _is_below(head: str, word: Row, words: Sequence[Row]) -> bool:
    while head not in ("0", word.id):
        head = words[int(head) - 1].head
    return head == word.id
