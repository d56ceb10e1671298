"""Which finished jobs no longer stand for their settings, their data or the code.

Snakemake goes by dates, which `mv`, `cp -p` and archives carry over from older files.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from elmolex.experiments.planning.plan import Plan, Target
from elmolex.experiments.stages.description import Description, Receipt

REDO_OPTION = "--config redo_outdated=true"
_NAMES_SHOWN = 5


class Freshness:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._jobs = plan, plan.jobs

    def describe(self, job: Path) -> Description:
        jobs, stage = self._jobs, self._jobs.by_output[job]
        fields = stage.model_dump(mode="json", exclude_defaults=True)
        contents = list(map(self._checksum, jobs.outside_files(job)))
        return Description(
            module=type(stage).__module__,
            name=type(stage).__name__,
            fields=fields,
            label=jobs.label(job),
            digest=hashlib.sha256(
                json.dumps([fields, contents], sort_keys=True).encode()
            ).hexdigest(),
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
    def _receipts(self) -> dict[Path, Receipt | None]:
        begun = self._jobs.run.exists()
        return {job: Receipt.load(self._jobs.receipt(job)) for job in self._jobs.by_output if begun}

    @cached_property
    def changed(self) -> set[Path]:
        """Those whose settings or outside files are not what they were, or are not on record."""
        return {
            job
            for job, receipt in self._receipts.items()
            if (receipt.digest != self.describe(job).digest if receipt else job.exists())
        }

    @cached_property
    def from_other_code(self) -> set[Path]:
        receipts = self._receipts.items()
        return {job for job, one in receipts if one and one.is_from_other_code} - self.changed

    @property
    def to_redo(self) -> set[Path]:
        return self.changed | (self.from_other_code if self._plan.config.redo_outdated else set())

    def outdated(self, pending: Iterable[Path] = ()) -> list[Target]:
        """The results that this run leaves as other code made them."""
        if not (others := self.from_other_code - self.to_redo):
            return []
        redone = {*self.changed, *pending}
        for job in self._jobs.by_output:
            if not redone.isdisjoint(self._jobs.inputs(job)):
                redone.add(job)
        kept = others - redone
        return [one for one in self._plan.targets if not kept.isdisjoint(one.jobs)]

    def warning(self) -> str | None:
        return outdated_warning([(target.system, target.name) for target in self.outdated()])


def outdated_warning(results: Sequence[tuple[str, str]]) -> str | None:
    return (
        f"{outdated_results(results)}. To make them again, add {REDO_OPTION}" if results else None
    )


def outdated_results(results: Iterable[tuple[str, str]]) -> str:
    """Each result is a system and a treebank."""
    by_system: dict[str, dict[str, None]] = defaultdict(dict)
    for system, treebank in results:
        by_system[system.partition("@")[0]][treebank] = None
    listed = "; ".join(f"{system} on {_some(list(names))}" for system, names in by_system.items())
    return f"these results come from other code, before an edit or an upgrade: {listed}"


def _some(names: list[str]) -> str:
    rest = f" and {len(names) - _NAMES_SHOWN} more" if names[_NAMES_SHOWN:] else ""
    return ", ".join(names[:_NAMES_SHOWN]) + rest
