"""What making a prediction took. It is stored beside the prediction."""

from pathlib import Path
from typing import Self

from elmolex.experiments.stages.base import Stage
from elmolex.experiments.stages.code import joined_code
from elmolex.formats.files import written_whole
from elmolex.strict import Strict


class Timing(Strict):
    cpu_seconds: float = 0
    """Of the whole process, with its start-up: all that can be known of an external system."""
    words: int = 0
    comparable: bool = False
    """Whether it gives the system's speed on a CPU, from the input that it is scored on."""
    precision: str | None = None
    processor: str | None = None
    """For an external system, which may have no training job to name it."""
    failure: str | None = None
    """Why an upload's prediction is empty."""
    modules: dict[str, str] = {}

    @classmethod
    def of(cls, prediction: Path) -> Self:
        return cls.model_validate_json(prediction.with_suffix(".json").read_bytes())

    def save(self, prediction: Path, stage: Stage) -> None:
        made = self.model_copy(update={"modules": joined_code([self.modules, stage.code()])})
        with written_whole(prediction.with_suffix(".json")) as partial:
            partial.write_text(made.model_dump_json(), encoding="utf-8")

    @property
    def words_per_cpu_second(self) -> int | None:
        return round(self.words / max(self.cpu_seconds, 1e-6)) if self.comparable else None
