"""The best tree with exactly one root word: Chu-Liu-Edmonds, in quadratic time, not recursive."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

RULED_OUT = -1e9
"""The score of an arc that only a sentence with no other tree will get."""


def best_trees(scores: NDArray[np.floating], lengths: Sequence[int]) -> list[int]:
    """The heads of a batch's words. Only sentences whose best heads make no tree are searched."""
    heads: list[int] = scores.argmax(1).tolist()
    for start, end in pairwise(accumulate(lengths, initial=0)):
        if not _is_tree(heads[start:end]):
            heads[start:end] = best_tree(scores[start:end, : end - start + 1])
    return heads


def _is_tree(heads: list[int]) -> bool:
    # Each word is marked with the first word whose way to the root has led through it.
    marks = [-1] + [0] * len(heads)
    for first in range(1, len(marks)):
        word = first
        while not marks[word]:
            marks[word], word = first, heads[word - 1]
        if marks[word] == first:
            return False
    return heads.count(0) == 1


def best_tree(scores: NDArray[np.floating]) -> list[int]:
    """`scores[d, h]` is finite and scores head `h` for word `d + 1`; head 0 is the root."""
    arcs = scores.astype(np.float64)
    np.fill_diagonal(arcs[:, 1:], -np.inf)
    return _expand(*_contract(arcs))


def _contract(arcs: NDArray[np.float64]) -> tuple[dict[int, tuple[int, int]], dict[int, int]]:
    """Give each group its best arc, and merge cycles into new groups.

    While several groups take the root, its price rises until one prefers another head. What is
    then best at that price has one root word, and so is the best of all such trees.

    Words are groups 1 to n, and merged groups follow. Returns the arc (word, head) by which each
    group is entered, and the group that each was merged into.
    """
    count = len(arcs)
    columns = np.arange(count + 1)
    # For each group and each head: the gain of the best arc into the group, and the word it enters.
    gains = dict(enumerate(arcs, 1))
    entered = dict(enumerate(np.broadcast_to(columns[1:, None], arcs.shape), 1))
    group_of = columns.copy()
    entry: dict[int, tuple[int, int]] = {}
    parent: dict[int, int] = {}
    linked = _Components(count)
    root_margins: dict[int, float] = {}
    waiting, newest, price = list(gains), count, 0.0
    while waiting or len(root_margins) > 1:
        group = waiting.pop() if waiting else min(root_margins, key=root_margins.__getitem__)
        price = root_margins.pop(group, price)
        head = int(gains[group][1:].argmax()) + 1
        if (margin := gains[group][0] - gains[group][head]) > price:
            root_margins[group], head = margin, 0
        entry[group] = int(entered[group][head]), head
        if head == 0 or linked.join(*entry[group]):
            continue
        cycle, newest = [group], newest + 1
        while (source := int(group_of[entry[cycle[-1]][1]])) != group:
            cycle.append(source)
        swaps = np.array([gains[member] - gains[member][entry[member][1]] for member in cycle])
        best = swaps.argmax(0)
        gains[newest] = swaps[best, columns]
        entered[newest] = np.array([entered[member] for member in cycle])[best, columns]
        for member in cycle:
            group_of[group_of == member] = parent[member] = newest
            del gains[member], entered[member]
        gains[newest][group_of == newest] = -np.inf
        waiting.append(newest)
    return entry, parent


class _Components:
    """Which words the chosen arcs link. One more arc between linked words closes a cycle."""

    def __init__(self, count: int) -> None:
        self._leader = list(range(count + 1))

    def join(self, word: int, head: int) -> bool:
        """False if they were linked already."""
        word, head = self._find(word), self._find(head)
        self._leader[word] = head
        return word != head

    def _find(self, word: int) -> int:
        while (above := self._leader[word]) != word:
            self._leader[word] = self._leader[above]
            word = above
        return word


def _expand(entry: dict[int, tuple[int, int]], parent: dict[int, int]) -> list[int]:
    """From the outside in, a group's arc replaces those of the inner groups that it enters."""
    heads: dict[int, int] = {}
    replaced: set[int] = set()
    for group in sorted(entry, reverse=True):
        if group not in replaced:
            inner, head = entry[group]
            heads[inner] = head
            while inner != group:
                replaced.add(inner)
                inner = parent[inner]
    return [heads[word] for word in sorted(heads)]
