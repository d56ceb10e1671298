"""How far a run has come. It is read from the run's folder, by any process on any node."""

import re
from collections import Counter
from pathlib import Path
from typing import IO, Literal, NamedTuple, Self

from tabulate import tabulate

from elmolex.config.experiment import RUNS
from elmolex.corpus.files import written_whole
from elmolex.errors import ElmolexError, unknown_name
from elmolex.evaluation.score_file import read_score
from elmolex.evaluation.summary import Summary
from elmolex.running.locks import try_lock
from elmolex.stages.base import unfinished_folder
from elmolex.strict import Strict
from elmolex.training.history import History

_AGENDA, _LOCK = "agenda.json", "lock"
_FAILURE = re.compile(r"^exit status (\d+)\n\Z", re.MULTILINE)
_ERROR = re.compile(r"^error: (.*)", re.MULTILINE | re.DOTALL)
_UDPIPE_EPOCH = re.compile(r"^udpipe \w+: (?:Epoch|Iteration) (\d+)", re.MULTILINE)
_STOPPED = "stopped with no message: cancelled, or out of time, memory or disk"
State = Literal["failed", "running", "stopped", "waiting", "done"]
_MOST_TELLING_FIRST: tuple[State, ...] = ("failed", "running", "stopped", "waiting", "done")


class Job(Strict):
    """Its paths start from the run's folder."""

    rule: str
    output: Path
    log: Path
    pending: bool
    """Whether this run has to make it."""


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

    def begin(self, run: Path) -> IO[bytes]:
        """The run is under way while the returned file is open, so a killed one leaves no lock."""
        run.mkdir(parents=True, exist_ok=True)
        lock = (run / _LOCK).open("a+b")
        if not try_lock(lock):
            lock.close()
            raise ElmolexError(f"another run is at work in {run}")
        with written_whole(run / _AGENDA) as partial:
            partial.write_text(self.model_dump_json(), encoding="utf-8")
        return lock


class _Found(NamedTuple):
    job: Job
    state: State
    text: str = ""
    """Of its log."""


class Status:
    def __init__(self, run: Path, ended: bool = False) -> None:
        self._run = run
        agenda = Agenda.model_validate_json((run / _AGENDA).read_bytes())
        self._started = (run / _AGENDA).stat().st_mtime_ns
        with (run / _LOCK).open("rb") as lock:
            self._live = not (ended or try_lock(lock, shared=True))
        self._jobs, self._goals = list(map(self._look_at, agenda.jobs)), agenda.goals
        self._absent = agenda.absent

    @classmethod
    def of_experiment(cls, name: str | None) -> Self:
        """`name` may be a run's folder. With none, the run that started last."""
        if name and Path(name, _AGENDA).is_file():
            return cls(Path(name))
        agendas = sorted(RUNS.glob(f"*/{_AGENDA}"), key=lambda path: path.stat().st_mtime)
        if not (names := [agenda.parent.name for agenda in agendas]):
            raise ElmolexError(f"no run in {RUNS}; go to the folder that it was started in")
        if name and name not in names:
            raise ElmolexError(unknown_name("experiment", name, names))
        return cls(RUNS / (name or names[-1]))

    def _look_at(self, job: Job) -> _Found:
        made = (self._run / job.output).exists()
        if not job.pending:
            return _Found(job, "done" if made else "waiting")
        try:
            if (log := self._run / job.log).stat().st_mtime_ns < self._started:
                return _Found(job, "waiting")
            text = log.read_text(encoding="utf-8", errors="replace")
        except FileNotFoundError:
            return _Found(job, "waiting")
        if _FAILURE.search(text):
            return _Found(job, "failed", text)
        return _Found(job, "done" if made else "running" if self._live else "stopped", text)

    def _decisive(self, goal: Goal) -> _Found:
        *earlier, last = (self._jobs[place] for place in goal.jobs)
        # A stage that this run does not need may have been cleared away.
        found = [*(one for one in earlier if one.job.pending), last]
        return min(found, key=lambda one: _MOST_TELLING_FIRST.index(one.state))

    @property
    def made(self) -> list[Path]:
        """The outputs that are up to date."""
        return [self._run / found.job.output for found in self._jobs if found.state == "done"]

    @property
    def scores(self) -> list[Path]:
        """Those that are up to date."""
        done = (goal for goal in self._goals if self._decisive(goal).state == "done")
        return [self._run / goal.score for goal in done if goal.score]

    def summary(self) -> Summary:
        # Further seeds add no test set.
        pairs = {(g.system.partition("@")[0], g.treebank): g.tested for g in self._goals}
        tested = Counter(system for (system, _), is_tested in pairs.items() if is_tested)
        return Summary(self.scores, {name: n + len(self._absent) for name, n in tested.items()})

    def failures(self) -> str:
        """Each job that failed, once: why, whom it held up, and where its log is."""
        reports = []
        for place, found in enumerate(self._jobs):
            if found.state not in ("failed", "stopped"):
                continue
            held_up: dict[str, list[str]] = {}
            for goal in self._goals:
                if place in goal.jobs:
                    held_up.setdefault(goal.treebank, []).append(goal.system)
            names = [f"{code} ({', '.join(systems)})" for code, systems in held_up.items()]
            reports.append(
                f"error: {_cause(found.text)}\n"
                + f"  failed: {', '.join(names)}\n" * bool(names)
                + f"  log:    {self._run / found.job.log}"
            )
        return "\n".join(reports)

    def to_text(self) -> str:
        rows = list(map(self._row, self._goals))
        counts = Counter(row[2] for row in rows)
        tally = ", ".join(f"{counts[s]} {s}" for s in reversed(_MOST_TELLING_FIRST) if counts[s])
        header = ["treebank", "system", "state", "stage", "epoch", "best dev", "licence"]
        parts = (
            f"{self._run} is {'running' if self._live else 'not running'}: {tally}",
            tabulate(rows, header, disable_numparse=True),
            self.failures(),
        )
        return "\n\n".join(filter(None, parts))

    def _row(self, goal: Goal) -> list[str]:
        found = self._decisive(goal)
        stage, history = found.job.rule, self._history(found.job)
        epoch = "".join(_UDPIPE_EPOCH.findall(found.text)[-1:])
        if found.state == "done":
            jobs = (self._jobs[place].job for place in reversed(goal.jobs))
            networks = (job for job in jobs if job.rule in ("parser", "transfer_parser", "tagger"))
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


def _cause(log: str) -> str:
    if not (failure := _FAILURE.search(log)):
        return _STOPPED
    before = log[: failure.start()].rstrip()
    if error := _ERROR.search(before):
        return error[1]
    if (status := int(failure[1])) > 128:
        return f"killed by signal {status - 128}: cancelled, or out of time or memory"
    return before.rpartition("\n")[2] or f"exit status {status}"
