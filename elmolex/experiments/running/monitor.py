"""Following the events of the jobs that are running, and passing them to a display."""

import threading
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from elmolex.evaluation.score_file import read_score
from elmolex.experiments.running.agenda import Agenda, Goal, Job
from elmolex.experiments.running.display import Display, open_display
from elmolex.experiments.stages.events import Attempt, Event, EventLog

_SECONDS_BETWEEN_LOOKS = 0.25
_TELL_WHAT_THEY_READ = ("check_treebank", "compile_lexicon", "compile_vectors", "check_transformer")


class Monitor:
    """A job is known by its log."""

    def __init__(
        self,
        run: Path,
        agenda: Agenda,
        expected: Iterable[Path],
        one_model: bool = False,
        verbose: bool = False,
    ) -> None:
        """For `one_model`, the caller tells the scores and the errors. `verbose` tells all."""
        self._run, self._one_model, self._verbose = run, one_model, verbose
        self._jobs = {run / job.log: job for job in agenda.jobs}
        self._attempts = {log: Attempt() for log in expected}
        self._unread: dict[Path, int] = {}
        """For each job that has been started and is not done, where its unread events begin."""
        self._goals: dict[Path, list[Goal]] = defaultdict(list)
        for goal in agenda.goals:
            self._goals[agenda.jobs[goal.jobs[-1]].log].append(goal)
        self._warned: set[str] = set()
        self._display: Display = open_display(sum(self._jobs[log].trains for log in self._attempts))
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def follow(self, log: Path) -> None:
        if log in self._jobs and self._attempts.setdefault(log, Attempt()).state != "done":
            self._unread.setdefault(log, 0)

    def stop(self) -> None:
        # Snakemake tells of its jobs from another thread, and may not have got to the last.
        for log in list(self._attempts):
            self.follow(log)
        self._stopping.set()
        self._thread.join()

    def _watch(self) -> None:
        try:
            while not self._stopping.wait(_SECONDS_BETWEEN_LOOKS):
                self._look()
            self._look()
        finally:
            self._display.close()

    def _look(self) -> None:
        for log, start in list(self._unread.items()):
            attempt = self._attempts[log]
            events, self._unread[log] = EventLog(log).read(start)
            for event in events:
                attempt.add(event)
                self._show(self._jobs[log], attempt, event)
            if attempt.state == "done":
                del self._unread[log]
        attempts = [(self._jobs[log].seconds, one) for log, one in list(self._attempts.items())]
        share = sum(s * _share(one) for s, one in attempts) / (sum(s for s, _ in attempts) or 1)
        self._display.overall(share, sum(one.state == "done" for _, one in attempts), len(attempts))

    def _show(self, job: Job, attempt: Attempt, event: Event) -> None:
        display, label = self._display, job.label
        if self._one_model:
            is_fold = "-fold" in label or "@" in label
            # What follows the treebank and `~` tells an ensemble's jobs apart.
            short = " ".join([label.rpartition(" ")[0], *label.split("~")[1:]])
            label = label.replace(" fold ", " ") if is_fold else short
        label = job.with_systems(label)
        match event.kind:
            case "progress" if attempt.progress:
                display.progress(job.log, label, attempt.progress)
            case "warning" if event.text not in self._warned:
                self._warned.add(event.text)
                display.say(f"warning: {label}: {event.text}")
            case "milestone":
                display.say(f"{label}: {event.text}")
            case "note" if self._verbose or job.rule in _TELL_WHAT_THEY_READ:
                display.say(f"{label}: {event.text}")
            case "started":
                display.started(job.log, label, job.trains)
            case "failed":
                display.ended(job.log, label, succeeded=False)
                display.say(f"{label} failed: {attempt.errors[0].splitlines()[0].rstrip(':')}")
            case "done":
                display.ended(job.log, label, succeeded=True)
                for goal in () if self._one_model else self._goals[job.log]:
                    display.say(f"{goal.system} on {goal.treebank}: {self._result(goal)}")

    def _result(self, goal: Goal) -> str:
        if not goal.score:
            return "the model is ready"
        score = read_score(self._run / goal.score)
        if score.failure:
            return "no score"
        metric = "LAS" if "LAS" in score.headline else "UPOS"
        start = " from gold words" if score.from_gold_words else ""
        return f"{score.split} {metric} {score.headline[metric]:.2f}{start}"


def _share(attempt: Attempt) -> float:
    if attempt.state in ("done", "failed"):
        return 1
    return attempt.progress.done / attempt.progress.total if attempt.progress else 0
