# These run where Snakemake does, as a cluster's nodes often have no network.
job = planned.rule("download_treebank")


rule download_treebank:
    """Fetch a treebank at a release's tag, and verify it."""
    output: directory(RUN + "/stages/download_treebank/{job}")
    params: description=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    priority: 1
    localrule: True
    shell: RUN_JOB


job = planned.rule("download_lexicon")


rule download_lexicon:
    """Take a language's lexicon from UDLexicons."""
    output: RUN + "/stages/download_lexicon/{job}"
    params: description=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    priority: 1
    localrule: True
    shell: RUN_JOB


job = planned.rule("download_vectors")


rule download_vectors:
    """Fetch a language's fastText vectors."""
    output: RUN + "/stages/download_vectors/{job}"
    params: description=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    priority: 1
    localrule: True
    shell: RUN_JOB
