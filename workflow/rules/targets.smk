rule all:
    """Train and score every system on every treebank."""
    input:
        plan.summary,
        plan.page,
        *plan.models.values(),


rule tira:
    """Build a TIRA input folder from the test sets, run every system on it, and score them."""
    input:
        plan.tira_scores,


rule record:
    """Copy the run's scores to results/scores/, which is tracked."""
    input:
        plan.summary,
        plan.page,
        plan.scores,
    params:
        fields=plan.record.model_dump_json(),
    log:
        f"{RUN}/logs/record.log",
    threads: 1
    resources:
        mem_mb=500,
        runtime="10m",
    localrule: True
    shell:
        "{sys.executable:q} -m elmolex.cli.job record {params.fields:q} {plan.recorded:q} 1"
        " 2>&1 | tee {log:q}"


onstart:
    pending = list(workflow.dag.needrun_jobs())
    with reported():
        hooks.start(
            outputs=[str(output) for job in pending for output in job.output],
            records=any(job.name == "record" for job in pending),
        )


onsuccess:
    hooks.succeeded()


onerror:
    hooks.failed()
