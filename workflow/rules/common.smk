"""Connects the rules to the plan, which knows each job's inputs and settings by its output."""

import sys
from pathlib import Path

from elmolex.cli.reporting import reported
from elmolex.config.experiment import load_config
from elmolex.planning.plan import Plan
from elmolex.running.hooks import RunHooks

with reported():
    plan = Plan(load_config(config, from_file=bool(workflow.overwrite_configfiles)))

RUN = plan.run
hooks = RunHooks(plan)

# Progress goes to the log and, under the job's name, to the terminal.
RUN_JOB = (
    "( {sys.executable:q} -m elmolex.cli.job {rule} {params.fields:q} {output:q} {threads}"
    ' || {{ status=$?; echo "exit status $status"; exit $status; }} ) 2>&1'
    " | tee {log:q} | while IFS= read -r line;"
    """ do printf '[%s %s] %s\\n' {rule} {wildcards.job:q} "$line" >&2; done"""
)


class Files:
    """The paths, params and resources of one rule's jobs."""

    def __init__(self, rule, pattern=None):
        self.output = f"{RUN}/{pattern or f'stages/{rule}/{{job}}'}"
        self.log = f"{RUN}/logs/{rule}/{{job}}.log"
        self.benchmark = f"{RUN}/benchmarks/{rule}/{{job}}.tsv"
        estimates, path = plan.estimates, self._path
        self.threads = lambda wildcards: estimates.threads(path(wildcards))
        self.resources = {
            "mem_mb": lambda wildcards, attempt: estimates.megabytes(path(wildcards), attempt),
            "runtime": lambda wildcards, attempt: estimates.minutes(path(wildcards), attempt),
        }
        if plan.config.device != "cpu":
            self.resources["gpu"] = lambda wildcards: estimates.gpus(path(wildcards))

    def _path(self, wildcards):
        return Path(self.output.format(job=wildcards.job))

    def input(self, wildcards):
        return list(map(str, plan.inputs(self._path(wildcards))))

    def fields(self, wildcards):
        return plan.jobs.by_output[self._path(wildcards)].model_dump_json(exclude_defaults=True)
