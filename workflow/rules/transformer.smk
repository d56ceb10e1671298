job = Files("check_transformer")


rule check_transformer:
    """Download or check the pretrained transformer, and fix its revision."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    priority: 1
    shell: RUN_JOB


job = Files("mix_languages")


rule mix_languages:
    """Take the same number of words from every treebank, for the multilingual model."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = Files("segmenter")


rule segmenter:
    """Train a network to find where tokens and sentences end."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = Files("choose_boundaries")


rule choose_boundaries:
    """Compare the segmenter with UDPipe on held-out sentences, and keep the better."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB
