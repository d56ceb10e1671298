"""What Snakemake's rules take from the plan, which knows each job's inputs, settings and costs."""

import hashlib
import logging
import os
import re
import shutil
import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.io import ancient

from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import load_config
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.running.agenda import LOCK
from elmolex.experiments.running.freshness import Freshness
from elmolex.experiments.stages.base import paths_in
from elmolex.experiments.stages.description import Receipt
from elmolex.experiments.workflow.hooks import SCRATCH, RunHooks
from elmolex.formats.files import written_whole
from elmolex.locations import PROJECT
from elmolex.processes import lock_holder

log = logging.getLogger(__name__)
_REDO = SCRATCH / "redo"
_BACKUPS = Path(".snakemake/backups")
"""Of `update` outputs. Snakemake fails for ever on one that a killed run has left."""

# Snakemake would take a path in the command for changed code, whenever the environment moves.
os.environ["ELMOLEX_PYTHON"] = sys.executable
_PYTHON = '"$ELMOLEX_PYTHON" -m elmolex.experiments.workflow'
RUN_JOB = f"exec {_PYTHON}.job {{params.job:q}} {{threads}} $PPID"
MAKE_TABLES = f"{_PYTHON}.tables {{params.when}} 2>&1 | tee {{log:q}} >&2"


def environment(wildcards: Any) -> str | None:
    """The conda environment that ELMoLex is installed in, if it is in one."""
    return sys.prefix if Path(sys.prefix, "conda-meta").is_dir() else None


class PlannedWorkflow:
    def __init__(self, config: Mapping[str, Any], has_file: bool, basedir: str) -> None:
        # A user's own Snakefile may hand its config over, with or without a file.
        is_handed = Path(basedir).resolve() != PROJECT and config.keys() & {"treebanks", "corpora"}
        self.plan = plan = Plan(load_config(config, from_file=has_file or bool(is_handed)))
        self.freshness = Freshness(plan)
        if unknown := self.freshness.unknown:
            raise ElmolexError(
                f"{unknown[0]} is from an earlier release or from another hand, and would be "
                f"replaced; give this run another `experiment`, or move {plan.run} away"
            )
        self.hooks = RunHooks(plan, self.freshness)
        _REDO.mkdir(parents=True, exist_ok=True)
        self.redone = self._unnoticed() | self.freshness.redone_for_code
        # A cluster's nodes plan the run again while it goes on.
        if not lock_holder(plan.run / LOCK):
            shutil.rmtree(_BACKUPS / plan.run, ignore_errors=True)
            if self.redone:
                os.utime(_REDO)
        for warning in filter(None, (*plan.warnings, self.freshness.warning())):
            log.warning("%s", warning)

    def _unnoticed(self) -> set[Path]:
        """The changed jobs whose earlier `params` Snakemake lacks, or has from another output."""
        receipts, path = self.freshness.receipts, self.plan.jobs.receipt
        return {j for j in self.freshness.changed if receipts[j] != Receipt.load(SCRATCH / path(j))}

    def refuse_prefix(self, summarise: Any) -> None:
        """Jobs write where the plan says. The rule is `None` if a module has left it out."""
        if summarise and Path(summarise.output[0]) != self.plan.summary:
            raise ElmolexError("a module's prefix cannot move the results; use `experiment`")

    def rule(self, name: str, job: str = "{job}") -> "PlannedRule":
        """`job` puts the rule's wildcards together as the plan names its jobs."""
        return PlannedRule(self, name, job)

    @cached_property
    def by_name(self) -> dict[tuple[str, str], Path]:
        jobs = self.plan.jobs
        return {(stage.rule, jobs.name(job)): job for job, stage in jobs.by_output.items()}

    def systems_with(self, rule: str) -> str:
        """A pattern for the wildcard `system`, where several rules write files of one name."""
        systems = {name.partition("/")[0] for of_rule, name in self.by_name if of_rule == rule}
        return "|".join(map(re.escape, sorted(systems))) or "(?!)"

    def files_in(self, folder: str) -> list[str]:
        wanted = self.plan.needed.union(self.plan.outputs)
        if files := sorted(str(job) for job in wanted if job.parent == self.plan.run / folder):
            return files
        raise WorkflowError(f"this run makes nothing in {self.plan.run / folder}")

    def tables_asked_for(self, wildcards: Any) -> list[str]:
        """As an input function, it is called only if `tables` is among the jobs."""
        self.hooks.makes_tables = True
        return []

    def tables_left_to_record(self, wildcards: Any) -> str:
        return "--after-record" if self.plan.record in self.hooks.wanted else ""


class PlannedRule:
    """Each method is a function of the rule's wildcards."""

    def __init__(self, workflow: PlannedWorkflow, name: str, pattern: str) -> None:
        self._workflow, self._name, self._pattern = workflow, name, pattern
        plan = workflow.plan
        self._jobs = plan.jobs
        self.folder = f"{plan.run}/stages/{name}/{pattern}"
        self.log = f"{plan.run}/logs/{name}/{pattern}.log"
        self.benchmark = f"{plan.run}/benchmarks/{name}/{pattern}.tsv"
        estimates, job = plan.estimates, self._job
        self.threads = lambda wildcards: estimates.threads(job(wildcards))
        self.resources: dict[str, Callable[..., int]] = {
            "mem_mb": lambda wildcards, attempt: estimates.megabytes(job(wildcards), attempt),
            "runtime": lambda wildcards, attempt: estimates.minutes(job(wildcards), attempt),
        }
        if plan.config.device != "cpu":
            self.resources["gpu"] = lambda wildcards: estimates.gpus(job(wildcards))

    def _job(self, wildcards: Any) -> Path:
        name = self._pattern.format_map(dict(wildcards.items()))
        if job := self._workflow.by_name.get((self._name, name)):
            return job
        raise WorkflowError(
            f"this run has no {self._name} for {name}: check `systems`, `treebanks` and `seeds` "
            "in its config, and that the treebank has that split"
        )

    def input(self, field: str) -> Callable[[Any], list[str]]:
        """The outputs of other jobs that a field of its stage names. There may be none."""
        return lambda wildcards: self._made(self._job(wildcards), field)

    def _made(self, job: Path, field: str) -> list[str]:
        paths = paths_in(getattr(self._jobs.by_output[job], field))
        makers = ((path, maker) for path in paths if (maker := self._jobs.maker(path)))
        # A file in a job's folder is not an output of its own.
        return list(dict.fromkeys(str(job if job == path.parent else path) for path, job in makers))

    def redo(self, wildcards: Any) -> str:
        """An input that is new for a job to be made again, and `ancient` for all others."""
        self._workflow.hooks.wanted.add(job := self._job(wildcards))
        return str(_REDO) if job in self._workflow.redone else ancient(str(_REDO))

    def digest(self, wildcards: Any) -> str:
        """Of its settings and of users' files, which as inputs would go by their dates."""
        return self._workflow.freshness.describe(self._job(wildcards)).digest

    def description(self, wildcards: Any, input: Any) -> str:
        """The file that tells the job what to do, as a command line would overflow.

        Where a rule has been given another input, that replaces the stage's field of its name.
        """
        job, given = self._job(wildcards), dict(input.items())
        description = self._workflow.freshness.describe(job)
        fields = dict(description.fields)
        for field, value in self._jobs.by_output[job]:
            paths = [given[field]] if isinstance(given.get(field), str) else given.get(field, [])
            if (paths := list(map(str, paths))) == self._made(job, field):
                continue
            if not paths:
                raise WorkflowError(f"rule {self._name} needs the input `{field}`")
            fields[field] = paths if isinstance(value, tuple) else paths[0]
        if job == self._workflow.plan.record:
            fields["makes_tables"] = self._workflow.hooks.makes_tables
        changes = {"fields": fields, "receipt_copy": SCRATCH / description.receipt}
        content = description.model_copy(update=changes).model_dump_json().encode()
        # By its contents, so that a second run cannot change what the first one's jobs read.
        path = SCRATCH / "jobs" / f"{hashlib.sha256(content).hexdigest()[:20]}.json"
        if not path.exists():
            with written_whole(path) as partial:
                partial.write_bytes(content)
        return str(path)
