job = planned.rule("join_shards", "{corpus}")


rule join_shards:
    """Join a corpus's parsed shards, and list the files that could not be read."""
    input:
        text=job.input("text"),
        parsed=job.input("parsed"),
    output:
        conllu=RUN + "/parsed/{corpus}.conllu",
        skipped=RUN + "/parsed/{corpus}.tsv",
    params: description=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


rule parse:
    """Parse every corpus, and train only what that takes."""
    input: lambda wildcards: planned.files_in("parsed")
