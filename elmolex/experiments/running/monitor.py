"""Following a run's events while it goes on, and passing them to a display."""

import threading
import time
from collections import defaultdict
from pathlib import Path

from elmolex.evaluation.score_file import read_score
from elmolex.experiments.running.agenda import Agenda, Goal, Job
from elmolex.experiments.running.display import Display, open_display
from elmolex.experiments.stages.events import Attempt, Event, EventLog

_SECONDS_BETWEEN_LOOKS = 0.25
_REST_FOR_EACH_SECOND_OF_LOOKING = 20
_TELL_WHAT_THEY_READ = ("check_treebank", "compile_lexicon", "compile_vectors", "check_transformer")


class Monitor:
    def __init__(self, run: Path, one_model: bool = False, verbose: bool = False) -> None:
        """For `one_model`, the caller tells the scores and the errors. `verbose` tells all."""
        self._run, self._one_model, self._verbose = run, one_model, verbose
        agenda = Agenda.load(run)
        self._jobs = {place: job for place, job in enumerate(agenda.jobs) if job.pending}
        self._attempts = {place: Attempt() for place in self._jobs}
        self._unread = dict.fromkeys(self._jobs, 0)
        """For each job that is not done, where its unread events begin."""
        self._goals: dict[int, list[Goal]] = defaultdict(list)
        for goal in agenda.goals:
            self._goals[goal.jobs[-1]].append(goal)
        self._warned: set[str] = set()
        self._display: Display = open_display(sum(job.trains for job in self._jobs.values()))
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _follow(self) -> None:
        pause = 0.0
        try:
            while not self._stopping.wait(pause):
                started = time.process_time()
                self._look()
                spent = time.process_time() - started
                pause = min(10, _SECONDS_BETWEEN_LOOKS + _REST_FOR_EACH_SECOND_OF_LOOKING * spent)
            self._look()
        finally:
            self._display.close()

    def _look(self) -> None:
        for place, start in list(self._unread.items()):
            job, attempt = self._jobs[place], self._attempts[place]
            events, self._unread[place] = EventLog(self._run / job.log).read(start)
            for event in events:
                attempt.add(event)
                self._show(place, job, attempt, event)
            if attempt.state == "done":
                del self._unread[place]
        jobs, attempts = self._jobs.values(), self._attempts.values()
        done = sum(job.seconds * _share(one) for job, one in zip(jobs, attempts, strict=True))
        total = sum(job.seconds for job in jobs) or 1
        self._display.overall(done / total, len(jobs) - len(self._unread), len(jobs))

    def _show(self, place: int, job: Job, attempt: Attempt, event: Event) -> None:
        display, label = self._display, job.label
        if self._one_model:
            label = (
                label.rpartition(" ")[0] if "-fold" not in label else label.replace(" fold ", " ")
            )
        label = job.with_systems(label)
        match event.kind:
            case "progress" if attempt.progress:
                display.progress(place, label, attempt.progress)
            case "warning" if event.text not in self._warned:
                self._warned.add(event.text)
                display.say(f"warning: {label}: {event.text}")
            case "milestone":
                display.say(f"{label}: {event.text}")
            case "note" if self._verbose or job.rule in _TELL_WHAT_THEY_READ:
                display.say(f"{label}: {event.text}")
            case "started":
                display.started(place, label, job.trains)
            case "failed":
                display.ended(place, label, succeeded=False)
                if not self._one_model:
                    display.say(f"{label} failed: {attempt.errors[0].splitlines()[0].rstrip(':')}")
            case "done":
                display.ended(place, label, succeeded=True)
                for goal in () if self._one_model else self._goals[place]:
                    display.say(f"{goal.system} on {goal.treebank}: {self._result(goal)}")

    def _result(self, goal: Goal) -> str:
        if not goal.score:
            return "the model is ready"
        score = read_score(self._run / goal.score)
        metric = "LAS" if "LAS" in score.headline else "UPOS"
        start = " from gold words" if score.from_gold_words else ""
        return f"{score.split} {metric} {score.headline[metric]:.2f}{start}"


def _share(attempt: Attempt) -> float:
    if attempt.state in ("done", "failed"):
        return 1
    return attempt.progress.done / attempt.progress.total if attempt.progress else 0
