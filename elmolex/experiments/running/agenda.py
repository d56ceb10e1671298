"""What a run has set out to do. It lies in the run's folder, for any process to read."""

from pathlib import Path
from typing import Self

from elmolex.formats.files import written_whole
from elmolex.strict import Strict

AGENDA, LOCK = "agenda.json", "lock"
_MOST_SYSTEMS_NAMED = 3


class Job(Strict):
    """Its paths start from the run's folder."""

    rule: str
    output: Path
    log: Path
    pending: bool
    """Whether this run has to make it."""
    label: str = ""
    systems: tuple[str, ...] = ()
    """Those that share a training job, whose name does not tell."""
    receipt: Path | None = None
    trains: bool = False
    seconds: float = 1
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
    def load(cls, run: Path) -> Self:
        return cls.model_validate_json((run / AGENDA).read_bytes())

    def save(self, run: Path) -> None:
        with written_whole(run / AGENDA) as partial:
            partial.write_text(self.model_dump_json(), encoding="utf-8")
