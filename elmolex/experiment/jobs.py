"""The jobs of a run, by the path that each one writes."""

import hashlib
import json
from pathlib import Path

from elmolex.experiment.stages.base import Stage, TrainingStage


class Jobs:
    def __init__(self, run: Path) -> None:
        self.run = run
        self.by_output: dict[Path, Stage] = {}

    def add(self, stage: Stage, output: str) -> Path:
        self.by_output[self.run / output] = stage
        return self.run / output

    def shared(self, stage: TrainingStage, label: str) -> Path:
        """Name a job after its inputs and settings, so that all who need it share one."""
        # Defaults are left out so that a release with a new setting keeps what is trained.
        values = json.dumps(stage.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
        digest = hashlib.sha256(values.encode()).hexdigest()[:8]
        return self.add(stage, f"stages/{stage.rule}/{label[:80]}-{digest}")

    def leading_to(self, stage: Stage) -> list[Path]:
        found: dict[Path, None] = {}
        pending = stage.inputs()
        while pending:
            if (path := pending.pop()) in self.by_output and path not in found:
                found[path] = None
                pending += self.by_output[path].inputs()
        return sorted(found)
