"""Listing and removing the models that `elmolex get` has cached, finished or not."""

import shutil
from contextlib import suppress
from pathlib import Path

from tabulate import tabulate

from elmolex.corpus.ud_names import code_for, language_name
from elmolex.errors import ElmolexError
from elmolex.inference.finding import models_folder
from elmolex.inference.folder import Manifest, read_manifest
from elmolex.processes import lock_holder
from elmolex.treebanks.credits import credits_of

_WORK, _LOCK = ".work", "lock"


def work_folder(model: Path) -> Path:
    return model.with_name(model.name + _WORK)


def describe(manifest: Manifest) -> str:
    """Such as `fast on UD_Welsh-CCG 2.15`."""
    return f"{manifest.system} on {', '.join(one.title for one in credits_of(manifest))}"


def listing() -> str:
    """A table, or nothing if no model is cached."""
    rows = []
    for name in _names():
        model, language = models_folder() / name, language_name(name) or ""
        if model.exists():
            rows.append([name, language, _size(model), *_contents(model)])
        if (work := work_folder(model)).exists():
            state = "in training" if lock_holder(work / _LOCK) else "unfinished; `get` resumes it"
            rows.append([name, language, _size(work), state, ""])
    headers = ["name", "language", "size", "model", "licence"]
    return tabulate(rows, headers, disable_numparse=True) if rows else ""


def remove(names: list[str]) -> list[Path]:
    """Remove all of them with their unfinished work, or none. Returns the folders."""
    folders, cached = list[Path](), _names()
    for name in names:
        code = name if name in cached else code_for(name)
        if not code or code not in cached:
            listed = f"the cached ones are {', '.join(cached)}" if cached else "there are none"
            raise ElmolexError(f"{name}: not a cached model; {listed}")
        model = models_folder() / code
        if holder := lock_holder(work_folder(model) / _LOCK):
            raise ElmolexError(f"{name} is being trained by {holder}; stop that first")
        folders += [one for one in (model, work_folder(model)) if one.exists()]
    for folder in (folders := list(dict.fromkeys(folders))):
        if folder.is_symlink():
            folder.unlink()
        else:
            shutil.rmtree(folder)
    return folders


def _names() -> list[str]:
    folders = (path for path in models_folder().glob("[!.]*") if path.is_dir())
    return sorted({path.name.removesuffix(_WORK) for path in folders})


def _contents(model: Path) -> tuple[str, str]:
    try:
        manifest = read_manifest(model)
    except ElmolexError:
        return "unreadable", ""
    licences = dict.fromkeys(one.licence or "unknown" for one in credits_of(manifest))
    return describe(manifest), ", ".join(licences)


def _size(folder: Path) -> str:
    size = 0
    for path in folder.rglob("*"):
        # A training that is under way removes files.
        with suppress(FileNotFoundError):
            size += path.lstat().st_size
    return f"{size / 1e6:.1f} MB"
