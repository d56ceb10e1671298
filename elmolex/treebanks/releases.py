"""The treebanks of a Universal Dependencies release."""

import re
from pathlib import Path
from typing import NamedTuple

SPLITS = ("train", "dev", "test")


class Released(NamedTuple):
    splits: dict[str, Path]
    folder: str = ""
    """Such as UD_Irish-IDT."""
    licence: str = ""
    train_sentences: int | None = None
    """Only where the files are still to come."""


def treebanks_in(root: Path | None) -> dict[str, Released]:
    """By code. `root` is a release, or one treebank's folder."""
    found: dict[str, Released] = {}
    for split in SPLITS:
        suffix = f"-ud-{split}.conllu"
        for path in matches(root, f"*/*{suffix}", f"*{suffix}"):
            if (code := path.name.removesuffix(suffix)) not in found:
                found[code] = Released({}, path.parent.name, licence_in(path.parent))
            found[code].splits[split] = path
    return found


def licence_in(folder: Path) -> str:
    """From the metadata that ends each treebank's README."""
    for readme in filter(Path.is_file, matches(folder, "README.md", "README.txt")):
        if line := re.search(r"^License:(.*)", readme.read_text("utf-8", "replace"), re.MULTILINE):
            return line[1].strip()
    return ""


def matches(folder: Path | None, *patterns: str) -> list[Path]:
    return [path for pattern in patterns for path in sorted(folder.glob(pattern))] if folder else []
