"""The treebanks that a model names as its sources."""

from elmolex.store.folder import Manifest
from elmolex.strict import Strict


class Credit(Strict):
    name: str
    """A treebank's folder, or the name of a user's own file."""
    release: str | None = None
    licence: str = ""
    contributors: str = ""

    @property
    def title(self) -> str:
        return f"{self.name} {self.release.removeprefix('r')}" if self.release else self.name


def credits_of(manifest: Manifest) -> list[Credit]:
    return list(map(Credit.model_validate, manifest.provenance["treebanks"]))
