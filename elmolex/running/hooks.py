"""What the workflow does and says as it starts and ends."""

import atexit
import os
import sys
from pathlib import Path
from typing import IO

from elmolex.corpus.files import written_whole
from elmolex.errors import ElmolexError
from elmolex.locations import PROJECT
from elmolex.planning.plan import CHECKS, Plan
from elmolex.processes import hold_lock
from elmolex.running.agenda import LOCK, Agenda, Goal, Job
from elmolex.running.monitor import Monitor
from elmolex.running.status import Status
from elmolex.stages.base import TrainingStage, checksums_by_name
from elmolex.stages.events import WATCHED, EventLog
from elmolex.stages.external import ExternalTrain
from elmolex.stages.reports import Page
from elmolex.stages.scores import Record, refuse_other_files

_PARTIAL, _PARTIAL_PAGE, _REPORT = "summary-partial.tsv", "report-partial.html", "summary.txt"


class RunHooks:
    def __init__(self, plan: Plan, verbose: bool) -> None:
        self._plan, self._verbose = plan, verbose
        self._lock: IO[str] | None = None
        self._monitor: Monitor | None = None
        self._records = False

    def start(self, pending: set[Path]) -> None:
        """`pending` are the jobs that Snakemake is about to run."""
        plan = self._plan
        lock = hold_lock(plan.run / LOCK, f"another run is at work in {plan.run}")
        self._records = plan.record in pending
        if self._records:
            self._check_recorded()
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

    def _check_recorded(self) -> None:
        """Now, and not after the hours that the run may take."""
        plan = self._plan
        for target in plan.targets:
            files = [path for path in target.treebank.annotated_files if path.is_file()]
            if target.score:
                recorded = plan.recorded / target.score.parent.name / target.score.name
                refuse_other_files(checksums_by_name(files, plan.jobs.facts.sha256), recorded)

    def _agenda(self, pending: set[Path]) -> Agenda:
        plan, run = self._plan, self._plan.run
        places = {path: place for place, path in enumerate(plan.jobs.by_output)}
        jobs = []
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
        partial = 0 < len(status.scores) < len(plan.scores)
        report = status.failures()
        if partial:
            report = (
                f"{self._scores(status, plan.run / _PARTIAL, plan.run / _PARTIAL_PAGE)}\n{report}"
            )
        print(report, file=sys.stderr)
        self._write(_REPORT, report + "\n")
        if partial:
            self._keep_partial(status)

    def _keep_partial(self, status: Status) -> None:
        plan, scores = self._plan, tuple(status.scores)
        for outdated in (plan.summary, plan.page):
            outdated.unlink(missing_ok=True)
        made = (one for one in status.made if one.is_relative_to(plan.run / "errors"))
        page = Page(experiment=plan.config.experiment, scores=scores, analyses=tuple(made))
        page.execute(plan.run / _PARTIAL_PAGE, 1)
        self._write(_PARTIAL, status.summary().to_tsv())
        if self._records:
            Record(scores=scores, folder=str(plan.recorded)).execute(plan.record, 1)

    def _scores(self, status: Status, table: Path, page: Path) -> str:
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
        lines = [f"{name + ':':13}{place}" for name, place in places.items()]
        if seen:
            names = ", ".join(path.stem for path in seen)
            lines.append(
                f"warning: some scored sentences of {names} are in training data too; "
                f"they are listed in {run / 'overlap'}"
            )
        lines += filter(None, [status.outdated()])
        heading = "F1 by the official scorer, from raw text unless marked:"
        return "\n".join(["", heading, "", status.summary().to_text(), "", *lines, ""])

    def _write(self, name: str, text: str) -> None:
        with written_whole(self._plan.run / name) as partial:
            partial.write_bytes(text.encode())
