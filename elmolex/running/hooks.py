"""What the workflow does and says as it starts and ends."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from elmolex.config.experiment import PROJECT
from elmolex.corpus.files import written_whole
from elmolex.planning.plan import Plan
from elmolex.running.status import Agenda, Goal, Job, Status
from elmolex.stages.reports import Page, Record

_PARTIAL, _PARTIAL_PAGE, _REPORT = "summary-partial.tsv", "report-partial.html", "summary.txt"


class RunHooks:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._lock: IO[bytes] | None = None
        self._records = False

    def start(self, outputs: Iterable[str], records: bool) -> None:
        """`outputs` are those that Snakemake is about to make."""
        self._lock = self._agenda(set(map(Path, outputs))).begin(self._plan.run)
        self._records = records
        for name in (_PARTIAL, _PARTIAL_PAGE, _REPORT):
            (self._plan.run / name).unlink(missing_ok=True)

    def _agenda(self, pending: set[Path]) -> Agenda:
        plan, run = self._plan, self._plan.run
        places = {path: place for place, path in enumerate(plan.jobs.by_output)}
        jobs = [
            Job(
                rule=stage.rule,
                output=path.relative_to(run),
                log=plan.jobs.log(path).relative_to(run),
                pending=path in pending,
            )
            for path, stage in plan.jobs.by_output.items()
        ]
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

    def succeeded(self) -> None:
        plan, status = self._plan, Status(self._plan.run, ended=True)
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
                f"  {launcher} --cores 2 --config ud_root=DIR 'treebanks=[hu_szeged]'\n"
            )

    def failed(self) -> None:
        """Snakemake's own report buries the causes, and withholds what did finish."""
        plan, status = self._plan, Status(self._plan.run, ended=True)
        partial = 0 < len(status.scores) < len(plan.scores)
        report = self._scores(status, plan.run / _PARTIAL, plan.run / _PARTIAL_PAGE) + "\n"
        report = report * partial + status.failures()
        print(report, file=sys.stderr)
        try:
            self._write(_REPORT, report + "\n")
            if partial:
                for outdated in (plan.summary, plan.page):
                    outdated.unlink(missing_ok=True)
                made = (one for one in status.made if one.is_relative_to(plan.run / "errors"))
                page = Page(
                    experiment=plan.config.experiment,
                    scores=tuple(status.scores),
                    analyses=tuple(made),
                )
                page.execute(plan.run / _PARTIAL_PAGE, 1)
                self._write(_PARTIAL, status.summary().to_tsv())
                if self._records:
                    Record(scores=tuple(status.scores)).execute(plan.recorded, 1)
        except OSError as error:
            print(f"error: the summary cannot be written: {error.strerror}", file=sys.stderr)

    def _scores(self, status: Status, table: Path, page: Path) -> str:
        return (
            f"\nF1 from raw text, by the official scorer:\n\n{status.summary().to_text()}\n\n"
            + f"Report:      {page}\n" * (page.name == _PARTIAL_PAGE or page.exists())
            + f"All metrics: {table}\n"
            f"Models:      {self._plan.run / 'models'}\n"
            f"Predictions: {self._plan.run / 'predictions'}\n"
        )

    def _write(self, name: str, text: str) -> None:
        with written_whole(self._plan.run / name) as partial:
            partial.write_bytes(text.encode())
