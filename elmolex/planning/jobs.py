"""The jobs of a run, by the path that each one writes."""

import hashlib
import json
from pathlib import Path

from elmolex.cache import cache_folder
from elmolex.file_facts import FileFacts
from elmolex.stages.base import Stage


class Jobs:
    def __init__(self, run: Path) -> None:
        self.run = run
        self.facts = FileFacts(cache_folder("file-facts"))
        self.by_output: dict[Path, Stage] = {}
        """Each comes after those that it needs."""
        self.words: dict[Path, int] = {}
        """In the training set of each checked treebank."""
        self._inputs: dict[Path, list[Path]] = {}

    def add(self, stage: Stage, output: str) -> Path:
        self.by_output[path := self.run / output] = stage
        return path

    def shared(self, stage: Stage, label: str) -> Path:
        """Name a job after its inputs and settings, so that all who need it share one."""
        # Defaults are left out so that a release with a new setting keeps what is trained.
        values = json.dumps(stage.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
        digest = hashlib.sha256(values.encode()).hexdigest()[:8]
        return self.add(stage, f"stages/{stage.rule}/{label[:80]}-{digest}")

    def maker(self, path: Path) -> Path | None:
        """The job that writes a file, or the folder that it lies in."""
        return next((job for job in (path, path.parent) if job in self.by_output), None)

    def inputs(self, job: Path) -> list[Path]:
        if job not in self._inputs:
            paths = self.by_output[job].inputs()
            self._inputs[job] = list(dict.fromkeys(self.maker(path) or path for path in paths))
        return self._inputs[job]

    def leading_to(self, *outputs: Path) -> set[Path]:
        """Those jobs, and all that they need."""
        found: set[Path] = set()
        pending = list(outputs)
        while pending:
            if (path := pending.pop()) in self.by_output and path not in found:
                found.add(path)
                pending += self.inputs(path)
        return found

    def log(self, job: Path) -> Path:
        rule = self.by_output[job].rule
        kind, *parts = job.relative_to(self.run).parts
        name = "/".join(parts[1:] if kind in ("stages", "tira") and parts[1:] else parts or [kind])
        if rule in ("score", "analyse_errors", "tira_score", "summarise", "page"):
            name = name.rpartition(".")[0]
        return self.run / "logs" / rule / f"{name}.log"
