"""The one exception that ELMoLex raises for a problem that its user can fix."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec

from elmolex.locations import IS_SLIM

_FAULTS_LISTED = 20


class ElmolexError(Exception):
    """Bad input, settings or model. The message names the place and the cause."""


def error_at(source: object, line: int, cause: str) -> ElmolexError:
    return ElmolexError(f"{source}, line {line}: {cause}")


def error_of_all(faults: Sequence[object], source: object) -> ElmolexError:
    """A line for each of the first faults, and a count of the rest."""
    lines = list(map(str, faults[:_FAULTS_LISTED]))
    if rest := faults[_FAULTS_LISTED:]:
        lines.append(f"{source}: {len(rest):,} more faults are not listed")
    return ElmolexError("\n".join(lines))


@contextmanager
def naming(path: object) -> Iterator[None]:
    """A failed write, as on a full disk, does not say by itself which file it was to."""
    try:
        yield
    except OSError as error:
        if error.strerror and not error.filename:
            error.filename = str(path)
        raise


def require_module(module: str, extra: str, user: str) -> None:
    if not find_spec(module):
        source = "./slim" if IS_SLIM else "."
        raise ElmolexError(
            f"{user} needs the extra `{extra}`, and {module} is not installed; "
            f"in ELMoLex's source folder, run: pip install '{source}[{extra}]'"
        )


def require_library(name: str, user: str) -> None:
    """One that the full package has, and the slim one leaves out."""
    if not find_spec(name):
        raise ElmolexError(f"{user} needs {name}, which is not installed; run: pip install {name}")


def require_full_package(user: str) -> None:
    if IS_SLIM:
        raise ElmolexError(
            f"{user} needs the full package, and this one is for parsing alone; "
            "in ELMoLex's source folder, run: pip install ."
        )


def unknown_name(kind: str, name: object, valid: Iterable[str]) -> str:
    """Say that `name` is not a valid `kind`, and which valid name is nearest."""
    names = {candidate.lower(): candidate for candidate in valid}
    nearest = difflib.get_close_matches(str(name).lower(), names, n=1, cutoff=0)
    hint = f"; did you mean '{names[nearest[0]]}'?" if nearest else ""
    return f"unknown {kind} '{name}'{hint}"
