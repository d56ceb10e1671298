job = planned.rule("tira_folders", "folders")


rule tira_folders:
    """Write the input and gold folders."""
    input: job.inputs
    output: directory(RUN + "/tira/folders")
    params: description=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = planned.rule("tira_run", "{system}")


rule tira_run:
    """Run one system, as `elmolex tira` does."""
    input:
        folders=RUN + "/tira/folders",
        models=job.input("models"),
    output: directory(RUN + "/tira/outputs/{system}")
    params: description=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = planned.rule("tira_score", "{system}")


rule tira_score:
    """Score its outputs, with the macro average."""
    input:
        folders=RUN + "/tira/folders",
        outputs=RUN + "/tira/outputs/{system}",
    output: RUN + "/tira/scores/{system}.json"
    params: description=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


rule tira:
    """Build a TIRA input folder from the test sets, run every system on it, and score them."""
    input:
        plan.tira_scores,
