"""What a training has done so far. It is read without torch."""

from dataclasses import dataclass, field
from typing import Any, Self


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

    @property
    def best_dev(self) -> dict[str, float]:
        return self.epochs[self.best_epoch - 1].dev if self.best_epoch else {}
