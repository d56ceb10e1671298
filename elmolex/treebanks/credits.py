"""Whose work a model has learnt from, and under which licence."""

import re
from collections.abc import Iterable
from pathlib import Path

from elmolex.store.credits import Credit
from elmolex.treebanks.releases import licence_in, metadata_in, release_named_by


def credits_for(files: Iterable[Path]) -> list[Credit]:
    """A README speaks only for the files beside it that are named as UD names them."""
    credits = []
    for path in files:
        folder, (code, named_as_in_ud, _) = path.absolute().parent, path.name.partition("-ud-")
        if not named_as_in_ud:
            credits.append(Credit(name=path.name))
            continue
        credit = Credit(
            name=folder.name if folder.name.startswith("UD_") else code,
            release=release_named_by(folder) or _release_fetched_to(folder),
            licence=licence_in(folder),
            contributors=metadata_in(folder, "Contributors").rstrip("; "),
        )
        credits.append(credit)
    return list(dict.fromkeys(credits))


def forbids_commerce(licence: str) -> bool:
    return bool(re.search(r"\bNC\b|non-?commercial", licence, re.IGNORECASE))


def licence_in_words(licence: str) -> str:
    if forbids_commerce(licence):
        return f"{licence}, which forbids commercial use"
    return licence or "not stated"


def _release_fetched_to(folder: Path) -> str | None:
    """A run keeps its downloads in `releases/<tag>/<repository>`."""
    place = re.search(r"/releases/(r\d+\.\d+)$", folder.parent.as_posix())
    return place[1] if place else None
