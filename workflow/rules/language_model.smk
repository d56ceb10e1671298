job = Files("segment_raw_text")


rule segment_raw_text:
    """Segment and tag the language model's extra text."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: 1
    resources: mem_mb=2000, runtime="12h"
    shell: RUN_JOB


job = Files("language_model")


rule language_model:
    """Train the forward and backward language models (section 2.2)."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: plan.config.threads
    resources: mem_mb=8000, runtime="2d"
    shell: RUN_JOB
