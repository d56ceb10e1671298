"""Listing and removing the models that `elmolex get` has cached, finished or not."""

import shutil
from contextlib import suppress
from pathlib import Path

from tabulate import tabulate

from elmolex.errors import ElmolexError
from elmolex.languages.ud_names import code_for, language_name
from elmolex.store import work_folder
from elmolex.store.credits import credits_of
from elmolex.store.finding import cached_models, models_folder, shipped_models
from elmolex.store.folder import (
    LEXICON,
    PARSER,
    SEGMENTER,
    TAGGER,
    UDPIPE,
    VECTORS,
    Manifest,
    read_manifest,
)
from elmolex.store.ownership import check_own_model

_NETWORK_FILES = ("*.json", "*.safetensors")


def describe(manifest: Manifest) -> str:
    """Such as `fast on UD_Welsh-CCG 2.15`."""
    return f"{manifest.system} on {', '.join(one.title for one in credits_of(manifest))}"


def listing() -> str:
    """A table, or nothing if no model is cached."""
    rows = []
    for name in _names():
        model, language = models_folder() / name, language_name(name) or ""
        if model.exists() or model.is_symlink():
            rows.append([name, language, _size(model), *_contents(model)])
        if work_folder.is_own(work := work_folder.beside(model)):
            state = "in training" if work_folder.holder(work) else "unfinished; `get` resumes it"
            rows.append([name, language, _size(work), state, ""])
    headers = ["name", "language", "size", "model", "licence"]
    return tabulate(rows, headers, disable_numparse=True) if rows else ""


def hidden_models() -> dict[str, str]:
    """The shipped models whose names the cache has taken, and what to say of each."""
    return {
        name: f"`{name}` now means the cached model, not the one that ships with ELMoLex. "
        f"To get that back, run: elmolex models --remove {name}"
        for name in shipped_models()
        if name in cached_models()
    }


def remove(names: list[str]) -> list[Path]:
    """Remove all of them with their unfinished work, or none. Returns what has gone."""
    cached = _names()
    models = dict.fromkeys(_removable(name, cached) for name in names)
    removed = []
    for model in models:
        if work_folder.is_own(work := work_folder.beside(model)):
            work_folder.clear(work)
            removed += [] if work.exists() else [work]
        if model.is_symlink():
            model.unlink()
        elif model.exists():
            shutil.rmtree(model)
        else:
            continue
        removed.append(model)
    return removed


def _removable(name: str, cached: list[str]) -> Path:
    code = name if name in cached else code_for(name)
    if not code or code not in cached:
        listed = f"the cached ones are {', '.join(cached)}" if cached else "there are none"
        raise ElmolexError(f"{name}: not a cached model; {listed}")
    model = models_folder() / code
    if work_folder.is_own(work := work_folder.beside(model)) and (pid := work_folder.holder(work)):
        raise ElmolexError(f"{name} is being trained by {pid}; stop that first")
    if not model.is_symlink():
        check_own_model(model, _own_files(model))
    return model


def _own_files(model: Path) -> list[str]:
    """A damaged model must be removable too, and then the files' names have to do."""
    with suppress(ElmolexError):
        return list(read_manifest(model).files)
    patterns = (f"{part}/{file}" for part in (SEGMENTER, TAGGER, PARSER) for file in _NETWORK_FILES)
    networks = (path.relative_to(model).as_posix() for one in patterns for path in model.glob(one))
    return [UDPIPE, LEXICON, VECTORS, *networks]


def _names() -> list[str]:
    paths = list(models_folder().glob("[!.]*"))
    works = set(filter(work_folder.is_own, paths))
    # What a user has left in a cleared work folder is no model.
    others = (path for path in paths if path.suffix != work_folder.SUFFIX)
    models = (path.name for path in others if path.is_dir() or path.is_symlink())
    return sorted({*models, *(path.name.removesuffix(work_folder.SUFFIX) for path in works)})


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
