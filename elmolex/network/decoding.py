"""The best tree with exactly one root word: Chu-Liu-Edmonds, in quadratic time, not recursive."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from elmolex.corpus.checks import find_cycle


def best_trees(scores: NDArray[np.floating], lengths: Sequence[int]) -> list[int]:
    """The heads of a batch's words. Only sentences whose best heads make no tree are searched."""
    starts = np.cumsum([0, *lengths[:-1]])
    heads = scores.argmax(1)
    # Follow the heads, twice as far each time, until only words in a cycle miss the root.
    root = len(heads)
    above = np.append(np.where(heads > 0, np.repeat(starts, lengths) + heads - 1, root), root)
    for _ in range(max(lengths).bit_length()):
        above = above[above]
    cyclic = np.logical_or.reduceat(above[:-1] != root, starts)
    for index in np.flatnonzero(cyclic | (np.add.reduceat(heads == 0, starts) != 1)).tolist():
        words = slice(starts[index], starts[index] + lengths[index])
        heads[words] = best_tree(scores[words, : lengths[index] + 1])
    return heads.tolist()


def best_tree(scores: NDArray[np.floating]) -> list[int]:
    """`scores[d, h]` is finite and scores head `h` for word `d + 1`; head 0 is the root."""
    arcs = scores.astype(np.float64)
    np.fill_diagonal(arcs[:, 1:], -np.inf)
    heads: list[int] = arcs.argmax(1).tolist()
    if heads.count(0) == 1 and not find_cycle(heads):
        return heads
    return _expand(*_contract(arcs))


def _contract(arcs: NDArray[np.float64]) -> tuple[dict[int, tuple[int, int]], dict[int, int]]:
    """Merge cycles into groups until one is left, and only then let it take the root.

    Words are groups 1 to n, and merged groups follow. Returns the arc (word, head) by which each
    group is entered, and the group that each was merged into.
    """
    count = len(arcs)
    columns = np.arange(count + 1)
    # For each group and each head: the gain of the best arc into the group, and the word it enters.
    gains = dict(enumerate(arcs, 1))
    entered = {word: np.full(count + 1, word, dtype=np.int32) for word in gains}
    group_of = columns.copy()
    entry: dict[int, tuple[int, int]] = {}
    parent: dict[int, int] = {}
    path, newest = [1], count
    while True:
        group = path[-1]
        head = int(gains[group][1:].argmax()) + 1 if len(gains) > 1 else 0
        entry[group] = int(entered[group][head]), head
        if head == 0:
            return entry, parent
        source = int(group_of[head])
        if source not in entry:
            path.append(source)
            continue
        start = path.index(source)
        cycle, newest = path[start:], newest + 1
        path[start:] = [newest]
        swaps = np.array([gains[member] - gains[member][entry[member][1]] for member in cycle])
        best = swaps.argmax(0)
        gains[newest] = swaps[best, columns]
        entered[newest] = np.array([entered[member] for member in cycle])[best, columns]
        for member in cycle:
            group_of[group_of == member] = parent[member] = newest
            del gains[member], entered[member]
        gains[newest][group_of == newest] = -np.inf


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
