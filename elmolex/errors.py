"""The one exception that ELMoLex raises for a problem that its user can fix."""

import difflib
from collections.abc import Iterable


class ElmolexError(Exception):
    """Bad input, settings or model. The message names the place and the cause."""


def error_at(source: object, line: int, cause: str) -> ElmolexError:
    return ElmolexError(f"{source}, line {line}: {cause}")


def unknown_name(kind: str, name: object, valid: Iterable[str]) -> str:
    """Say that `name` is not a valid `kind`, and which valid name is nearest."""
    names = {candidate.lower(): candidate for candidate in valid}
    nearest = difflib.get_close_matches(str(name).lower(), names, n=1, cutoff=0)
    hint = f"; did you mean '{names[nearest[0]]}'?" if nearest else ""
    return f"unknown {kind} '{name}'{hint}"
