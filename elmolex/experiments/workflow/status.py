"""How far a run has come. It is read from the run's folder, by any process on any node."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple, Self

from tabulate import tabulate

from elmolex.errors import ElmolexError, unknown_name
from elmolex.evaluation.score_file import NETWORK_RULES, ScoreFile, read_score
from elmolex.evaluation.summary import Summary
from elmolex.experiments.config.experiment import RUNS
from elmolex.experiments.running.agenda import AGENDA, LOCK, Agenda, Goal, Job
from elmolex.experiments.running.freshness import outdated_warning
from elmolex.experiments.stages.base import unfinished_folder
from elmolex.experiments.stages.description import Receipt
from elmolex.experiments.stages.events import Attempt, EventLog
from elmolex.processes import lock_holder
from elmolex.training.history import History

_STOPPED = "stopped with no message: cancelled, or out of time, memory or disk"
State = Literal["failed", "running", "stopped", "waiting", "done"]
_MOST_TELLING_FIRST: tuple[State, ...] = ("failed", "running", "stopped", "waiting", "done")


class _Found(NamedTuple):
    job: Job
    state: State
    attempt: Attempt


class Status:
    def __init__(self, run: Path, ended: bool = False) -> None:
        self._run = run
        agenda = Agenda.load(run)
        self._live = not ended and bool(lock_holder(run / LOCK))
        self._jobs, self._goals = list(map(self._look_at, agenda.jobs)), agenda.goals
        self._absent = agenda.absent

    @classmethod
    def of_experiment(cls, name: str | None) -> Self:
        """`name` may be a run's folder. With none, the run that started last."""
        if name and Path(name, AGENDA).is_file():
            return cls(Path(name))
        agendas = sorted(RUNS.glob(f"*/{AGENDA}"), key=lambda path: path.stat().st_mtime)
        if not (names := [agenda.parent.name for agenda in agendas]):
            raise ElmolexError(f"no run in {RUNS}; go to the folder that it was started in")
        if name and name not in names:
            raise ElmolexError(unknown_name("experiment", name, names))
        return cls(RUNS / (name or names[-1]))

    def _look_at(self, job: Job) -> _Found:
        attempt = Attempt.of(events := EventLog(self._run / job.log))
        if attempt.state == "waiting":
            is_done = not job.pending and (self._run / job.output).exists()
            return _Found(job, "done" if is_done else "waiting", Attempt())
        if attempt.state != "started":
            return _Found(job, attempt.state, attempt)
        # A cluster's job outlives its run, and its lock may not show on this node.
        return _Found(job, "running" if self._live or events.writer else "stopped", attempt)

    def _decisive(self, goal: Goal) -> _Found:
        *earlier, last = (self._jobs[place] for place in goal.jobs)
        if last.state == "done" and not (self._run / last.job.output).exists():
            last = _Found(last.job, "waiting", Attempt())
        # A stage that this run does not need may have been cleared away.
        found = [
            *(one for one in earlier if one.job.pending or one.attempt.state != "waiting"),
            last,
        ]
        return min(found, key=lambda one: _MOST_TELLING_FIRST.index(one.state))

    @property
    def made(self) -> list[Path]:
        """The outputs that are up to date."""
        return [self._run / found.job.output for found in self._jobs if found.state == "done"]

    @property
    def errors(self) -> list[str]:
        return [_cause(found) for found in self._jobs if found.state in ("failed", "stopped")]

    @property
    def scores(self) -> list[Path]:
        """Those that are up to date."""
        done = (goal for goal in self._goals if self._decisive(goal).state == "done")
        return [self._run / goal.score for goal in done if goal.score]

    @property
    def failed_scores(self) -> dict[Path, str]:
        """Those that a job's failure has held up, with its cause."""
        found = ((goal.score, self._decisive(goal)) for goal in self._goals if goal.score)
        return {self._run / path: _cause(one) for path, one in found if one.state == "failed"}

    def summary(self, failures: Iterable[ScoreFile] = ()) -> Summary:
        # Further seeds add no test set, and `test_sets` have a mean of their own.
        pairs = {(g.system.partition("@")[0], g.treebank) for g in self._goals if g.tested}
        planned = dict.fromkeys((system for system, _ in sorted(pairs)), len(self._absent))
        for system, name in pairs:
            planned[system] += "@" not in name
        return Summary(self.scores, planned, failures)

    def failures(self) -> str:
        """Each job that failed, once: why, whom it held up, and where its log is."""
        reports = []
        for place, found in enumerate(self._jobs):
            if found.state not in ("failed", "stopped"):
                continue
            held_up: dict[str, list[str]] = defaultdict(list)
            for goal in self._goals:
                if place in goal.jobs:
                    held_up[goal.treebank].append(goal.system)
            reports.append(f"error: {_cause(found)}")
            if names := [f"{code} ({', '.join(systems)})" for code, systems in held_up.items()]:
                reports.append(f"  failed: {', '.join(names)}")
            reports.append(f"  log:    {self._run / found.job.log}")
        return "\n".join(reports)

    def outdated(self) -> str:
        """Names the finished results that come from other code than is here now."""
        receipts = (Receipt.load(self._run / j.receipt) for j, *_ in self._jobs)
        old = {place for place, one in enumerate(receipts) if one and one.is_from_other_code}
        goals = (one for one in self._goals if self._decisive(one).state == "done")
        warning = outdated_warning(
            [(g.system, g.treebank) for g in goals if old.intersection(g.jobs)]
        )
        return f"warning: {warning}" if warning else ""

    def to_text(self) -> str:
        rows = list(map(self._row, self._goals))
        counts = Counter(row[2] for row in rows)
        tally = ", ".join(f"{counts[s]} {s}" for s in reversed(_MOST_TELLING_FIRST) if counts[s])
        state = "running" if self._live else "not running"
        if counts["running"] and not self._live:
            state = "not running, but for jobs that it has left on the cluster"
        header = ["treebank", "system", "state", "stage", "epoch", "best dev", "licence"]
        parts = (
            f"{self._run} is {state}: {tally}",
            tabulate(rows, header, disable_numparse=True),
            self.failures(),
            self.outdated(),
        )
        return "\n\n".join(filter(None, parts))

    def _row(self, goal: Goal) -> list[str]:
        found = self._decisive(goal)
        stage, history = found.job.rule, self._history(found.job)
        progress = found.attempt.progress
        epoch = f"{int(progress.done)}/{progress.total}" if progress else ""
        if found.state == "done":
            jobs = (self._jobs[place].job for place in reversed(goal.jobs))
            networks = (job for job in jobs if job.rule in NETWORK_RULES)
            by_rank = sorted(networks, key=lambda job: job.rule == "tagger")
            stage, history = "", next(map(self._history, by_rank), None)
        best = history.best_dev if history else {}
        if history:
            epoch = f"{len(history.epochs)}/{history.max_epochs}"
        elif found.state == "done" and goal.score:
            best = read_score(self._run / goal.score).dev_metrics or {}
        metric = next((name for name in ("LAS", "UPOS", *best) if name in best), None)
        figure = f"{metric} {best[metric]:.2f}" if metric else ""
        return [goal.treebank, goal.system, found.state, stage, epoch, figure, goal.licence]

    def _history(self, job: Job) -> History | None:
        output = self._run / job.output
        return History.load(unfinished_folder(output)) or History.load(output)


def _cause(found: _Found) -> str:
    return "\n".join(found.attempt.errors) or _STOPPED
