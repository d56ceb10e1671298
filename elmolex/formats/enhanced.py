"""The DEPS column: a word's arcs in the enhanced graph."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from elmolex.errors import ElmolexError
from elmolex.formats.sentence import Row, Sentence, split_items
from elmolex.formats.ud_rules import universal_relation

Arc = tuple[str, str]
"""The id of its head, and its label."""
_ARC = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?):(\S+)")


@lru_cache(1 << 14)
def arcs_of(deps: str) -> tuple[Arc, ...]:
    """Those that are well formed."""
    return tuple((found[1], found[2]) for found in map(_ARC.fullmatch, split_items(deps)) if found)


def deps_of(arcs: Iterable[Arc]) -> str:
    ordered = sorted(set(arcs), key=lambda arc: ([*map(int, arc[0].split("."))], arc[1]))
    return "|".join(map(":".join, ordered)) or "_"


def is_enhanced(words: Iterable[Row]) -> bool:
    """Whether DEPS says more than the tree does."""
    return any(
        arc != (word.head, word.deprel)
        for word in words
        if word.deps != "_" and "_" not in (word.head, word.deprel)
        for arc in arcs_of(word.deps)
    )


def is_stale(word: Row) -> bool:
    """Whether DEPS lacks the tree's arc, and no relative pronoun or empty node explains that."""
    arcs, own = arcs_of(word.deps), (word.head, universal_relation(word.deprel))
    found = ((head, universal_relation(label)) for head, label in arcs)
    is_explained = any(arc == own or arc[1] == "ref" or "." in arc[0] for arc in found)
    return bool(arcs) and "_" not in own and not is_explained


def has_graph(sentence: Sentence) -> bool:
    return any(row.deps != "_" or "." in row.id for row in sentence.rows)


def deps_faults(sentence: Sentence) -> Iterator[ElmolexError]:
    """An empty node need not be there, as neither scoring nor training reads its arcs."""
    ids = {"0", *(word.id for word in sentence.words)}
    for row in sentence.rows:
        sound = [head for head, _ in arcs_of(row.deps) if head in ids or "." in head]
        if len(sound) < len(split_items(row.deps)):
            cause = "is not a list of this sentence's heads and their labels, such as 2:obj|4:nsubj"
            yield sentence.error(f"DEPS '{row.deps}' {cause}", row)


def complete_graph(sentence: Sentence) -> None:
    """Add the tree's arc to each word that the root does not reach, from the top down."""
    nodes = {row.id: row for row in sentence.rows if "-" not in row.id}
    below, in_tree = defaultdict(list), defaultdict(list)
    for row in nodes.values():
        in_tree[row.head].append(row)
        for head, _ in arcs_of(row.deps):
            below[head].append(row.id)
    top_down = list(in_tree["0"])
    for row in top_down:
        top_down += in_tree[row.id]
    reached: set[str] = set()

    def reach(*pending: str) -> None:
        for node in (queue := list(pending)):
            if node not in reached:
                reached.add(node)
                queue += below[node]

    reach("0")
    # Blank cells come first, as that may connect the given ones. An empty node is in no tree.
    empty = [row for row in nodes.values() if "." in row.id]
    for row in sorted(top_down + empty, key=lambda row: row.deps != "_"):
        if row.id not in reached:
            arc = (top_down[0].id, "dep") if "." in row.id else (row.head, row.deprel)
            row.deps = deps_of([*arcs_of(row.deps), arc])
            below[arc[0]].append(row.id)
            if arc[0] in reached:
                reach(row.id)
