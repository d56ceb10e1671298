"""What a training has done so far. It is read without torch."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from elmolex.formats.files import written_whole

_FILE = "history.json"


@dataclass(frozen=True)
class Epoch:
    number: int
    loss: float
    dev: dict[str, float]
    learning_rate: float
    seconds: float


@dataclass
class History:
    max_epochs: int
    best_epoch: int = 0
    epochs: list[Epoch] = field(default_factory=list)

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        epochs = [Epoch(**epoch) for epoch in values["epochs"]]
        return cls(values["max_epochs"], values["best_epoch"], epochs)

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        try:
            return cls.from_dict(json.loads((folder / _FILE).read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return None

    def save(self, folder: Path) -> None:
        with written_whole(folder / _FILE) as path:
            path.write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")

    @property
    def best_dev(self) -> dict[str, float]:
        return self.epochs[self.best_epoch - 1].dev if self.best_epoch else {}
