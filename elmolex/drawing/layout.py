"""One tree, or two of the same text, laid out on a grid that any script can fill."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from pydantic import BaseModel


class Node(BaseModel):
    """A word, with the arc that leads to it."""

    form: str
    upos: str
    relation: str
    column: int
    head_column: int | None
    """`None` for the root, and for a head that is not in the drawing."""
    id: str = ""
    head_is_elsewhere: bool = False
    head_is_unknown: bool = False
    """HEAD is blank, or names no other word."""
    wrong: bool = False
    """The head or the relation differs from the other tree's."""
    unmatched: bool = False
    """The other tree has no such word."""
    differences: dict[str, str] = {}
    """By column, this word's other values that differ from the other tree's."""
    level: int = 1

    @property
    def has_arc(self) -> bool:
        return not self.head_is_unknown or self.relation != "_"

    @property
    def label(self) -> str:
        if self.head_is_unknown:
            return f"{self.relation} ?" if self.has_arc else "_"
        return f"{self.relation} …" if self.head_is_elsewhere else self.relation


class Drawing(BaseModel):
    name: str
    text: str
    right_to_left: bool
    columns: int
    gold: list[Node]
    """The first tree, or the only one."""
    predicted: list[Node] = []
    further: list[Node] = []
    """Beside a lone tree, a word once more for each enhanced arc that the tree lacks."""

    @property
    def differs(self) -> bool:
        nodes = (*self.gold, *self.predicted)
        return any(node.wrong or node.unmatched or node.differences for node in nodes)


def is_right_to_left(text: str) -> bool:
    directions = Counter(map(unicodedata.bidirectional, text))
    return directions["R"] + directions["AL"] > directions["L"]


def shared_columns(
    first: Sequence[int], second: Sequence[int], partners: Iterable[tuple[int, int]]
) -> tuple[dict[int, int], dict[int, int], int]:
    """The column of each word of both sides, and the number of columns.

    Words are named by numbers. Partners share a column, and the words between them are paired off
    as they come.
    """
    first_at, second_at = ({word: at for at, word in enumerate(side)} for side in (first, second))

    def pairs() -> Iterator[tuple[int | None, int | None]]:
        first_done = second_done = 0
        for a, b in partners:
            yield from zip_longest(
                first[first_done : first_at[a]], second[second_done : second_at[b]]
            )
            yield a, b
            first_done, second_done = first_at[a] + 1, second_at[b] + 1
        yield from zip_longest(first[first_done:], second[second_done:])

    columns = list(pairs())
    upper = {word: column for column, (word, _) in enumerate(columns) if word is not None}
    lower = {word: column for column, (_, word) in enumerate(columns) if word is not None}
    return upper, lower, len(columns)


def stacked(nodes: list[Node]) -> list[Node]:
    """Each arc lies above the shorter ones that it overlaps, and one with no head above all."""
    spans = [(n, sorted((n.column, n.head_column))) for n in nodes if n.head_column is not None]
    heights = [0] * (2 + max((max(n.column, n.head_column or 0) for n in nodes), default=0))
    for node, (start, end) in sorted(spans, key=lambda one: one[1][1] - one[1][0]):
        node.level = 1 + max(heights[start:end])
        heights[start:end] = [node.level] * (end - start)
    for node in nodes:
        if node.head_column is None:
            node.level = 1 + max(heights[node.column - 1], heights[node.column])
    return nodes
