"""The files by which the planner hands a job over, and by which a job says what it has made."""

from importlib import import_module
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from elmolex.experiments.stages.base import Stage
from elmolex.experiments.stages.code import fingerprint
from elmolex.formats.files import written_whole
from elmolex.strict import Strict

UNFINISHED = "unfinished"
"""The digest of a job that has started, and has not succeeded."""


class Description(Strict):
    module: str
    name: str
    """Of the stage's class."""
    fields: dict[str, Any]
    label: str
    """What messages call the job."""
    digest: str
    output: Path
    log: Path
    receipt: Path
    receipt_copy: Path | None = None
    """Among Snakemake's records, to show which output those are about."""

    def make_receipt(self) -> "Receipt":
        return Receipt(digest=self.digest, module=self.module, code=fingerprint(self.module))

    def load_receipt(self) -> "Receipt | None":
        return Receipt.load(self.receipt)

    def stage(self) -> Stage:
        kind: type[Stage] = getattr(import_module(self.module), self.name)
        return kind.model_validate(self.fields)


class Receipt(Strict):
    """What a job's output stands for."""

    digest: str
    """Of the settings, and of the outside files' contents, of the job and of all before it."""
    module: str
    code: str
    """The module's fingerprint at that time."""

    @classmethod
    def load(cls, path: Path) -> Self | None:
        try:
            return cls.model_validate_json(path.read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def save(self, path: Path) -> None:
        with written_whole(path) as partial:
            partial.write_text(self.model_dump_json(), encoding="utf-8")

    @property
    def is_from_other_code(self) -> bool:
        return self.code != fingerprint(self.module)
