"""The options of `elmolex train`, as the config of a run on one treebank."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import Config, read_yaml
from elmolex.experiments.config.merging import merged
from elmolex.languages.ud_history import read_listings
from elmolex.store.folder import read_manifest
from elmolex.store.network_settings import TransformerSettings
from elmolex.strict import validated
from elmolex.treebanks.catalogue import MIXED

_UNDETERMINED = "und"
"""ISO 639's code for a language that is not known."""


def single_treebank_config(
    files: dict[str, Any],
    system: str | None,
    settings: Mapping[str, Any],
    seed: int,
    cores: int,
    device: str,
    teacher: Path | None = None,
) -> Config:
    """`system` is a preset's name, or a YAML file that names a preset and overrides it."""
    if not (files["train"] or teacher):
        raise ElmolexError("give a treebank with --train, or else --teacher and --raw-text")
    if not files["train"] and any(map(files.get, ("cross_validate", "dev", "learning_curve"))):
        raise ElmolexError("--folds, --dev and --learning-curve need --train")
    overrides: dict[str, Any] = {}
    if system is None:
        start = files["start_from"] and read_manifest(files["start_from"])
        system = "best" if start and start.transformer else "fast"
    elif system.endswith((".yaml", ".yml")):
        overrides, system = read_yaml(Path(system)), "custom"
    overrides = merged(overrides, settings)
    if "transformer" in overrides:
        if files["start_from"]:
            raise ElmolexError("--from keeps the model's transformer, so none can be set")
        # This writes out a folder's path in full, so that the work can resume from any folder.
        named = validated(TransformerSettings, overrides["transformer"], "transformer")
        overrides["transformer"] = named.model_dump(exclude_unset=True)
    name = files["train"][0].name if files["train"] else ""
    if teacher:
        overrides["teacher"], taught = str(teacher.absolute()), read_manifest(teacher)
        if not (files["language"] or _language_in(name)) and taught.treebank != MIXED:
            files = files | {"language": taught.language}
    if "teacher" in overrides and not files["raw_text"]:
        raise ElmolexError("--teacher needs --raw-text: the text that it is to label")
    if files["start_from"]:
        changed = overrides.get("parser")
        if isinstance(changed, dict) and changed.keys() - {"training"}:
            raise ElmolexError("--from keeps the model's network: only parser.training can be set")
        if not files["language"] and not ("-ud-" in name and _language_in(name)):
            files = files | {"language": read_manifest(files["start_from"]).language}
    files = files | {"language": files["language"] or _language_in(name) or _UNDETERMINED}
    stem = re.split(r"-ud-|\.", name)[0]
    code = re.sub(r"[^A-Za-z0-9]+", "_", stem).strip("_")[:40]
    code = code if code not in ("", MIXED) else "treebank"
    absolute = {key: _absolute(value) for key, value in files.items()}
    given = {
        "experiment": "train",
        "treebanks": [code],
        "systems": [system],
        "seed": seed,
        "device": device,
        # One model must not be part old code's and part new.
        "redo_outdated": True,
        # Folds and other stages fill the remaining cores.
        "threads": max(1, cores // 2),
        "data": {code: absolute | {"sources": []}},
        "settings": {system: overrides} if overrides else {},
    }
    return validated(Config, given, "")


def _language_in(name: str) -> str | None:
    """The code that a file's name starts with, if UD has that language or names its files so."""
    start = re.split(r"[_.-]", name)[0]
    named_as_in_ud = re.match(r"[a-z]{2,3}_[a-z0-9]+-ud-", name)
    known = any(one.code.startswith(f"{start}_") for one in read_listings().values())
    return start if known or named_as_in_ud else None


def _absolute(value: object) -> object:
    if isinstance(value, list):
        return list(map(_absolute, value))
    return value.absolute() if isinstance(value, Path) else value
