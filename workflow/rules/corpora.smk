job = planned.rule("split_text")


rule split_text:
    """Check a corpus's files, and cut their text into shards."""
    input:
        redo=job.redo,
    output:
        directory(job.folder),
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    priority: 1
    conda: environment
    shell: RUN_JOB


job = planned.rule("parse_shard")


rule parse_shard:
    """Parse one shard, as parsed.conllu."""
    input:
        text=job.input("text"),
        manifest=job.input("manifest"),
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


job = planned.rule("join_shards", "{corpus}")


rule join_shards:
    """Join a corpus's parsed shards, and list the files that could not be read."""
    input:
        text=job.input("text"),
        parsed=job.input("parsed"),
        redo=job.redo,
    output:
        conllu=f"{RUN}/parsed/{{corpus}}.conllu",
        skipped=f"{RUN}/parsed/{{corpus}}.tsv",
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    conda: environment
    shell: RUN_JOB


rule parse:
    """Parse every corpus, and train only what that takes."""
    input: lambda wildcards: planned.files_in("parsed")
