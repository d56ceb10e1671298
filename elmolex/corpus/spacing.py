"""`SpacesAfter` and `SpacesBefore`, written so that UDPipe reads them and UD's validator passes."""

import unicodedata

from elmolex.corpus.sentence import Row

# UD's escapes. UDPipe writes every other space as itself.
_ESCAPES = {" ": r"\s", "\t": r"\t", "\n": r"\n", "\r": r"\r"}


def mark_spaces(row: Row, key: str, spaces: str) -> None:
    """`\\uXXXX`, which UDPipe does not read, is left for where the space itself cannot stand."""
    value = ""
    for space in spaces:
        # No cell may hold two spaces in a row, and some readers end a line at a control character.
        as_itself = unicodedata.category(space) == "Zs" and not value[-1:].isspace()
        value += _ESCAPES.get(space) or (space if as_itself else f"\\u{ord(space):04X}")
    row.set_misc(key, value)
    # Nor may a cell end in a space, so one more item follows, which also makes the space visible.
    if value[-1].isspace():
        row.set_misc(f"{key}Code", f"U+{ord(value[-1]):04X}")
