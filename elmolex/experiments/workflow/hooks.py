"""What the workflow does and says as it starts and ends."""

import atexit
import os
import signal
import sys
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from elmolex.errors import ElmolexError
from elmolex.evaluation.score_file import ScoreFile
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.running.agenda import LOCK, Agenda
from elmolex.experiments.running.freshness import Freshness
from elmolex.experiments.running.monitor import Monitor
from elmolex.experiments.stages.base import checksums_by_name
from elmolex.experiments.stages.events import Attempt, EventLog
from elmolex.experiments.stages.recording import planned_score
from elmolex.experiments.stages.reports import Page
from elmolex.experiments.stages.scores import Score
from elmolex.experiments.workflow.status import Status
from elmolex.formats.files import written_whole
from elmolex.locations import PROJECT
from elmolex.processes import hold_lock
from elmolex.reporting import reported

_PARTIAL, _PARTIAL_PAGE, _REPORT = "summary-partial.tsv", "report-partial.html", "summary.txt"
SCRATCH = Path(".snakemake/elmolex")
"""It comes and goes with Snakemake's own records."""
RUNS: list["RunHooks"] = []
"""Those of this process, for the logger plugin."""


class RunHooks:
    """Snakemake calls no handler of a module, so there the logger plugin starts and ends a run."""

    def __init__(self, plan: Plan, freshness: Freshness) -> None:
        self._plan, self._freshness = plan, freshness
        self.wanted: set[Path] = set()
        """The jobs that Snakemake has asked about: all that lead to its targets."""
        self.makes_tables = False
        self._pending: set[Path] = set()
        self._agenda: Agenda | None = None
        self._monitor: Monitor | None = None
        self._planned_at, self._has_ended = time.time(), False
        RUNS.append(self)

    @reported()
    def start(self) -> None:
        """Refuse now what would be refused after the hours that the run may take."""
        plan, jobs = self._plan, self._plan.jobs
        if not self.wanted:
            return
        lock = hold_lock(plan.run / LOCK, f"another run is at work in {plan.run}")
        atexit.register(lock.close)
        for job in jobs.by_output:
            events = EventLog(jobs.log(job))
            # In a module, the first jobs have started.
            if events.path.exists() and events.path.stat().st_mtime < self._planned_at:
                if job in self.wanted and (writer := events.writer):
                    cause = f"{jobs.label(job)} of an earlier run is still at work: {writer}"
                    raise ElmolexError(f"{cause}; wait for it, or cancel it")
                events.path.unlink()
        last = self.wanted.difference(path for job in self.wanted for path in jobs.inputs(job))
        self._pending = self._freshness.pending({*plan.outputs, *last})
        for job in sorted(self._pending & self.wanted):
            jobs.by_output[job].check_replaceable(job)
        if plan.record in self.wanted:
            self._check_recordable()
        for name in (_PARTIAL, _PARTIAL_PAGE, _REPORT):
            (plan.run / name).unlink(missing_ok=True)
        self._agenda = Agenda.of(plan, self._pending)
        self._agenda.save(plan.run)

    def _check_recordable(self) -> None:
        planned = {}
        for target in self._plan.targets:
            if target.score:
                files = [path for path in target.treebank.annotated_files if path.is_file()]
                known = {"data_checksums": checksums_by_name(files, self._plan.jobs.facts.sha256)}
                planned[target.score] = planned_score(self._known_of(target.score) | known)
        self._plan.recorder.check(planned)

    def _known_of(self, score: Path) -> dict[str, Any]:
        stage = self._plan.jobs.by_output[score]
        assert isinstance(stage, Score)
        return stage.record

    def job_started(self, logs: Iterable[str], counts: Mapping[str, int], watched: bool) -> None:
        run = self._plan.run
        if not (self._agenda or self._has_ended):
            try:
                self.start()
            except SystemExit:
                self._has_ended = True
                os.kill(os.getpid(), signal.SIGTERM)
        if self._has_ended or not (watched and self._agenda):
            return
        for log in (Path(log) for log in logs if Path(log).is_relative_to(run)):
            if not self._monitor:
                # In a module, a rule's name may have a prefix.
                ours = tuple({job.rule for job in self._agenda.jobs})
                count = sum(jobs for rule, jobs in counts.items() if rule.endswith(ours))
                print(f"{count} job(s) to run; the logs are in {run}/logs", file=sys.stderr)
                expected = map(self._plan.jobs.log, self._pending & self.wanted)
                self._monitor = Monitor(run, self._agenda, expected)
            self._monitor.follow(log)

    @reported()
    def finish(self, succeeded: bool) -> None:
        if self._has_ended or not self._agenda:
            return
        self._has_ended = True
        if self._monitor:
            self._monitor.stop()
        if (status := Status(self._plan.run, ended=True)).errors or not succeeded:
            self._failed(status)
        else:
            self._accept_touched()
            self._succeeded(Status(self._plan.run, ended=True))

    def _accept_touched(self) -> None:
        """What `--touch` has declared up to date counts as such here too."""
        touched = set()
        for job in self._pending & self.wanted:
            stamp = job / ".snakemake_timestamp" if job.is_dir() else job
            if stamp.exists() and stamp.stat().st_mtime >= self._planned_at:
                touched.add(job)
                description = self._freshness.describe(job)
                if receipt := description.load_receipt():
                    accepted = receipt.model_copy(update={"digest": description.digest})
                    accepted.save(description.receipt)
                    accepted.save(SCRATCH / description.receipt)
        Agenda.of(self._plan, self._pending - touched).save(self._plan.run)

    def _succeeded(self, status: Status) -> None:
        plan = self._plan
        for corpus in filter(Path.exists, plan.parsed):
            print(f"Parsed: {corpus}")
            if (listed := corpus.with_suffix(".tsv")).read_bytes().count(b"\n") > 1:
                print(f"warning: some files could not be read; see {listed}", file=sys.stderr)
        if not plan.scores or len(status.scores) < len(plan.scores):
            return
        report = self._scores(status, plan.summary, plan.page)
        print(report)
        self._write(_REPORT, report)
        if plan.config.experiment == "sample":
            launcher = ".venv/bin/snakemake" if Path.cwd().resolve() == PROJECT else "elmolex run"
            print(
                "The sample is a demonstration: its scores say nothing about accuracy.\n"
                "To run a real treebank from a Universal Dependencies release:\n"
                f"  {launcher} --cores 2 --config ud_root=DIR 'treebanks=[hu_szeged]'"
            )

    def _failed(self, status: Status) -> None:
        """Snakemake's own report buries the causes, and withholds what did finish."""
        plan, causes = self._plan, status.failed_scores.items()
        failures = {path: self._known_of(path) | {"failure": cause} for path, cause in causes}
        failed, report = tuple(map(planned_score, failures.values())), status.failures()
        if partial := 0 < len(status.scores) < len(plan.scores):
            table = self._scores(status, plan.run / _PARTIAL, plan.run / _PARTIAL_PAGE, failed)
            report = f"{table}\n{report}"
        print(report, file=sys.stderr)
        self._write(_REPORT, report + "\n")
        if partial:
            self._keep_partial(status, failed)
        # Snakemake runs nothing after a failed job, and the old score would stand for it.
        recording = Attempt.of(EventLog(plan.jobs.log(plan.record)))
        if plan.record in self.wanted and recording.state == "waiting":
            recorder = plan.recorder.model_copy(update={"makes_tables": self.makes_tables})
            recorder.record(status.scores, failures)

    def _keep_partial(self, status: Status, failed: tuple[ScoreFile, ...]) -> None:
        plan, scores = self._plan, tuple(status.scores)
        for outdated in (plan.summary, plan.page):
            outdated.unlink(missing_ok=True)
        made = tuple(one for one in status.made if one.is_relative_to(plan.run / "errors"))
        page = Page(
            experiment=plan.config.experiment, scores=scores, analyses=made, failures=failed
        )
        page.execute(plan.run / _PARTIAL_PAGE, 1)
        self._write(_PARTIAL, status.summary(failed).to_tsv())

    def _scores(
        self, status: Status, table: Path, page: Path, failed: tuple[ScoreFile, ...] = ()
    ) -> str:
        run, made = self._plan.run, set(status.made)
        places = {
            "All metrics": table,
            "Models": run / "models",
            "Predictions": run / "predictions",
        }
        if not self._plan.models:
            del places["Models"]
        if self.makes_tables and self._plan.record in self.wanted:
            places = {"Tables": Path("results/tables", self._plan.config.experiment)} | places
        if page.name == _PARTIAL_PAGE or page.exists():
            places = {"Report": page} | places
        if any(p in made and p.read_bytes().count(b"\n") > 1 for p in self._plan.overlaps):
            places["Overlap"] = run / "overlap"
        lines = [f"{name + ':':13}{place}" for name, place in places.items()]
        lines += filter(None, [status.outdated()])
        heading = "F1 by the official scorer, from raw text unless marked:"
        return "\n".join(["", heading, "", status.summary(failed).to_text(), "", *lines, ""])

    def _write(self, name: str, text: str) -> None:
        with written_whole(self._plan.run / name) as partial:
            partial.write_bytes(text.encode())
