job = Files("analyse_errors", "errors/{job}.json")


rule analyse_errors:
    """Count a prediction's errors, and pick sentences that show some."""
    input: job.input
    output: job.output
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = Files("summarise", "{job}.tsv")


rule summarise:
    """Write the run's scores as one table."""
    input: job.input
    output:
        report(job.output, caption="../report/summary.rst", category="Results", labels={"file": "all metrics"}),
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    wildcard_constraints: job="summary"
    threads: job.threads
    resources: **job.resources
    localrule: True
    shell: RUN_JOB


job = Files("page", "{job}.html")


rule page:
    """Write the run's scores, curves and errors as one page."""
    input: job.input
    output:
        report(job.output, caption="../report/page.rst", category="Results", labels={"file": "page"}),
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    wildcard_constraints: job="report"
    threads: job.threads
    resources: **job.resources
    localrule: True
    shell: RUN_JOB
