"""Whether a model folder holds only what ELMoLex wrote, and so may be replaced or removed.

The manifest does not list the card, so its owner may edit it. Its last line is the checksum of the
rest, by which an edited card is known and spared.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.formats.files import written_whole
from elmolex.store.folder import CARD, MANIFEST, read_manifest


def store_card(model: Path, text: str) -> None:
    with written_whole(model / CARD) as partial:
        partial.write_text(text + _seal(text), encoding="utf-8")


def has_unedited_card(model: Path) -> bool:
    if not (model / CARD).is_file():
        return False
    lines = (model / CARD).read_text("utf-8", "replace").splitlines(keepends=True)
    return lines[-1:] == [_seal("".join(lines[:-1]))]


def _seal(text: str) -> str:
    checksum = hashlib.sha256(text.encode()).hexdigest()[:16]
    return f"<!-- ELMoLex wrote this card, and never replaces one that is edited: {checksum} -->\n"


def check_own_model(folder: Path, files: Iterable[str] | None = None) -> None:
    """Raise if anything of the user's would go with the folder, which need not exist.

    `files` are the model's own, by default those that its manifest lists.
    """
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not (folder / MANIFEST).is_file():
        raise ElmolexError(f"{folder} exists and is not a model; move it away")
    own = {MANIFEST, CARD, ".snakemake_timestamp"}
    own.update(read_manifest(folder).files if files is None else files)
    if (folder / CARD).exists() and not has_unedited_card(folder):
        raise ElmolexError(f"{folder / CARD} has text of yours, which would be lost; move it away")
    for path in sorted(folder.rglob("*")):
        holds_something = path.is_symlink() or not path.is_dir()
        if holds_something and path.relative_to(folder).as_posix() not in own:
            raise ElmolexError(f"{path} is not part of the model and would be lost; move it away")
