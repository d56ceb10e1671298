"""A shared task's uploads: a folder with a subfolder for each team."""

import glob
import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from elmolex.errors import ElmolexError
from elmolex.experiments.config.external import ExternalSystem, filled_path

_System = TypeVar("_System")
_LONGEST_NAME = 60


def with_teams(systems: Mapping[str, _System]) -> dict[str, tuple[_System, str | None]]:
    """By name, with a system whose `predictions` hold `{team}` once for each team's folder."""
    found: dict[str, tuple[_System, str | None]] = {}
    for key, system in systems.items():
        teams: Sequence[str | None] = (
            _teams(key, system) if isinstance(system, ExternalSystem) else []
        )
        for team in teams or [None]:
            if (name := _name_of(team) if team else key) in found:
                folder = team or found[name][1]
                raise ElmolexError(f"two systems would be named {name}; rename the folder {folder}")
            found[name] = system, team
    return found


def _teams(key: str, system: ExternalSystem) -> list[str]:
    if system.uploads is None:
        return []
    # Else a mistyped pattern would give every team 0.
    anything = dict.fromkeys(("team", "treebank", "language", "seed"), "*")
    pattern = filled_path(glob.escape(system.predictions or ""), anything)
    if not next(glob.iglob(str(Path(pattern).expanduser())), None):  # noqa: PTH207
        raise ElmolexError(
            f"settings.{key}.external.predictions: no file is named like {system.predictions}"
        )
    folders = filter(Path.is_dir, Path(system.uploads).expanduser().iterdir())
    # Unpacking an archive from a Mac leaves `__MACOSX`.
    return sorted(one.name for one in folders if not one.name.startswith((".", "__")))


def shown_name(folder: str) -> str:
    """LaTeX can set neither pictographs nor accents apart from their letters, as a Mac has them."""
    text = unicodedata.normalize("NFC", folder)
    kept = (c if "!" <= c <= "~" or unicodedata.category(c)[0] in "LMNP" else " " for c in text)
    return " ".join("".join(kept).split())


def _name_of(folder: str) -> str:
    """What may not stand in a system's name becomes a hyphen."""
    text = shown_name(folder)
    kept = (c if c in "_.-" or unicodedata.category(c)[0] in "LMN" else " " for c in text)
    return re.sub(r" +", "-", "".join(kept)).strip(".-")[:_LONGEST_NAME] or "team"
