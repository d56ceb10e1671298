job = Files("tagger")


rule tagger:
    """Train the lexicon tagger (section 2.6)."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = Files("tagger_fold")


rule tagger_fold:
    """Tag one fold of the training set with a tagger trained on the others."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = Files("udpipe_tagger_fold")


rule udpipe_tagger_fold:
    """The same with UDPipe's tagger."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = Files("predicted_tags")


rule predicted_tags:
    """Gather the cross-fold tags on which the parser trains."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB
