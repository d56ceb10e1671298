job = planned.rule("score", "{system}/{treebank}")


rule score:
    """Run the official scorer and validator."""
    input:
        predictions=job.input("predictions"),
        gold=job.input("gold"),
        model=job.input("model"),
        jobs=job.input("jobs"),
        corpora=job.input("corpora"),
        folds=job.input("folds"),
        negation=job.input("negation"),
    output:
        report(
            RUN + "/scores/{system}/{treebank}.json",
            caption="../report/score.rst",
            category="Score files",
            labels={"system": "{system}", "treebank": "{treebank}"},
        ),
    params: description=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = planned.rule("analyse_errors", "{system}/{treebank}")


rule analyse_errors:
    """Count a prediction's errors, and pick sentences that show them."""
    input:
        predicted=job.input("predicted"),
        gold=job.input("gold"),
    output: RUN + "/errors/{system}/{treebank}.json"
    params: description=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = planned.rule("summarise", "summary")


rule summarise:
    """Write the run's scores as one table."""
    input: job.inputs
    output:
        report(
            RUN + "/summary.tsv",
            caption="../report/summary.rst",
            category="Results",
            labels={"file": "all metrics"},
        ),
    params: description=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    localrule: True
    shell: RUN_JOB


job = planned.rule("page", "report")


rule page:
    """Write the run's scores, curves and errors as one page."""
    input: job.inputs
    output:
        report(
            RUN + "/report.html",
            caption="../report/page.rst",
            category="Results",
            labels={"file": "page"},
        ),
    params: description=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    localrule: True
    shell: RUN_JOB


job = planned.rule("record", "record")


rule record:
    """Copy the run's scores to results/scores/, which is tracked."""
    input:
        plan.scores,
        plan.summary,
        plan.page,
        plan.overlaps,
        plan.exports,
    params: description=job.description
    log: job.log
    threads: job.threads
    resources: **job.resources
    localrule: True
    shell: RUN_JOB
