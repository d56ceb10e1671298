job = Files("tira_folders", "tira/{job}")


rule tira_folders:
    """Write the input and gold folders."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    wildcard_constraints: job="folders"
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = Files("tira_run", "tira/outputs/{job}")


rule tira_run:
    """Run one system, as `elmolex tira` does."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = Files("tira_score", "tira/scores/{job}.json")


rule tira_score:
    """Score its outputs, with the macro average."""
    input: job.input
    output: job.output
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB
