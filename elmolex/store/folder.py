"""A model folder: its files, its manifest, and what each of its steps reads, needs and gives."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import PositiveInt

from elmolex.errors import ElmolexError
from elmolex.formats.files import sha256
from elmolex.segmentation.settings import CONVENTIONS, EVIDENCE, SPELLING, Refinement
from elmolex.store.network_settings import TransformerSettings
from elmolex.store.upgrades import MALFORMED, MODEL_FORMAT, refuse_newer, upgraded_manifest
from elmolex.strict import Strict, validated

MANIFEST = "model.json"
CARD = "README.md"
UDPIPE = "model.udpipe"
LEXICON = "lexicon.json.gz"
VECTORS = "vectors.safetensors"
TAGGER = "tagger"
PARSER = "parser"
SEGMENTER = "segmenter"
DESCRIPTION = "network.json"
WEIGHTS = "weights.safetensors"
GRAPHS = "graphs"

Layer = Literal["words", "tags", "trees"]
"""Words come with their sentences, and tags with lemmas."""
StepName = Literal[
    "segmenter", "udpipe_tokenizer", "refiner", "split_waw", "normaliser",
    "udpipe_tagger", "tagger", "udpipe_parser", "parser", "joint_parser", "lookup",
]  # fmt: skip


class Declaration(NamedTuple):
    needs: tuple[Layer, ...]
    gives: tuple[Layer, ...]
    """It corrects those that it also needs."""
    files: tuple[str, ...]
    """Its own. A folder that has them calls for this step, or for another that owns them."""
    shares: tuple[str, ...] = ()
    """The other files that it reads."""


def network_files(name: str) -> tuple[str, ...]:
    return f"{name}/{DESCRIPTION}", f"{name}/{WEIGHTS}"


_SPELLING = (f"{SEGMENTER}/{SPELLING}",)
_COUNTS = f"{SEGMENTER}/{EVIDENCE}", f"{SEGMENTER}/{CONVENTIONS}"
STEPS: dict[StepName, Declaration] = {
    "segmenter": Declaration((), ("words",), _COUNTS, network_files(SEGMENTER) + _SPELLING),
    "udpipe_tokenizer": Declaration((), ("words",), (), (UDPIPE,)),
    "refiner": Declaration(("words",), ("words",), (), (UDPIPE,)),
    "split_waw": Declaration(("words",), ("words",), (), (UDPIPE,)),
    "normaliser": Declaration(("words",), (), _SPELLING),
    "udpipe_tagger": Declaration(("words",), ("tags",), (), (UDPIPE,)),
    "tagger": Declaration(("tags",), ("tags",), network_files(TAGGER)),
    "udpipe_parser": Declaration(("tags",), ("trees",), (), (UDPIPE,)),
    "parser": Declaration(("tags",), ("trees",), network_files(PARSER)),
    "joint_parser": Declaration(("words",), ("tags", "trees"), network_files(PARSER)),
    "lookup": Declaration(("tags",), ("tags",), (), (LEXICON,)),
}
"""In the order in which they run. docs/formats.md says what each does."""
_PARTS = {VECTORS}.union(*(step.files + step.shares for step in STEPS.values()))


class Manifest(Strict):
    format_version: int = MODEL_FORMAT
    system: str
    treebank: str
    language: str
    steps: tuple[StepName, ...] = ()
    """In the order in which they run."""
    beam: PositiveInt
    tags_only: bool = False
    xpos_tags: tuple[str, ...] | None = None
    """Those that a model may write, if it has also learnt another treebank's."""
    transformer: TransformerSettings | None = None
    refinement: Refinement = Refinement()
    settings: dict[str, Any]
    """The system's settings, for the record: parsing does not read them."""
    provenance: dict[str, Any] = {}
    files: dict[str, str] = {}
    """The SHA-256 of every other file."""

    @property
    def layers(self) -> tuple[Layer, ...]:
        """Those that its steps must give."""
        return ("words", "tags") if self.tags_only else ("words", "tags", "trees")

    @property
    def is_joint(self) -> bool:
        """Whether one network tags and parses."""
        return any({"tags", "trees"} <= set(STEPS[name].gives) for name in self.steps)

    @property
    def has_neural_parser(self) -> bool:
        return any(STEPS[name].files == network_files(PARSER) for name in self.steps)

    @property
    def pretrained(self) -> list[str]:
        """The encoders that it reads, or that it has learnt from through a teacher."""
        own = [self.transformer.name] if self.transformer else []
        return list(dict.fromkeys([*own, *self.provenance.get("pretrained", ())]))

    def graphs_of(self, network: str) -> list[str]:
        """Its files, if that network can run without torch."""
        return [name for name in self.files if name.startswith(f"{network}/{GRAPHS}/")]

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
        refuse_newer(stored := json.loads(path.read_bytes()), MODEL_FORMAT, folder, "the model ")
        upgraded = upgraded_manifest(stored)
    except MALFORMED:
        raise ElmolexError(f"{path}: truncated or damaged; copy the model again") from None
    return validated(Manifest, upgraded, path)


def model_files(folder: Path) -> list[Path]:
    """They are inputs too, which no output may replace."""
    return [folder / name for name in (MANIFEST, CARD, *read_manifest(folder).files)]


def in_order(names: Collection[str]) -> tuple[StepName, ...]:
    return tuple(name for name in STEPS if name in names)


def check_files(folder: Path, manifest: Manifest) -> None:
    """UDPipe can crash on a damaged file, so nothing is loaded unchecked."""
    needed = {file for name in manifest.steps for file in STEPS[name].files + STEPS[name].shares}
    if manifest.refinement.words or manifest.refinement.sentences:
        needed.update(network_files(SEGMENTER))
    present = {name for name in _PARTS if (folder / name).exists()}
    for name in sorted({*needed, *present, *manifest.files}):
        path = folder / name
        if not path.is_file():
            raise ElmolexError(f"{path}: missing from the model; copy the whole folder")
        if name not in manifest.files:
            raise ElmolexError(f"{folder / MANIFEST}: `files` lacks {name}; copy the model again")
        if sha256(path) != manifest.files[name]:
            raise ElmolexError(f"{path}: truncated or damaged; copy the model again")
    if fault := _fault_of_steps(manifest):
        cause = f"`steps` has {', '.join(manifest.steps) or 'nothing'}, but {fault}"
        raise ElmolexError(f"{folder / MANIFEST}: {cause}; copy the model again")


def _fault_of_steps(manifest: Manifest) -> str | None:
    if (steps := manifest.steps) != in_order(steps):
        return f"they must run as {', '.join(in_order(steps))}"
    giver: dict[Layer, StepName] = {}
    for name in steps:
        needs, gives, *_ = STEPS[name]
        if lacking := [layer for layer in needs if layer not in giver]:
            return f"{name} needs {lacking[0]}, which no step before it gives"
        if twice := [layer for layer in gives if layer in giver and layer not in needs]:
            return f"both {giver[twice[0]]} and {name} give {twice[0]}"
        giver |= dict.fromkeys(gives, name)
    if lacking := [layer for layer in manifest.layers if layer not in giver]:
        return f"no step gives {lacking[0]}"
    if further := [layer for layer in giver if layer not in manifest.layers]:
        return f"{giver[further[0]]} gives {further[0]}, which the model should not"
    unowned = set(manifest.files).difference(*(STEPS[name].files for name in steps))
    if absent := [name for name, step in STEPS.items() if unowned.intersection(step.files)]:
        return f"its files call for {absent[0]} too"
    if bool(manifest.refinement) != ("refiner" in steps):
        return "a refiner and `refinement` go together"
    return None
