"""From what a user calls a model to its folder: a path, a name or a hub repository."""

import logging
import os
import shlex
from pathlib import Path

from elmolex.cache import cache_folder
from elmolex.errors import ElmolexError
from elmolex.languages.ud_history import listings_by_name
from elmolex.languages.ud_names import code_for, language_of
from elmolex.locations import SHIPPED_MODELS
from elmolex.store import hub
from elmolex.store.folder import MANIFEST, read_manifest

log = logging.getLogger(__name__)


def find_model(name: str | os.PathLike[str]) -> Path:
    """Only a `str` can be a name. No training is ever started."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111, as Path's fails on an unknown user
    if not isinstance(name, str) or (path / MANIFEST).is_file():
        return path
    if name.startswith(hub.PREFIX):
        return hub.download(name)
    missing = f"{name}: not a model folder: "
    missing += f"it has no {MANIFEST}" if path.exists() else "it does not exist"
    if hub.is_repository(name) and not path.exists():
        hint = f"For a repository on the Hugging Face hub, write {hub.PREFIX}{name}"
        raise ElmolexError(f"{missing}. {hint}")
    cached = cached_models()
    # One that the user has trained with `get` comes before the shipped one.
    named = shipped_models() | cached
    code = name if name in named else code_for(name)
    if found := named.get(code or name) or (code and _covering(code, name, named)):
        if path.exists():
            log.warning("%s here is not a model, so %s is used", name, found)
        return found
    if not code:
        listed = f". The cached models are {', '.join(cached)}" if cached else ""
        raise ElmolexError(missing if os.sep in name else missing + listed)
    message = f"{missing}, and no model is cached under that name."
    if related := [other for other in named if language_of(other) == language_of(code)]:
        message += f" Its language has {', '.join(map(repr, related))}."
    raise ElmolexError(f"{message} To train one, run:\n  elmolex get {shlex.quote(name)}")


def _covering(code: str, name: str, named: dict[str, Path]) -> Path | None:
    """For a variety such as `nb`: the model of its language, if that has learnt the variety."""
    listing, model = listings_by_name().get(code), named.get(language_of(code))
    if not (listing and model) or name.lower() in (code, listing.repository.lower()):
        return None
    learnt = {one["name"] for one in read_manifest(model).provenance["treebanks"]}
    return model if learnt & {code, listing.repository} else None


def models_folder() -> Path:
    return cache_folder("models")


def cached_models() -> dict[str, Path]:
    """The finished ones, by name."""
    return _models_in(models_folder())


def shipped_models() -> dict[str, Path]:
    return _models_in(SHIPPED_MODELS)


def _models_in(folder: Path) -> dict[str, Path]:
    return {path.parent.name: path.parent for path in sorted(folder.glob(f"*/{MANIFEST}"))}
