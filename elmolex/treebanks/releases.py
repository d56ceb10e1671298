"""The treebanks in a folder, and the Universal Dependencies release that they are from."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from elmolex.errors import ElmolexError
from elmolex.file_facts import FileFacts
from elmolex.treebanks.catalogue import CATALOGUE_RELEASE, read_checksums

# A file that is too large for GitHub comes in parts, such as de_hdt-ud-train-a-1.conllu.
_FILE = re.compile(
    r"(?P<code>[^.].*)-ud-(?P<split>train|dev|test)(?P<part>-[\w-]+)?\.conllu(\.gz|\.bz2|\.xz)?"
)
REPOSITORY = re.compile(r"UD_\w+-\w+")
_RELEASE_FOLDER = re.compile(r"ud-treebanks-v(\d+\.\d+)")


class Released(NamedTuple):
    splits: Mapping[str, tuple[Path, ...]]
    """The files of `train`, `dev` and `test`. Only the first two can have several."""
    folder: str = ""
    """Such as UD_Irish-IDT."""
    licence: str = ""
    train_sentences: int | None = None
    """Only where the files are still to come."""


def treebanks_in(root: Path | None) -> dict[str, Released]:
    """By code. `root` is a release, or one treebank's folder."""
    by_folder: dict[tuple[Path, str, str], dict[str, Path]] = defaultdict(dict)
    for path in matches(root, "*/*-ud-*.conllu*", "*-ud-*.conllu*"):
        if name := _FILE.fullmatch(path.name):
            by_folder[path.parent, name["code"], name["split"]].setdefault(name["part"] or "", path)
    found: dict[str, Released] = {}
    # The folders in a treebank's own, such as not-to-release, hold drafts.
    own = {code for folder, code, _ in by_folder if folder == root}
    for (folder, code, split), parts in by_folder.items():
        if ("" not in parts and split == "test") or (code in own and folder != root):
            continue
        # Parts that lie beside the whole file have been joined already.
        files = (parts[""],) if "" in parts else tuple(parts.values())
        known = found.get(code) or Released({}, folder.name, licence_in(folder))
        if other := known.splits.get(split):
            raise ElmolexError(f"{other[0].parent} and {folder} both hold {code}; move one away")
        found[code] = known._replace(splits={**known.splits, split: files})
    return found


def release_named_by(root: Path) -> str | None:
    """The tag, if `root` or the folder around it has the name that UD's archive gives it."""
    folders = (root.absolute(), root.resolve(), root.resolve().parent)
    names = (_RELEASE_FOLDER.fullmatch(folder.name) for folder in folders)
    return next((f"r{name[1]}" for name in names if name), None)


def release_of(files: Sequence[Path], claimed: str | None, facts: FileFacts) -> str | None:
    """The release that the files are from: the claimed one, unless their checksums say otherwise.

    A README is no evidence, as many list no change for years.
    """
    if claimed not in (None, CATALOGUE_RELEASE):
        return claimed
    known = read_checksums()
    checkable = [path for path in files if path.name in known]
    try:
        if any(facts.sha256(path) != known[path.name] for path in checkable):
            return None
    except OSError:
        return None
    return CATALOGUE_RELEASE if files and len(checkable) == len(files) else claimed


def licence_in(folder: Path) -> str:
    return metadata_in(folder, "License")


def metadata_in(folder: Path, key: str) -> str:
    """A value from the metadata that ends each treebank's README."""
    for readme in filter(Path.is_file, matches(folder, "README.md", "README.txt")):
        if line := re.search(rf"^{key}:(.*)", readme.read_text("utf-8", "replace"), re.MULTILINE):
            return line[1].strip()
    return ""


def matches(folder: Path | None, *patterns: str) -> list[Path]:
    return [path for pattern in patterns for path in sorted(folder.glob(pattern))] if folder else []
