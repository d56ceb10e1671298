"""The parts that every figure has."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

_WIDTH, MOST_PANELS = 8, 12
_NOTE_COLUMNS, _MOST_NOTE_LINES, _NOTE_LINE_INCHES = 125, 8, 0.15
COLOURS = ("#000000", "#d55e00", "#0072b2", "#007a5a", "#aa4499", "#777777", "#b08000")


def looks(systems: Sequence[str]) -> dict[str, dict[str, Any]]:
    ways = zip(systems, cycle(COLOURS), cycle("os^DvP<>*"), strict=False)
    return {system: {"color": colour, "marker": marker} for system, colour, marker in ways}


def panels(
    title: str, notes: Iterable[str], count: int, height: float, most: int = 3
) -> tuple[Figure, list[Axes]]:
    down = math.ceil(count / most)
    columns = math.ceil(count / down)
    rest = " … (the tables have the rest)"
    lines = textwrap.wrap(
        " ".join(notes), _NOTE_COLUMNS, max_lines=_MOST_NOTE_LINES, placeholder=rest
    )
    below = _NOTE_LINE_INCHES * len(lines)
    whole = 0.7 + down * height + below
    figure = Figure((_WIDTH, whole), layout="constrained")
    figure.suptitle(title, wrap=True)
    ratios = whole - below, below + 0.01
    drawing = figure.add_subfigure(figure.add_gridspec(2, height_ratios=ratios)[0])
    figure.text(0.01, 0.03 / whole, "\n".join(lines), size=8, va="bottom")
    return figure, [drawing.add_subplot(down, columns, place + 1) for place in range(count)]


def rows(axes: Axes, labels: Sequence[str]) -> None:
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)


def legend(figure: Figure) -> None:
    handles = {line.get_label(): line for axes in figure.axes for line in axes.get_lines()}
    # Matplotlib's own labels, for lines that were given none.
    shown = {
        str(name): line for name, line in handles.items() if not str(name).startswith("_child")
    }
    drawing = figure.subfigs[0]
    drawing.legend(shown.values(), shown, loc="outside lower center", ncols=min(6, len(shown)))
