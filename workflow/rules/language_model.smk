job = Files("segment_raw_text")


rule segment_raw_text:
    """Segment and tag the language model's extra text."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = Files("language_model")


rule language_model:
    """Train the forward and backward language models (section 2.2)."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB
