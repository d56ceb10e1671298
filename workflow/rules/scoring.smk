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
    output:
        report(
            job.output,
            caption="../report/score.rst",
            category="Score files",
            labels=lambda wildcards: dict(zip(("system", "treebank"), wildcards.job.split("/"))),
        ),
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB
