"""Plans the run, and says what happens as it starts and ends."""

from elmolex.reporting import reported
from elmolex.experiments.workflow.rules import RUN_JOB, PlannedWorkflow

with reported():
    planned = PlannedWorkflow(workflow, config)

plan = planned.plan
RUN = str(plan.run)


wildcard_constraints:
    system="[^/]+",
    treebank="[^/]+",
    kind="(?:dev|test|cv)(?:-gold-segmentation)?",


def start(log):
    with reported():
        planned.start()


def succeeded(log):
    with reported():
        planned.hooks.succeeded()


def failed(log):
    with reported():
        planned.hooks.failed()


# As `onstart:` and the others do, which Snakemake ignores in a module.
workflow._onstart, workflow._onsuccess, workflow._onerror = start, succeeded, failed
