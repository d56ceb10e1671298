"""The shared task's TIRA interface: a folder of test sets in, a folder of CoNLL-U files out."""

import logging
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, field_validator

from elmolex.errors import ElmolexError
from elmolex.formats.files import read_json, refuse_overwriting
from elmolex.formats.output import write_documents
from elmolex.formats.sources import Source
from elmolex.pipeline.documents import annotate_documents
from elmolex.pipeline.neural.loading import Compute
from elmolex.pipeline.options import Options
from elmolex.pipeline.pipeline import Pipeline
from elmolex.store.folder import MANIFEST, Manifest, model_files, read_manifest
from elmolex.strict import validated
from elmolex.treebanks.catalogue import MIXED

log = logging.getLogger(__name__)
METADATA = "metadata.json"
_INPUT_KEYS = ("rawfile", "psegmorfile", "goldfile")


class Entry(BaseModel, frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True):
    """One test set. The organisers' files have further keys, which are ignored."""

    lcode: str
    tcode: str = ""
    rawfile: str | None = None
    psegmorfile: str | None = None
    outfile: str
    goldfile: str | None = None

    @field_validator("outfile")
    @classmethod
    def _stays_in_folder(cls, name: str) -> str:
        if Path(name).name != name or name in ("", ".."):
            raise ValueError("must be a file name, without a folder")
        return name

    @property
    def code(self) -> str:
        return self.lcode if self.tcode in ("", "0") else f"{self.lcode}_{self.tcode}"


def write_metadata(folder: Path, entries: list[Entry]) -> None:
    (folder / METADATA).write_bytes(
        TypeAdapter(list[Entry]).dump_json(entries, indent=2, exclude_none=True)
    )


def read_metadata(folder: Path) -> list[object]:
    """The entries, unchecked: a bad one must fail alone."""
    path = folder / METADATA
    if not isinstance(entries := read_json(path), list):
        raise ElmolexError(f"{path}: must hold a list of test sets")
    return entries


class ModelShelf:
    def __init__(self, folders: Iterable[Path]) -> None:
        self._folders = {folder.name: folder for folder in folders}
        self._manifests: dict[Path, Manifest] = {}
        for folder in self._folders.values():
            try:
                self._manifests[folder] = read_manifest(folder)
            except ElmolexError as error:
                log.warning("%s", error)

    @classmethod
    def in_folder(cls, folder: Path) -> "ModelShelf":
        found = sorted(path.parent for path in folder.glob(f"*/{MANIFEST}"))
        if not found:
            raise ElmolexError(
                f"{folder}: holds no model folders; --models takes a folder such as "
                "results/runs/EXPERIMENT/models/SYSTEM"
            )
        return cls(found)

    def choose(self, entry: Entry) -> Path:
        """The test set's own model; else its language's with the most data; else the mixed one."""
        if entry.code in self._folders:
            return self._folders[entry.code]
        ranked = [
            (manifest.treebank == entry.code, manifest.provenance.get("train_sentences", 0), folder)
            for folder, manifest in self._manifests.items()
            if entry.lcode in (manifest.language, folder.name.partition("_")[0])
        ]
        if ranked:
            return max(ranked)[-1]
        if MIXED in self._folders:
            return self._folders[MIXED]
        raise ElmolexError(
            f"no model for {entry.code}, none for the language '{entry.lcode}' and none named "
            f"'{MIXED}'; add {MIXED} to the workflow's treebanks to train that one"
        )


def run_tira(
    source: Path,
    target: Path,
    shelf: ModelShelf,
    presegmented: bool,
    compute: Compute,
    encoding: str = "utf-8",
) -> list[str]:
    """Parse every test set that can be parsed, and return the names of the others."""
    failed: list[str] = []
    entries = read_metadata(source)
    inputs = (e.get(key) for e in entries if isinstance(e, dict) for key in _INPUT_KEYS)
    taken = {(source / str(name)).resolve() for name in (METADATA, *inputs) if name}
    for number, given in enumerate(entries, 1):
        name = f"entry {number} of {source / METADATA}"
        try:
            entry = validated(Entry, given, "")
            name, start = entry.code, "psegmorfile" if presegmented else "rawfile"
            if getattr(entry, start) is None:
                raise ElmolexError(f"its entry has no {start}")
            path, output = source / getattr(entry, start), target / entry.outfile
            if output.resolve() in taken:
                raise ElmolexError(f"its outfile would overwrite {output}")
            taken.add(output.resolve())
            model = shelf.choose(entry)
            document = Source.of_file(path, "conllu" if presegmented else "text", encoding)
            pipeline = Pipeline(model, compute)
            refuse_overwriting(output, model_files(model))
            annotated = annotate_documents(pipeline, [document], Options(), False, compute.workers)
            write_documents(annotated, output, "conllu")
            log.info("%s: parsed with %s", name, model)
        # Whatever goes wrong with one test set, the others still count.
        except Exception as error:
            log.error("%s: %s", name, error)
            failed.append(name)
    return failed
