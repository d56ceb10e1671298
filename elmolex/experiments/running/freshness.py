"""Which finished jobs no longer stand for their settings, their data or the code."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache, cached_property
from pathlib import Path

from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.stages.description import Description, Receipt

_NAMES_SHOWN = 5


class Freshness:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._jobs = plan, plan.jobs
        self.describe = cache(self._describe)

    def _describe(self, job: Path) -> Description:
        jobs, stage = self._jobs, self._jobs.by_output[job]
        fields = stage.model_dump(mode="json", exclude_defaults=True)
        # An earlier job's output may be deleted, or misdated, before this one has read it.
        earlier = [self.describe(one).digest for one in jobs.inputs(job) if one in jobs.by_output]
        contents = json.dumps(
            [fields, *map(self._checksum, jobs.outside_files(job)), *earlier], sort_keys=True
        )
        return Description(
            module=type(stage).__module__,
            name=type(stage).__name__,
            fields=fields,
            label=jobs.label(job),
            digest=hashlib.sha256(contents.encode()).hexdigest(),
            output=job,
            log=jobs.log(job),
            receipt=jobs.receipt(job),
        )

    def _checksum(self, path: Path) -> str | None:
        try:
            return self._jobs.facts.sha256(path)
        except OSError:
            # The job that reads it says what is wrong.
            return None

    @cached_property
    def receipts(self) -> dict[Path, Receipt]:
        jobs = self._jobs.by_output if self._jobs.run.exists() else ()
        return {job: one for job in jobs if (one := Receipt.load(self._jobs.receipt(job)))}

    @cached_property
    def unknown(self) -> list[Path]:
        """The outputs that no job is known to have made."""
        jobs = self._jobs.by_output if self._jobs.run.exists() else ()
        # A job's folder is there, empty, from a moment before the job starts.
        made = (job for job in jobs if job not in self.receipts and job.exists())
        return [job for job in made if job.is_file() or any(job.iterdir())]

    @cached_property
    def changed(self) -> set[Path]:
        """Those that did not finish, or whose settings or outside files are not what they were."""
        return {
            job for job, one in self.receipts.items() if one.digest != self.describe(job).digest
        }

    @cached_property
    def from_other_code(self) -> set[Path]:
        return {job for job, one in self.receipts.items() if one.is_from_other_code} - self.changed

    @property
    def redone_for_code(self) -> set[Path]:
        return self.from_other_code if self._plan.config.redo_outdated else set()

    def pending(self, targets: Collection[Path]) -> set[Path]:
        """The jobs that it takes to bring those up to date. A missing one may not be needed."""
        needed, inputs = self._jobs.leading_to(*targets), self._jobs.inputs
        missing = {job for job in needed if not job.exists() or job not in self.receipts}
        found: set[Path] = set()
        more = needed & (self.changed | self.redone_for_code) | missing.intersection(targets)
        while more:
            found |= more
            before = missing.intersection(path for job in more for path in inputs(job))
            more = (before | {job for job in needed if not more.isdisjoint(inputs(job))}) - found
        return found

    def warning(self) -> str | None:
        """Of the results that this run leaves as other code made them."""
        if not self.from_other_code:
            return None
        kept = self.from_other_code - self.pending(self._plan.outputs)
        outdated = (one for one in self._plan.targets if not kept.isdisjoint(one.jobs))
        return outdated_warning((target.system, target.name) for target in outdated)


def outdated_warning(results: Iterable[tuple[str, str]]) -> str | None:
    """Each result is a system and a treebank."""
    by_system: dict[str, dict[str, None]] = defaultdict(dict)
    for system, treebank in results:
        by_system[system.partition("@")[0]][treebank] = None
    if not by_system:
        return None
    listed = "; ".join(f"{system} on {_some(list(names))}" for system, names in by_system.items())
    return (
        f"these results come from other code, before an edit or an upgrade: {listed}. "
        "To make them again, add --config redo_outdated=true"
    )


def _some(names: list[str]) -> str:
    rest = f" and {len(names) - _NAMES_SHOWN} more" if names[_NAMES_SHOWN:] else ""
    return ", ".join(names[:_NAMES_SHOWN]) + rest
