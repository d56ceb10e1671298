job = Files("assemble_model", "models/{job}")


rule assemble_model:
    """Join the trained parts into a movable model folder."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = Files("predict", "predictions/{job}")


rule predict:
    """Parse the raw dev and test text, and the gold test words."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = Files("score", "scores/{job}.json")


rule score:
    """Run the official scorer and validator."""
    input: job.input
    output: job.output
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = Files("summarise", "{job}.tsv")


rule summarise:
    """Write the run's scores as one table."""
    input: job.input
    output: job.output
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    wildcard_constraints: job="summary"
    threads: job.threads
    resources: **job.resources
    localrule: True
    shell: RUN_JOB
