"""Trees as HTML that needs no script and no other file."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from elmolex.drawing.layout import Drawing, Node
from elmolex.drawing.sentences import drawings_of
from elmolex.formats.sentence import Sentence

_NARROWEST_WORD, _LETTER, _SMALL_LETTER, _MARGINS = 70, 10, 7, 30
"""In pixels."""


@cache
def templates(*folders: Path) -> Environment:
    """Those in `folders` may use `trees.html` and `trees.css`."""
    environment = Environment(
        loader=FileSystemLoader([*folders, Path(__file__).with_name("templates")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.globals |= {"estimated_width": _estimated_width, "label_room": _label_room}
    return environment


def trees_html(sentences: Iterable[Sentence]) -> str:
    """A fragment for a notebook. Its styles apply to nothing else."""
    return templates().get_template("fragment.html").render(drawings=drawings_of(sentences))


def trees_page(drawings: Sequence[Drawing], files: Sequence[str]) -> str:
    return templates().get_template("show.html").render(drawings=drawings, files=files)


def _label_room(node: Node) -> int:
    """The width that a word needs for the label of an arc from its neighbour to fit on it."""
    if node.head_column is None or abs(node.head_column - node.column) > 1:
        return 0
    return max(0, 2 * _SMALL_LETTER * len(node.label) - _NARROWEST_WORD)


def _estimated_width(drawing: Drawing) -> int:
    """Paper does not scroll, so a tree is shrunk to fit. The estimate errs on the wide side."""
    widths = [_NARROWEST_WORD] * drawing.columns
    for node in (*drawing.gold, *drawing.predicted):
        # From U+2E80 on, most characters are as wide as they are high.
        letters = sum(2 if character >= "\u2e80" else 1 for character in node.form)
        small = max(map(len, (node.upos, *node.differences.values())))
        needed = max(_LETTER * letters, _SMALL_LETTER * small, _label_room(node)) + 8
        widths[node.column] = max(widths[node.column], needed)
    return sum(widths) + _MARGINS
