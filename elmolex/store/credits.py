"""The sources that a model names."""

from elmolex.store.folder import Manifest
from elmolex.strict import Strict


class Credit(Strict):
    name: str
    """A treebank's folder, a user's own file, or what a config calls another source."""
    release: str | None = None
    licence: str = ""
    contributors: str = ""

    @property
    def title(self) -> str:
        return f"{self.name} {self.release.removeprefix('r')}" if self.release else self.name


def credits_of(manifest: Manifest) -> list[Credit]:
    return list(map(Credit.model_validate, manifest.provenance["treebanks"]))
