"""What a run has set out to do. It lies in the run's folder, for any process to read."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import ValidationError

from elmolex.errors import ElmolexError
from elmolex.formats.files import written_whole
from elmolex.strict import Strict

if TYPE_CHECKING:
    from elmolex.experiments.planning.plan import Plan

AGENDA, LOCK = "agenda.json", "lock"
_MOST_SYSTEMS_NAMED = 3


class Job(Strict):
    """Its paths start from the run's folder."""

    rule: str
    output: Path
    log: Path
    receipt: Path
    pending: bool
    """Whether it has to be made."""
    label: str
    systems: tuple[str, ...]
    """Those that share a training job, whose name does not tell."""
    trains: bool
    seconds: float
    """The CPU time that it is expected to take."""

    def with_systems(self, label: str) -> str:
        many = len(self.systems) > _MOST_SYSTEMS_NAMED
        names = f"{len(self.systems)} systems" if many else ", ".join(self.systems)
        return f"{names}: {label}" if names else label


class Goal(Strict):
    """One system on one treebank."""

    treebank: str
    system: str
    licence: str
    tested: bool
    score: Path | None
    jobs: tuple[int, ...]
    """Places in the agenda's jobs, each after those that it needs."""


class Agenda(Strict):
    jobs: tuple[Job, ...]
    goals: tuple[Goal, ...]
    absent: tuple[str, ...]
    """The test sets of the named groups whose files are not there."""

    @classmethod
    def of(cls, plan: "Plan", pending: Collection[Path]) -> Self:
        from elmolex.experiments.planning.plan import CHECKS

        run, planned = plan.run, plan.jobs
        places = {path: place for place, path in enumerate(planned.by_output)}
        systems = defaultdict[Path, dict[str, None]](dict)
        for target in plan.targets:
            for path in target.jobs:
                systems[path][target.system] = None
        jobs = []
        for path, stage in planned.by_output.items():
            is_shared = path.is_relative_to(run / "stages") and not isinstance(stage, CHECKS)
            jobs.append(
                Job(
                    rule=stage.rule,
                    output=path.relative_to(run),
                    log=planned.log(path).relative_to(run),
                    receipt=planned.receipt(path).relative_to(run),
                    pending=path in pending,
                    label=planned.label(path),
                    systems=tuple(systems[path]) if is_shared else (),
                    trains=is_shared or stage.rule == "external_train",
                    seconds=plan.estimates.cost(path).cpu_seconds if path in pending else 1,
                )
            )
        goals = (
            Goal(
                treebank=target.name,
                system=target.system,
                licence=target.treebank.licence,
                tested=bool(target.treebank.files.test),
                score=target.score and target.score.relative_to(run),
                jobs=tuple(sorted(places[path] for path in target.jobs)),
            )
            for target in plan.targets
        )
        return cls(jobs=tuple(jobs), goals=tuple(goals), absent=plan.absent)

    @classmethod
    def load(cls, run: Path) -> Self:
        try:
            return cls.model_validate_json((run / AGENDA).read_bytes())
        except ValidationError:
            raise ElmolexError(f"{run} is of another release; see its summary.txt") from None

    def save(self, run: Path) -> None:
        with written_whole(run / AGENDA) as partial:
            partial.write_text(self.model_dump_json(), encoding="utf-8")
