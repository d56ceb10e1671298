# These run where Snakemake does, as a cluster's nodes often have no network.


job = planned.rule("download_treebank")


rule download_treebank:
    """Fetch a treebank at a release's tag, and verify it."""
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
    localrule: True
    conda: environment
    shell: RUN_JOB


job = planned.rule("download_lexicon")


rule download_lexicon:
    """Take a language's lexicon from UDLexicons."""
    input:
        redo=job.redo,
    output:
        job.folder,
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    priority: 1
    localrule: True
    conda: environment
    shell: RUN_JOB


job = planned.rule("download_vectors")


rule download_vectors:
    """Fetch a language's fastText vectors."""
    input:
        redo=job.redo,
    output:
        job.folder,
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    priority: 1
    localrule: True
    conda: environment
    shell: RUN_JOB
