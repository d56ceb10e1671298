job = Files("tira_folders", "tira/{job}")


rule tira_folders:
    """Write the input and gold folders."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    wildcard_constraints: job="folders"
    threads: 1
    resources: mem_mb=4000, runtime="4h"
    shell: RUN_JOB


job = Files("tira_run", "tira/outputs/{job}")


rule tira_run:
    """Run one system, as `elmolex tira` does."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: plan.config.threads
    resources: mem_mb=4000, runtime="4h"
    shell: RUN_JOB


job = Files("tira_score", "tira/scores/{job}.json")


rule tira_score:
    """Score its outputs, with the macro average."""
    input: job.input
    output: job.output
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: 1
    resources: mem_mb=4000, runtime="4h"
    shell: RUN_JOB
