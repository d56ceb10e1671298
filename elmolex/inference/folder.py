"""The layout of a model folder, and its manifest."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import PositiveInt

from elmolex.corpus.files import sha256
from elmolex.errors import ElmolexError
from elmolex.network.settings import TransformerSettings
from elmolex.segmentation.settings import SPELLING, Refinement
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

Step = Literal[
    "segmenter", "udpipe_tokenizer", "refiner", "split_waw",
    "normaliser", "udpipe_tagger", "tagger", "udpipe_parser", "parser", "lookup",
]  # fmt: skip
"""A part of a model's pipeline; docs/formats.md says what each does."""
_FILE_OF_STEP = {
    **dict.fromkeys(("udpipe_tokenizer", "split_waw", "udpipe_tagger", "udpipe_parser"), UDPIPE),
    **{name: f"{name}/{DESCRIPTION}" for name in (SEGMENTER, TAGGER, PARSER)},
    "lookup": LEXICON,
    "normaliser": f"{SEGMENTER}/{SPELLING}",
}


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
        pinned = self.transformer
        own = [pinned.folder.name if pinned.folder else pinned.model] if pinned else []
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
    parser = manifest.holds(PARSER)
    network = json.loads((folder / PARSER / DESCRIPTION).read_bytes()) if parser else None
    joint = bool(network and network["settings"]["heads"].get("tags"))
    return pipeline(manifest, False, manifest.holds(TAGGER), parser, joint)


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
    if not {"segmenter", "udpipe_tokenizer"} & set(steps):
        raise ElmolexError(f"{folder / MANIFEST}: no step segments the text; copy the model again")
    needed = (_FILE_OF_STEP[step] for step in steps if step in _FILE_OF_STEP)
    for name in sorted({*needed, *manifest.files}):
        path = folder / name
        if not path.is_file():
            raise ElmolexError(f"{path}: missing from the model; copy the whole folder")
        if sha256(path) != manifest.files.get(name):
            raise ElmolexError(f"{path}: truncated or damaged; copy the model again")
