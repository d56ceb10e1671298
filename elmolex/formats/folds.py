"""Seeded, disjoint divisions of a list of sentences. Each part keeps the list's order."""

import random
from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


def assign_folds(count: int, folds: int, seed: int) -> list[int]:
    """The fold of each of `count` items; the folds' sizes differ by at most one."""
    assignment = [index % folds for index in range(count)]
    random.Random(seed).shuffle(assignment)
    return assignment


def split_fold(
    items: Sequence[Item], fold: int, folds: int, seed: int
) -> tuple[list[Item], list[Item]]:
    """The items outside one fold, and those in it."""
    pairs = list(zip(items, assign_folds(len(items), folds, seed), strict=True))
    return [item for item, at in pairs if at != fold], [item for item, at in pairs if at == fold]


def join_folds(parts: Sequence[Sequence[Item]], seed: int) -> list[Item]:
    """Put the held-out parts of all folds back in their first order."""
    remaining = [iter(part) for part in parts]
    return [next(remaining[at]) for at in assign_folds(sum(map(len, parts)), len(parts), seed)]


def sample(items: Sequence[Item], limit: int | None, seed: int) -> list[Item]:
    if limit is None or len(items) <= limit:
        return list(items)
    return [items[index] for index in sorted(random.Random(seed).sample(range(len(items)), limit))]
