"""Connects Snakemake's rules to the plan, which knows each job's settings and costs."""

import hashlib
import logging
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError

from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import load_config
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.running.freshness import Freshness
from elmolex.experiments.stages.base import Stage, TrainingStage
from elmolex.experiments.workflow.hooks import RunHooks
from elmolex.experiments.workflow.quiet import QuietSnakemake
from elmolex.formats.files import written_whole

log = logging.getLogger(__name__)
_PYTHON = shlex.quote(sys.executable).replace("{", "{{").replace("}", "}}")
_DEFAULT_JOBS_AND_SECONDS = (100, 1)
RUN_JOB = (
    f"exec {_PYTHON} -m elmolex.experiments.workflow.job {{params.description:q}} {{threads}} $PPID"
)


def training_stages(base: type[Stage] = TrainingStage) -> Iterator[type[Stage]]:
    """Those of every module that the planner imports."""
    for stage in base.__subclasses__():
        if "rule" in vars(stage):
            yield stage
        yield from training_stages(stage)


def _drop_default_rate_limit(scheduler: Any) -> None:
    """With a limit, each finished job leaves a timer that wakes the scheduler every second.

    A hundred of them take a fifth of a core, and no run comes near the default limit.
    """
    limit = scheduler.job_rate_limiter
    if limit and (limit.max_jobs, limit.timespan) == _DEFAULT_JOBS_AND_SECONDS:
        scheduler.job_rate_limiter = None


class PlannedWorkflow:
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        """`workflow` and `config` are Snakemake's, in the Snakefile or in a module."""
        self._workflow = workflow
        if workflow.modifier.path_modifier.modify("results") != "results":
            raise ElmolexError("a module's prefix cannot move the results; use `experiment`")
        # A user's own Snakefile may hand its config over, with or without a file.
        whole = workflow.configfiles or config != workflow.config_settings.overwrite_config
        self.plan = Plan(load_config(config, from_file=bool(whole)))
        self.freshness = Freshness(self.plan)
        self._has_dag = False
        self._rule_names: set[str] = set()
        settings = workflow.output_settings
        self.hooks = RunHooks(self.plan, self.freshness, settings.verbose)
        self._quiet: QuietSnakemake | None = None
        if not workflow.is_main_process:
            return
        for warning in filter(None, (*self.plan.warnings, self.freshness.warning())):
            log.warning("%s", warning)
        if not (settings.verbose or settings.dryrun or settings.printshellcmds):
            self._quiet = QuietSnakemake(self._rule_names)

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

    def inputs(self, job: Path) -> list[str]:
        # A Snakefile is read before there is a DAG, so this waits for the first input function.
        if self._workflow.is_main_process and not self._has_dag:
            self._workflow.dag.forcefiles.update(map(str, self.freshness.to_redo))
            self._exempt_from_input_trigger()
        self._has_dag = True
        return list(
            map(str, (p for p in self.plan.jobs.inputs(job) if p in self.plan.jobs.by_output))
        )

    def _exempt_from_input_trigger(self) -> None:
        """A finished job no longer lists the checks that it waited for, which is no change.

        A user's own rules keep the trigger.
        """
        persistence = self._workflow.persistence
        changed = persistence._input_changed
        persistence._input_changed = lambda job, file=None: (
            not self._planned(job) and changed(job, file)
        )

    @cached_property
    def _by_log(self) -> dict[str, Path]:
        return {str(self.plan.jobs.log(job)): job for job in self.plan.jobs.by_output}

    def _planned(self, job: Any) -> Path | None:
        """The plan's name for a job of Snakemake's, unless that is the user's own."""
        return self._by_log.get(job.log[0]) if job.log else None

    def description_file(self, job: Path, inputs: Mapping[str, Any]) -> str:
        """The file that tells a job what to do, as a command line would overflow.

        Its name goes by its contents, so a second run cannot change what the first one's jobs read.
        """
        description = self.freshness.describe(job)
        fields = dict(description.fields)
        for name in inputs.keys() & fields.keys():
            fields[name] = inputs[name] if isinstance(inputs[name], str) else list(inputs[name])
        content = description.model_copy(update={"fields": fields}).model_dump_json().encode()
        digest = hashlib.sha256(content).hexdigest()[:20]
        path = self.plan.run / "jobs/descriptions" / f"{digest}.json"
        if not (self._workflow.output_settings.dryrun or path.exists()):
            with written_whole(path) as partial:
                partial.write_bytes(content)
        return str(path)

    def start(self) -> None:
        _drop_default_rate_limit(self._workflow.scheduler)
        pending = list(self._workflow.dag.needrun_jobs())
        ours = {job: one for one in pending if (job := self._planned(one))}
        self.hooks.start(set(ours), any(one.name.endswith("tables") for one in pending))
        if self._quiet:
            self._rule_names.update(one.name for one in ours.values())
            self._rule_names.update(rule.name for rule in self._workflow.rules if rule.norun)
            self._quiet.running = True


class PlannedRule:
    """What a rule takes from the plan. Each method is a function of the rule's wildcards."""

    def __init__(self, workflow: PlannedWorkflow, name: str, pattern: str) -> None:
        self._workflow, self._name, self._pattern = workflow, name, pattern
        plan = workflow.plan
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

    def inputs(self, wildcards: Any) -> list[str]:
        """All the jobs that it waits for."""
        return self._workflow.inputs(self._job(wildcards))

    def input(self, field: str) -> Callable[[Any], str | list[str]]:
        """One field of its stage, where the file depends on more than the wildcards."""

        def paths(wildcards: Any) -> str | list[str]:
            value = getattr(self._workflow.plan.jobs.by_output[self._job(wildcards)], field)
            return str(value) if isinstance(value, Path) else list(map(str, value or ()))

        return paths

    def description(self, wildcards: Any, input: Any) -> str:
        """A named input of the rule takes the place of the stage's field of that name."""
        named = {name: paths for name, paths in input.items() if paths}
        return self._workflow.description_file(self._job(wildcards), named)
