"""A gold and a predicted tree laid out on one grid, for the browser to fill with any script."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from pydantic import BaseModel

from elmolex.evaluation.alignment import Alignment, Word

_EXAMPLES, _GOOD_LENGTHS, _MOST_WORDS = 3, range(6, 15), 200


class Node(BaseModel):
    """A word, with the arc that leads to it."""

    form: str
    upos: str
    relation: str
    column: int
    head_column: int | None
    """`None` for the root, and for a head in another gold sentence."""
    head_is_elsewhere: bool
    wrong: bool
    unmatched: bool
    level: int = 1


class Drawing(BaseModel):
    name: str
    text: str
    right_to_left: bool
    columns: int
    gold: list[Node]
    predicted: list[Node]


def example_drawings(alignment: Alignment) -> list[Drawing]:
    """Sentences with errors, of a length that fits a screen, from all over the file."""
    places: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, words in enumerate((alignment.gold, alignment.system)):
        for place, word in enumerate(words):
            places[word.gold_sentence][side].append(place)
    flawed = {word.gold_sentence for word in alignment.gold if not alignment.is_right(word, "LAS")}

    def unfitness(sentence: int) -> tuple[bool, int]:
        length = len(places[sentence][0])
        return sentence not in flawed, min(abs(length - good) for good in _GOOD_LENGTHS)

    drawable = [s for s, sides in places.items() if max(map(len, sides)) <= _MOST_WORDS]
    ranked = sorted(drawable, key=unfitness)
    best = [sentence for sentence in ranked if unfitness(sentence) == (False, 0)]
    chosen = best[:: len(best) // _EXAMPLES] if len(best) >= _EXAMPLES else ranked
    return [_drawing(alignment, one, *places[one]) for one in sorted(chosen[:_EXAMPLES])]


def _drawing(alignment: Alignment, number: int, gold: list[int], system: list[int]) -> Drawing:
    pairs = list(_columns(alignment, gold, system))
    gold_columns, system_columns = (
        {place: column for column, place in enumerate(side) if place is not None}
        for side in zip(*pairs, strict=True)
    )
    right = {place for place in gold if alignment.is_right(alignment.gold[place], "LAS")}
    partners = {alignment.gold[place].partner for place in right}
    sentence = alignment.sentences[number]
    directions = Counter(map(unicodedata.bidirectional, text := sentence.spelled_text()))
    return Drawing(
        name=sentence.comment("sent_id") or f"sentence {number + 1}",
        text=text,
        right_to_left=directions["R"] + directions["AL"] > directions["L"],
        columns=len(pairs),
        gold=_nodes(alignment.gold, gold_columns, set(gold) - right),
        predicted=_nodes(
            alignment.system, system_columns, {p for p in system if p not in partners}
        ),
    )


def _columns(
    alignment: Alignment, gold: list[int], system: list[int]
) -> Iterator[tuple[int | None, int | None]]:
    """Aligned words share a column, and those between them are paired off as they come."""
    gold_done = system_done = 0
    for at, place in enumerate(gold):
        if (partner := alignment.gold[place].partner) is not None and partner in system:
            other = system.index(partner)
            yield from zip_longest(gold[gold_done:at], system[system_done:other])
            yield place, partner
            gold_done, system_done = at + 1, other + 1
    yield from zip_longest(gold[gold_done:], system[system_done:])


def _nodes(words: Sequence[Word], columns: dict[int, int], wrong: set[int]) -> list[Node]:
    nodes = [
        Node(
            form=word.row.form,
            upos=word.row.upos,
            relation=word.relation,
            column=column,
            head_column=None if word.head is None else columns.get(word.head),
            head_is_elsewhere=word.head is not None and word.head not in columns,
            wrong=place in wrong,
            unmatched=word.partner is None,
        )
        for place, column in columns.items()
        for word in [words[place]]
    ]
    _stack(nodes)
    return nodes


def _stack(nodes: Sequence[Node]) -> None:
    """Each arc lies above the shorter ones that it overlaps, and one with no head above all."""
    spans = [(n, sorted((n.column, n.head_column))) for n in nodes if n.head_column is not None]
    heights: Counter[int] = Counter()
    for node, (start, end) in sorted(spans, key=lambda one: one[1][1] - one[1][0]):
        node.level = 1 + max(heights[gap] for gap in range(start, end))
        for gap in range(start, end):
            heights[gap] = node.level
    for node in nodes:
        if node.head_column is None:
            node.level = 1 + max(heights[node.column - 1], heights[node.column])
