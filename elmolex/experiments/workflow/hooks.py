"""What the workflow does and says as it starts and ends."""

import atexit
import os
import sys
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.evaluation.score_file import ScoreFile
from elmolex.experiments.planning.plan import CHECKS, Plan
from elmolex.experiments.running.agenda import LOCK, Agenda, Goal, Job
from elmolex.experiments.running.freshness import Freshness
from elmolex.experiments.running.monitor import Monitor
from elmolex.experiments.stages.base import TrainingStage
from elmolex.experiments.stages.events import WATCHED, Attempt, EventLog
from elmolex.experiments.stages.external import ExternalTrain
from elmolex.experiments.stages.recording import planned_score
from elmolex.experiments.stages.reports import Page
from elmolex.experiments.workflow.guards import check_recordable, check_replaceable, planned_record
from elmolex.experiments.workflow.status import Status
from elmolex.formats.files import written_whole
from elmolex.locations import PROJECT
from elmolex.processes import hold_lock

_PARTIAL, _PARTIAL_PAGE, _REPORT = "summary-partial.tsv", "report-partial.html", "summary.txt"


class RunHooks:
    def __init__(self, plan: Plan, freshness: Freshness, verbose: bool) -> None:
        self._plan, self._freshness, self._verbose = plan, freshness, verbose
        self._lock: ExitStack | None = None
        self._monitor: Monitor | None = None
        self._records = self._makes_tables = False

    def start(self, pending: set[Path], makes_tables: bool) -> None:
        """`pending` are the jobs that Snakemake is about to run."""
        plan = self._plan
        lock = hold_lock(plan.run / LOCK, f"another run is at work in {plan.run}")
        atexit.register(lock.close)
        self._records, self._makes_tables = plan.record in pending, makes_tables
        check_replaceable(plan, pending)
        if self._records:
            check_recordable(plan, self._freshness.outdated(pending))
        logs = {job: EventLog(plan.jobs.log(job)) for job in pending}
        for job, events in logs.items():
            if writer := events.writer:
                cause = f"{plan.jobs.label(job)} of an earlier run is still at work: {writer}"
                raise ElmolexError(f"{cause}; wait for it, or cancel it")
        for events in logs.values():
            events.path.unlink(missing_ok=True)
        self._agenda(pending).save(plan.run)
        for name in (_PARTIAL, _PARTIAL_PAGE, _REPORT):
            (plan.run / name).unlink(missing_ok=True)
        self._lock = lock
        if pending and not self._verbose:
            os.environ[WATCHED] = "1"
            print(f"{len(pending)} job(s) to run; the logs are in {plan.run}/logs", file=sys.stderr)
            self._monitor = Monitor(plan.run)
            # On some errors Snakemake calls no hook, and the bars would leave the cursor hidden.
            atexit.register(self._monitor.stop)

    def _agenda(self, pending: set[Path]) -> Agenda:
        plan, run = self._plan, self._plan.run
        places = {path: place for place, path in enumerate(plan.jobs.by_output)}
        jobs, systems = [], defaultdict[Path, dict[str, None]](dict)
        for target in plan.targets:
            # The names of the others hold their system's.
            for path in (job for job in target.jobs if job.is_relative_to(run / "stages")):
                systems[path][target.system] = None
        for path, stage in plan.jobs.by_output.items():
            seconds = plan.estimates.cost(path).cpu_seconds if path in pending else 0
            learns = isinstance(stage, TrainingStage | ExternalTrain) and not isinstance(
                stage, CHECKS
            )
            jobs.append(
                Job(
                    rule=stage.rule,
                    output=path.relative_to(run),
                    log=plan.jobs.log(path).relative_to(run),
                    receipt=plan.jobs.receipt(path).relative_to(run),
                    pending=path in pending,
                    label=plan.jobs.label(path),
                    systems=tuple(systems[path]) if learns else (),
                    trains=learns,
                    seconds=seconds,
                )
            )
        goals = [
            Goal(
                treebank=target.name,
                system=target.system,
                licence=target.treebank.licence,
                tested=bool(target.treebank.files.test),
                score=target.score and target.score.relative_to(run),
                jobs=tuple(sorted(places[path] for path in target.jobs)),
            )
            for target in plan.targets
        ]
        return Agenda(jobs=tuple(jobs), goals=tuple(goals), absent=plan.absent)

    def _ended(self) -> Status | None:
        """`None` where a user's own `onstart` has replaced this one's."""
        if self._monitor:
            self._monitor.stop()
        return Status(self._plan.run, ended=True) if self._lock else None

    def succeeded(self) -> None:
        if not (status := self._ended()):
            return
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

    def failed(self) -> None:
        """Snakemake's own report buries the causes, and withholds what did finish."""
        if not (status := self._ended()):
            return
        plan = self._plan
        failures = {
            path: planned_record(plan, path) | {"failure": cause}
            for path, cause in status.failed_scores.items()
        }
        failed, report = tuple(map(planned_score, failures.values())), status.failures()
        if partial := 0 < len(status.scores) < len(plan.scores):
            table = self._scores(status, plan.run / _PARTIAL, plan.run / _PARTIAL_PAGE, failed)
            report = f"{table}\n{report}"
        print(report, file=sys.stderr)
        self._write(_REPORT, report + "\n")
        if partial:
            self._keep_partial(status, failed)
        if not self._records or Attempt.of(EventLog(plan.jobs.log(plan.record))).state != "waiting":
            return
        # Snakemake runs nothing after a failed job, and the old score would stand for it.
        plan.recorder.record(status.scores, failures)
        if self._makes_tables:
            from elmolex.reports.rebuild import rebuild

            rebuild(plan.recorded.parents[1])

    def _keep_partial(self, status: Status, failed: tuple[ScoreFile, ...]) -> None:
        plan, scores = self._plan, tuple(status.scores)
        for outdated in (plan.summary, plan.page):
            outdated.unlink(missing_ok=True)
        made = (one for one in status.made if one.is_relative_to(plan.run / "errors"))
        page = Page(
            experiment=plan.config.experiment, scores=scores, analyses=tuple(made), failures=failed
        )
        page.execute(plan.run / _PARTIAL_PAGE, 1)
        self._write(_PARTIAL, status.summary(failed).to_tsv())

    def _scores(
        self, status: Status, table: Path, page: Path, failed: tuple[ScoreFile, ...] = ()
    ) -> str:
        run = self._plan.run
        places = {
            "All metrics": table,
            "Models": run / "models",
            "Predictions": run / "predictions",
        }
        if page.name == _PARTIAL_PAGE or page.exists():
            places = {"Report": page} | places
        made = set(status.made)
        seen = [p for p in self._plan.overlaps if p in made and p.read_bytes().count(b"\n") > 1]
        if seen:
            places["Overlap"] = run / "overlap"
        lines = [f"{name + ':':13}{place}" for name, place in places.items()]
        lines += filter(None, [status.outdated()])
        heading = "F1 by the official scorer, from raw text unless marked:"
        return "\n".join(["", heading, "", status.summary(failed).to_text(), "", *lines, ""])

    def _write(self, name: str, text: str) -> None:
        with written_whole(self._plan.run / name) as partial:
            partial.write_bytes(text.encode())
