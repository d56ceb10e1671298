"""Trees as plain text: a word to a line, with the arcs at its left."""

import re
from collections.abc import Sequence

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
    lines = [f"# {drawing.name}: {drawing.text}"]
    for column, cells in enumerate(zip(*trees, strict=True)):
        nodes = [side.get(column) for side in by_column]
        word = _word(nodes[0]) if len(nodes) == 1 else _both_words(*nodes)
        lines.append("  ".join([*cells, word]))
    # A file must not be able to send commands to the terminal.
    return _CONTROL.sub("\ufffd", "\n".join(lines)) + "\n"


def _word(node: Node | None) -> str:
    return node.form if node else "(no word)"


def _both_words(first: Node | None, second: Node | None) -> str:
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
    width = 2 * max(node.level for node in nodes)
    grid = [bytearray(width) for _ in range(rows)]
    ends = [" "] * rows
    for node in nodes:
        if not node.has_arc:
            continue
        ends[node.column], bend = ">", width - 2 * node.level
        if node.head_column is None:
            _join(grid[node.column], bend)
            continue
        top, bottom = sorted((node.column, node.head_column))
        for row in (top, bottom):
            _join(grid[row], bend)
        for row in range(top, bottom):
            grid[row][bend] |= _DOWN
            grid[row + 1][bend] |= _UP
    return [
        "".join(_LINES[cell] for cell in line) + ("─" if line[-1] and end == " " else end)
        for line, end in zip(grid, ends, strict=True)
    ]


def _join(line: bytearray, bend: int) -> None:
    """Draw from an arc's bend to its word."""
    line[bend] |= _RIGHT
    for place in range(bend + 1, len(line)):
        line[place] |= _LEFT | _RIGHT
