# {system} ends in @seed<N> for a further seed. {treebank} is <treebank>@<test set> where a model is
# scored on another treebank's test set.
job = planned.rule("assemble_model", "{system}/{treebank}")


rule assemble_model:
    """Join the trained parts into a movable model folder."""
    input: job.inputs
    output: directory(RUN + "/models/{system}/{treebank}")
    wildcard_constraints:
        system=planned.systems_with("assemble_model"),
    params: description=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = planned.rule("predict", "{system}/{treebank}/{kind}")


rule predict:
    """Parse a split's raw text, or its gold words."""
    input:
        model=job.input("model"),
        source=job.input("source"),
    output:
        conllu=RUN + "/predictions/{system}/{treebank}/{kind}.conllu",
        timing=RUN + "/predictions/{system}/{treebank}/{kind}.json",
    wildcard_constraints:
        system=planned.systems_with("predict"),
        kind="(?:dev|test)(?:-gold-segmentation)?",
    params: description=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = planned.rule("pool_folds", "{system}/{treebank}/{kind}")


rule pool_folds:
    """Join the predictions for the folds of a cross-validation."""
    input:
        checked=RUN + "/stages/check_folds/{treebank}",
        folds=job.input("folds"),
    output:
        conllu=RUN + "/predictions/{system}/{treebank}/{kind}.conllu",
        timing=RUN + "/predictions/{system}/{treebank}/{kind}.json",
    wildcard_constraints:
        system=planned.systems_with("pool_folds"),
        kind="cv(?:-gold-segmentation)?|out-of-fold",
    params: description=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = planned.rule("export_epe", "{system}/{treebank}/{kind}")


rule export_epe:
    """Write a prediction in the format of the Extrinsic Parser Evaluation."""
    input:
        prediction=RUN + "/predictions/{system}/{treebank}/{kind}.conllu",
        text=job.input("text"),
    output: RUN + "/predictions/{system}/{treebank}/{kind}.epe"
    params: description=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    localrule: True
    shell: RUN_JOB


job = planned.rule("epe_text", "{system}/{treebank}/{split}")


rule epe_text:
    """Put the text that an EPE file's offsets refer to beside it."""
    input:
        text=job.input("text"),
    output: RUN + "/predictions/{system}/{treebank}/{split}.txt"
    wildcard_constraints:
        split="dev|test",
    params: description=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    localrule: True
    shell: RUN_JOB


rule prediction_folder:
    """Make all of a system's predictions for a treebank, when their folder is asked for."""
    input: lambda wildcards: planned.files_in(f"predictions/{wildcards.system}/{wildcards.treebank}")
    # As an output, the folder would clash with the files in it.
    log: RUN + "/predictions/{system}/{treebank}"
