"""The jobs of a run, by the path that each one writes."""

import hashlib
import json
import re
from pathlib import Path

from elmolex.cache import cache_folder
from elmolex.experiments.stages.base import Stage
from elmolex.file_facts import FileFacts

_DIGEST = re.compile(r"-[0-9a-f]{8}$")
_LONGEST_LABEL = 55
"""Characters, of up to 4 bytes each: a file's name has at most 255."""


class Jobs:
    def __init__(self, run: Path) -> None:
        self.run = run
        self.facts = FileFacts(cache_folder("file-facts"))
        self.by_output: dict[Path, Stage] = {}
        """Each comes after those that it needs."""
        self.words: dict[Path, int] = {}
        """In the training set of each checked treebank."""
        self._companions: dict[Path, Path] = {}
        self._inputs: dict[Path, list[Path]] = {}

    def add(self, stage: Stage, output: str) -> Path:
        earlier = self.by_output.setdefault(path := self.run / output, stage)
        assert earlier == stage, f"two different jobs would write {path}"
        self._companions |= {path.with_suffix(suffix): path for suffix in stage.suffixes[1:]}
        return path

    def named(self, stage: Stage, name: str) -> Path:
        """For a job that is the same whoever needs it."""
        return self.add(stage, f"stages/{stage.rule}/{name}")

    def shared(self, stage: Stage, label: str) -> Path:
        """Name a job after its inputs and settings, so that all who need it share one."""
        # Defaults are left out so that a release with a new setting keeps what is trained.
        values = json.dumps(stage.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
        digest = hashlib.sha256(values.encode()).hexdigest()[:8]
        return self.named(stage, f"{label[:_LONGEST_LABEL]}-{digest}")

    def maker(self, path: Path) -> Path | None:
        """The job that writes a file, or the folder that it lies in."""
        if path in self.by_output:
            return path
        return path.parent if path.parent in self.by_output else self._companions.get(path)

    def inputs(self, job: Path) -> list[Path]:
        if job not in self._inputs:
            paths = self.by_output[job].inputs()
            self._inputs[job] = list(dict.fromkeys(self.maker(path) or path for path in paths))
        return self._inputs[job]

    def outside_files(self, job: Path) -> list[Path]:
        """Those that it reads and no job makes."""
        unmade = (path for path in self.inputs(job) if path not in self.by_output)
        return [*unmade, *self.by_output[job].named_files()]

    def leading_to(self, *outputs: Path) -> set[Path]:
        """Those jobs, and all that they need."""
        found: set[Path] = set()
        pending = list(outputs)
        while pending:
            if (path := pending.pop()) in self.by_output and path not in found:
                found.add(path)
                pending += self.inputs(path)
        return found

    def name(self, job: Path) -> str:
        """What tells it from the other jobs of its rule, such as `fast/hu_szeged/test`."""
        kind, *parts = job.relative_to(self.run).parts
        name = "/".join(parts[1:] if kind in ("stages", "tira") and parts[1:] else parts or [kind])
        return name.removesuffix("".join(self.by_output[job].suffixes[:1]))

    def label(self, job: Path) -> str:
        """For people, such as `tagger fold hu_szeged-fold2`."""
        rule, name = self.by_output[job].rule, _DIGEST.sub("", self.name(job))
        return f"{rule.replace('_', ' ')} {name}" if job.parent != self.run else rule

    def log(self, job: Path) -> Path:
        return self.run / "logs" / self.by_output[job].rule / f"{self.name(job)}.log"

    def receipt(self, job: Path) -> Path:
        return self.run / "jobs" / self.by_output[job].rule / f"{self.name(job)}.json"
