"""Connects the rules to the plan, which knows each job's inputs and settings by its output."""

import sys
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.experiment.config import load_config
from elmolex.experiment.plan import Plan

try:
    plan = Plan(load_config(config, from_file=bool(workflow.overwrite_configfiles)))
except ElmolexError as error:
    sys.exit(f"error: {error}")

RUN = plan.run
CHECKED = str(plan.checked)

# Progress goes to the log and, under the job's name, to the terminal.
RUN_JOB = (
    "{sys.executable:q} -m elmolex.cli.job {rule} {params.fields:q} {output:q} {threads} 2>&1"
    " | tee {log:q} | while IFS= read -r line;"
    """ do printf '[%s %s] %s\\n' {rule} {wildcards.job:q} "$line" >&2; done"""
)


class Files:
    """The paths and params of one rule's jobs."""

    def __init__(self, rule, pattern=None):
        self.output = f"{RUN}/{pattern or f'stages/{rule}/{{job}}'}"
        self.log = f"{RUN}/logs/{rule}/{{job}}.log"
        self.benchmark = f"{RUN}/benchmarks/{rule}/{{job}}.tsv"

    def _path(self, wildcards):
        return Path(self.output.format(job=wildcards.job))

    def input(self, wildcards):
        path = self._path(wildcards)
        gate = [CHECKED] if plan.waits_for_checks(path) else []
        return [*map(str, plan.jobs.by_output[path].inputs()), *gate]

    def fields(self, wildcards):
        return plan.jobs.by_output[self._path(wildcards)].model_dump_json(exclude_defaults=True)
