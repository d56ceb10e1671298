# Models that are scored beside a system's own: on shares of the data, and with a sweep's values.


job = planned.rule("split_share")


rule split_share:
    """For a learning curve: write a share of the training set, as train.conllu."""
    input:
        corpus=job.input("corpus"),
        redo=job.redo,
    output:
        directory(job.folder),
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    conda: environment
    shell: RUN_JOB


job = planned.rule("score_share")


rule score_share:
    """Score the model of a share as the whole one is scored, and write scores.json."""
    input:
        corpus=job.input("corpus"),
        model=job.input("model"),
        gold=job.input("gold"),
        redo=job.redo,
    output:
        directory(job.folder),
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    conda: environment
    shell: RUN_JOB


job = planned.rule("score_trial")


rule score_trial:
    """Score one trial of a sweep on the dev set, and write scores.json."""
    input:
        corpus=job.input("corpus"),
        model=job.input("model"),
        redo=job.redo,
    output:
        directory(job.folder),
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    conda: environment
    shell: RUN_JOB
