"""The jobs on the way to a model, which systems and treebanks share.

Which of them a model needs depends on its settings and its data, so the planner names their inputs.
There is one rule for each subclass of TrainingStage.
"""

from elmolex.experiments.planning.plan import CHECKS
from elmolex.experiments.workflow.rules import training_stages

for stage in training_stages():
    job = planned.rule(stage.rule)

    rule:
        name: stage.rule
        input: job.inputs
        output: directory(f"{RUN}/stages/{stage.rule}/{{job}}")
        params: description=job.description
        log: job.log
        benchmark: job.benchmark
        threads: job.threads
        resources: **job.resources
        priority: int(issubclass(stage, CHECKS))
        shell: RUN_JOB

    if defined := getattr(rules, stage.rule, None):
        defined.rule.docstring = (stage.__doc__ or "").partition("\n")[0]
