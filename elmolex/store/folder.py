"""The layout of a model folder, and its manifest."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import PositiveInt

from elmolex.errors import ElmolexError
from elmolex.formats.files import sha256
from elmolex.segmentation.settings import CONVENTIONS, EVIDENCE, SPELLING, Refinement
from elmolex.store.network_settings import TransformerSettings
from elmolex.strict import Strict, validated

FORMAT_VERSION = 2
MANIFEST = "model.json"
UDPIPE = "model.udpipe"
LEXICON = "lexicon.json.gz"
VECTORS = "vectors.safetensors"
TAGGER = "tagger"
PARSER = "parser"
SEGMENTER = "segmenter"
DESCRIPTION = "network.json"
WEIGHTS = "weights.safetensors"

Step = Literal[
    "segmenter", "udpipe_tokenizer", "refiner", "split_waw",
    "normaliser", "udpipe_tagger", "tagger", "udpipe_parser", "parser", "lookup",
]  # fmt: skip
"""A part of a model's pipeline; docs/formats.md says what each does."""
_NETWORKS = (SEGMENTER, TAGGER, PARSER)
_FILES_OF_STEP = {
    **dict.fromkeys(("udpipe_tokenizer", "split_waw", "udpipe_tagger", "udpipe_parser"), [UDPIPE]),
    **{name: [f"{name}/{DESCRIPTION}", f"{name}/{WEIGHTS}"] for name in _NETWORKS},
    "lookup": [LEXICON],
    "normaliser": [f"{SEGMENTER}/{name}" for name in (SPELLING, EVIDENCE, CONVENTIONS)],
}
_PARTS = {VECTORS}.union(*_FILES_OF_STEP.values())


class Manifest(Strict):
    format_version: int = FORMAT_VERSION
    system: str
    treebank: str
    language: str
    steps: tuple[Step, ...] = ()
    """In the order in which they run. Version 1 does not state them: see `steps_of`."""
    beam: PositiveInt
    split_waw: bool
    tags_only: bool = False
    xpos_tags: tuple[str, ...] | None = None
    """Those that a model may write, if it has also learnt another treebank's."""
    transformer: TransformerSettings | None = None
    refinement: Refinement = Refinement()
    settings: dict[str, Any]
    """The system's settings, for the record: loading does not read them."""
    provenance: dict[str, Any] = {}
    files: dict[str, str] = {}
    """The SHA-256 of every other file."""

    @property
    def pretrained(self) -> list[str]:
        """The encoders that it reads, or that it has learnt from through a teacher."""
        own = [self.transformer.name] if self.transformer else []
        return list(dict.fromkeys([*own, *self.provenance.get("pretrained", ())]))

    def holds(self, part: str) -> bool:
        return any(name.partition("/")[0] == part for name in self.files)


def pipeline(
    manifest: Manifest, segments: bool, tagger: bool, parser: bool, joint: bool
) -> tuple[Step, ...]:
    """The steps of a model with such networks. A `joint` parser tags too."""
    present: dict[Step, bool] = {
        "segmenter": segments,
        "udpipe_tokenizer": not segments,
        "refiner": bool(manifest.refinement),
        "split_waw": manifest.split_waw,
        "normaliser": segments,
        "udpipe_tagger": not joint,
        "tagger": tagger,
        "udpipe_parser": not (parser or manifest.tags_only),
        "parser": parser,
    }
    return tuple(step for step, is_present in present.items() if is_present)


def steps_of(folder: Path, manifest: Manifest) -> tuple[Step, ...]:
    """Those of a version 1 folder follow from its files, which must have been checked."""
    if manifest.format_version > 1:
        return manifest.steps
    return _implied_steps(manifest, _network_settings(folder, manifest))


def _network_settings(folder: Path, manifest: Manifest) -> dict[str, dict[str, Any]]:
    names = filter(manifest.holds, _NETWORKS)
    return {n: json.loads((folder / n / DESCRIPTION).read_bytes())["settings"] for n in names}


def _implied_steps(manifest: Manifest, networks: dict[str, dict[str, Any]]) -> tuple[Step, ...]:
    # The head of a network that only refines UDPipe's boundaries has no settings.
    segments = SEGMENTER in networks and isinstance(
        networks[SEGMENTER]["heads"]["boundaries"], dict
    )
    joint = PARSER in networks and bool(networks[PARSER]["heads"].get("tags"))
    return pipeline(manifest, segments, TAGGER in networks, PARSER in networks, joint)


def write_manifest(folder: Path, manifest: Manifest) -> None:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    files = {path.relative_to(folder).as_posix(): sha256(path) for path in paths}
    text = manifest.model_copy(update={"files": files}).model_dump_json(indent=2)
    (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        cause = f"it has no {MANIFEST}" if folder.exists() else "it does not exist"
        raise ElmolexError(f"{folder}: not a model folder: {cause}")
    try:
        stored = json.loads(path.read_bytes())
        newer = stored["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError):
        raise ElmolexError(f"{path}: truncated or damaged; copy the model again") from None
    if newer:
        raise ElmolexError(
            f"{folder}: the model has format version {stored['format_version']}, which is newer "
            f"than the {FORMAT_VERSION} that this ELMoLex reads; upgrade ELMoLex"
        )
    return validated(Manifest, stored, path)


def check_files(folder: Path, manifest: Manifest) -> None:
    """UDPipe can crash on a damaged file, so nothing is loaded unchecked."""
    steps = manifest.steps if manifest.format_version > 1 else ("udpipe_tokenizer",)
    users = (*steps, *filter(manifest.holds, _NETWORKS))
    needed = {name for user in users for name in _FILES_OF_STEP.get(user, ())}
    present = {name for name in _PARTS if (folder / name).exists()}
    for name in sorted({*needed, *present, *manifest.files}):
        path = folder / name
        if not path.is_file():
            raise ElmolexError(f"{path}: missing from the model; copy the whole folder")
        if name not in manifest.files:
            raise ElmolexError(f"{folder / MANIFEST}: `files` lacks {name}; copy the model again")
        if sha256(path) != manifest.files[name]:
            raise ElmolexError(f"{path}: truncated or damaged; copy the model again")
    if cause := _contradiction(folder, manifest):
        raise ElmolexError(f"{folder / MANIFEST}: {cause}; copy the model again")


def _contradiction(folder: Path, manifest: Manifest) -> str | None:
    networks = _network_settings(folder, manifest)
    steps, implied = steps_of(folder, manifest), _implied_steps(manifest, networks)
    if steps not in (implied, (*implied, "lookup")):
        listed, wanted = (", ".join(some) or "nothing" for some in (steps, implied))
        return f"`steps` has {listed}, but its files and settings call for {wanted}"
    if (manifest.refinement.words or manifest.refinement.sentences) and SEGMENTER not in networks:
        return "`refinement` needs a segmenter, and `files` has none"
    if not manifest.transformer and any(
        n["features"].get("transformer") for n in networks.values()
    ):
        return "a network reads a transformer, and `transformer` names none"
    if manifest.tags_only != manifest.settings.get("tags_only", manifest.tags_only):
        return "`tags_only` is not as in its settings"
    return None
