job = Files("parser_fold")


rule parser_fold:
    """Find the best epoch on one fold of a treebank that has no dev set (section 3)."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = Files("estimate_epochs")


rule estimate_epochs:
    """Average the folds' best epochs."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    localrule: True
    shell: RUN_JOB


job = Files("parser")


rule parser:
    """Train the biaffine parser (sections 2.1 to 2.3)."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = Files("transfer_parser")


rule transfer_parser:
    """Train a delexicalized parser on the concatenated sources (section 2.4)."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB
