job = planned.rule("tira_folders", "folders")


rule tira_folders:
    """Write the input and gold folders."""
    input:
        test_sets=job.input("test_sets"),
        redo=job.redo,
    output:
        directory(f"{RUN}/tira/folders"),
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    conda: environment
    shell: RUN_JOB


job = planned.rule("tira_run", "{system}")


rule tira_run:
    """Run one system, as `elmolex tira` does."""
    input:
        folders=f"{RUN}/tira/folders",
        models=job.input("models"),
        redo=job.redo,
    output:
        directory(f"{RUN}/tira/outputs/{{system}}"),
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    conda: environment
    shell: RUN_JOB


job = planned.rule("tira_score", "{system}")


rule tira_score:
    """Score its outputs, with the macro average."""
    input:
        folders=f"{RUN}/tira/folders",
        outputs=f"{RUN}/tira/outputs/{{system}}",
        redo=job.redo,
    output:
        f"{RUN}/tira/scores/{{system}}.json",
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    conda: environment
    shell: RUN_JOB


rule tira:
    """Build a TIRA input folder from the test sets, run every system on it, and score them."""
    input: plan.tira_scores
