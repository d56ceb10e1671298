# These run where Snakemake does, as a cluster's nodes often have no network.
job = Files("download_treebank")


rule download_treebank:
    """Fetch a treebank at a release's tag, and verify it."""
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    priority: 1
    localrule: True
    shell: RUN_JOB


job = Files("download_lexicon")


rule download_lexicon:
    """Take a language's lexicon from UDLexicons."""
    output: job.output
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    priority: 1
    localrule: True
    shell: RUN_JOB


job = Files("download_vectors")


rule download_vectors:
    """Fetch a language's fastText vectors."""
    output: job.output
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    priority: 1
    localrule: True
    shell: RUN_JOB
