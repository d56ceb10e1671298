"""`SpacesAfter` and `SpacesBefore`, written so that UDPipe reads them and UD's validator passes."""

import re
import unicodedata

from elmolex.formats.sentence import Row

# UD's escapes. UDPipe writes every other space as itself.
_ESCAPES = {" ": r"\s", "\t": r"\t", "\n": r"\n", "\r": r"\r"}
_TWO_SPACES = re.compile(r"(\s)(\s)")


def mark_spaces(row: Row, key: str, spaces: str) -> None:
    """`\\uXXXX`, which UDPipe does not read, is left for where the space itself cannot stand."""
    value = spaces.translate({ord(space): _written(space) for space in set(spaces)})
    # No cell may hold two spaces in a row.
    value = _TWO_SPACES.sub(lambda two: two[1] + _escaped(two[2]), value)
    row.set_misc(key, value)
    # Nor may a cell end in a space, so one more item follows, which also makes the space visible.
    if value[-1].isspace():
        row.set_misc(f"{key}Code", f"U+{ord(value[-1]):04X}")


def _written(space: str) -> str:
    """A cell must be NFC, and some readers end a line at a control character."""
    as_itself = unicodedata.category(space) == "Zs" and unicodedata.is_normalized("NFC", space)
    return _ESCAPES.get(space) or (space if as_itself else _escaped(space))


def _escaped(space: str) -> str:
    return f"\\u{ord(space):04X}"
