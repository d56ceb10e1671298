"""Whether a model folder holds only what ELMoLex wrote, and so may be replaced or removed."""

from collections.abc import Iterable
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.experiments.stages.model_card import CARD, has_unedited_card
from elmolex.store.folder import MANIFEST, read_manifest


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
