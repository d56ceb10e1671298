job = planned.rule("score_downstream")


rule score_downstream:
    """Parse the corpus of one of EPE's tasks, and train and score the task's system on the parses."""
    input:
        model=job.input("model"),
        redo=job.redo,
    output:
        directory(job.folder),
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    conda: environment
    shell: RUN_JOB


job = planned.rule("score", "{system}/{treebank}")


rule score:
    """Run the official scorer and validator."""
    input:
        predictions=job.input("predictions"),
        gold=job.input("gold"),
        model=job.input("model"),
        folds=job.input("folds"),
        curve=job.input("curve"),
        downstream=job.input("downstream"),
        # For the provenance, and for the share of the scored words that was trained on.
        jobs=job.input("jobs"),
        corpora=job.input("corpora"),
        dev_of=job.input("dev_of"),
        held_out_of=job.input("held_out_of"),
        redo=job.redo,
    output:
        report(
            f"{RUN}/scores/{{system}}/{{treebank}}.json",
            caption="../report/score.rst",
            category="Score files",
            labels={"system": "{system}", "treebank": "{treebank}"},
        ),
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    conda: environment
    shell: RUN_JOB


job = planned.rule("analyse_errors", "{system}/{treebank}")


rule analyse_errors:
    """Count a prediction's errors, and pick sentences that show them."""
    input:
        predicted=job.input("predicted"),
        gold=job.input("gold"),
        redo=job.redo,
    output:
        f"{RUN}/errors/{{system}}/{{treebank}}.json",
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    conda: environment
    shell: RUN_JOB


job = planned.rule("summarise", "summary")


rule summarise:
    """Write the run's scores as one table."""
    input:
        scores=job.input("scores"),
        redo=job.redo,
    output:
        report(
            f"{RUN}/summary.tsv",
            caption="../report/summary.rst",
            category="Results",
            labels={"file": "all metrics"},
        ),
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    localrule: True
    conda: environment
    shell: RUN_JOB


job = planned.rule("page", "report")


rule page:
    """Write the run's scores, curves and errors as one page."""
    input:
        scores=job.input("scores"),
        analyses=job.input("analyses"),
        redo=job.redo,
    output:
        report(
            f"{RUN}/report.html",
            caption="../report/page.rst",
            category="Results",
            labels={"file": "page"},
        ),
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    localrule: True
    conda: environment
    shell: RUN_JOB


job = planned.rule("record", "record")


rule record:
    """Copy the run's scores to results/scores/, which is tracked."""
    input:
        scores=job.input("scores"),
        others=[plan.summary, plan.page, *plan.overlaps, *plan.exports],
        redo=job.redo,
    params: digest=job.digest, job=job.description
    log: job.log
    threads: job.threads
    resources: **job.resources
    localrule: True
    conda: environment
    shell: RUN_JOB


rule tables:
    """Rebuild results/tables/ and results/figures/ from results/scores/."""
    input: planned.tables_asked_for
    # With `record tables`, the scores come first, so that job makes the tables.
    params: when=planned.tables_left_to_record
    log: ".snakemake/elmolex/tables.log"
    resources: mem_mb=1000, runtime="10m"
    localrule: True
    conda: environment
    shell: MAKE_TABLES
