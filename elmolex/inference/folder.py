"""The layout of a model folder, and its manifest."""

import json
from pathlib import Path
from typing import Any

from pydantic import PositiveInt

from elmolex.corpus.files import sha256
from elmolex.errors import ElmolexError
from elmolex.network.settings import TransformerSettings
from elmolex.segmentation.settings import Refinement
from elmolex.strict import Strict, validated

FORMAT_VERSION = 1
MANIFEST = "model.json"
UDPIPE = "model.udpipe"
LEXICON = "lexicon.json.gz"
VECTORS = "vectors.safetensors"
TAGGER = "tagger"
PARSER = "parser"
SEGMENTER = "segmenter"


class Manifest(Strict):
    format_version: int = FORMAT_VERSION
    system: str
    treebank: str
    language: str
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

    def holds(self, part: str) -> bool:
        return any(name.partition("/")[0] == part for name in self.files)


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
    for name in sorted({UDPIPE, *manifest.files}):
        path = folder / name
        if not path.is_file():
            raise ElmolexError(f"{path}: missing from the model; copy the whole folder")
        if sha256(path) != manifest.files.get(name):
            raise ElmolexError(f"{path}: truncated or damaged; copy the model again")
