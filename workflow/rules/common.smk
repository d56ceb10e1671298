"""Plans the run, and says what happens as it starts and ends.

What a job reads depends on its system's settings and on its data, so each rule asks the plan:
`job.input("vectors")` is the output that has this job's vectors, if it has any. A training job's
folder is named after its settings and inputs, so systems and treebanks share equal work.
"""

from elmolex.experiments.workflow.rules import MAKE_TABLES, RUN_JOB, PlannedWorkflow, environment
from elmolex.reporting import reported

with reported():
    planned = PlannedWorkflow(config, bool(workflow.configfiles), workflow.basedir)
plan = planned.plan
RUN = str(plan.run)


wildcard_constraints:
    system="[^/]+",
    treebank="[^/]+",
    kind="(?:dev|test|cv)(?:-gold-segmentation)?",


onstart:
    planned.hooks.start()


onsuccess:
    planned.hooks.finish(succeeded=True)


onerror:
    planned.hooks.finish(succeeded=False)
