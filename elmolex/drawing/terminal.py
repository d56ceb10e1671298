"""Trees as plain text: a word to a line, with the arcs at its left."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from elmolex.drawing.layout import Drawing, Node

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_LINES = " │││─┘┐┤─└┌├─┴┬┼"
"""By the directions in which a line leaves the cell."""
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029]")


def tree_text(drawing: Drawing) -> str:
    """The forms come last, where neither their width nor their direction can bend the arcs."""
    sides = [nodes for nodes in (drawing.gold, drawing.predicted) if nodes]
    trees = [_tree(nodes, drawing.columns) for nodes in sides]
    by_column = [{node.column: node for node in nodes} for nodes in sides]
    is_pair = bool(drawing.predicted) or drawing.differs
    lines = [f"# {drawing.name}: {drawing.text}"]
    further: dict[int, list[str]] = defaultdict(list)
    for arc in drawing.further:
        head = "0" if arc.head_column is None else drawing.gold[arc.head_column].id
        further[arc.column].append(f"[+ {head}:{arc.relation}]")
    for column, cells in enumerate(zip(*trees, strict=True)):
        nodes = [side.get(column) for side in by_column]
        word = _both_words(*nodes) if is_pair else _word(nodes[0])
        lines.append("  ".join([*cells, word, *further[column]]))
    return printable("\n".join(lines)) + "\n"


def printable(text: str) -> str:
    """A file must not be able to send commands to the terminal."""
    return _CONTROL.sub("\ufffd", text)


def _word(node: Node | None) -> str:
    return node.form if node else "(no word)"


def _both_words(first: Node | None, second: Node | None = None) -> str:
    if not (first and second) or first.unmatched:
        return f"✗ {_word(first)} → {_word(second)}"
    changes = ["arc"] if first.wrong else []
    for column, value in first.differences.items():
        changes.append(f"{column} {value} → {second.differences[column]}")
    return f"✗ {first.form}  [{'; '.join(changes)}]" if changes else f"  {first.form}"


def _tree(nodes: Sequence[Node], rows: int) -> list[str]:
    """Lines of one width: the arcs, and each word's id, relation and tag."""
    labels = {node.column: (node.id, node.label, node.upos) for node in nodes}
    widths = [max(map(len, texts)) for texts in zip(*labels.values(), strict=True)]
    lines = []
    for row, arcs in enumerate(_arcs(nodes, rows)):
        number, relation, tag = labels.get(row, ("", "", ""))
        lines.append(f"{arcs} {number:>{widths[0]}} {relation:{widths[1]}} {tag:{widths[2]}}")
    return lines


def _arcs(nodes: Sequence[Node], rows: int) -> list[str]:
    """Each head has one upright line, from which its dependents branch off."""
    dependents: dict[int, list[int]] = defaultdict(list)
    for node in nodes:
        if node.head_column is not None:
            dependents[node.head_column].append(node.column)
    levels = _levels(nodes, dependents, rows)
    width = 1 + 2 * max(levels.values(), default=0)
    grid = [bytearray(width) for _ in range(rows)]
    # By row, the places where an upright line joins it. Any other only crosses it.
    joints: dict[int, list[int]] = defaultdict(list)
    for head, level in levels.items():
        upright, joined = width - 2 * level, [head, *dependents[head]]
        for row in range(min(joined), max(joined)):
            grid[row][upright] |= _DOWN
            grid[row + 1][upright] |= _UP
        for row in joined:
            joints[row].append(upright)
    ends = [" "] * rows
    for node in nodes:
        line, places = grid[node.column], joints[node.column]
        if node.head_column is None and not node.head_is_unknown:
            places.append(0)
        if places:
            ends[node.column] = "─" if node.head_is_unknown else ">"
            line[min(places)] |= _RIGHT
            for place in range(min(places) + 1, width):
                if place in places or not line[place]:
                    line[place] |= _LEFT | _RIGHT
    return [
        "".join(_LINES[cell] for cell in line) + end for line, end in zip(grid, ends, strict=True)
    ]


def _levels(
    nodes: Sequence[Node], dependents: Mapping[int, list[int]], rows: int
) -> dict[int, int]:
    """How far from the words each head's line is: beyond those of its dependents."""
    top_down = [node.column for node in nodes if node.head_column is None]
    for row in top_down:
        top_down += dependents.get(row, ())
    in_cycles = sorted(dependents.keys() - set(top_down))
    levels, taken = {}, [0] * rows
    for head in (*reversed(top_down), *in_cycles):
        if head in dependents:
            start, end = min(head, *dependents[head]), max(head, *dependents[head]) + 1
            levels[head] = 1 + max(taken[start:end])
            taken[start:end] = [levels[head]] * (end - start)
    return levels
