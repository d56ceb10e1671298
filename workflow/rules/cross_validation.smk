# Each fold is trained as a treebank of its own, between split_fold and score_fold.


job = planned.rule("check_folds")


rule check_folds:
    """Keep the sentences that are cross-validated apart from those that are only trained on."""
    input:
        own=job.input("own"),
        others=job.input("others"),
        dev=job.input("dev"),
        corpus=job.input("corpus"),
        redo=job.redo,
    output:
        directory(job.folder),
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    priority: 1
    conda: environment
    shell: RUN_JOB


job = planned.rule("split_fold")


rule split_fold:
    """Write one fold's train.conllu, dev.conllu and test.conllu."""
    input:
        checked=job.input("checked"),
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


job = planned.rule("score_fold")


rule score_fold:
    """Parse a fold with the model that did not train on it, and write scores.json."""
    input:
        corpus=job.input("corpus"),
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


job = planned.rule("pool_folds", "{system}/{treebank}/{kind}")


rule pool_folds:
    """Join the predictions for the folds."""
    input:
        checked=f"{RUN}/stages/check_folds/{{treebank}}",
        folds=job.input("folds"),
        redo=job.redo,
    output:
        conllu=f"{RUN}/predictions/{{system}}/{{treebank}}/{{kind}}.conllu",
        timing=f"{RUN}/predictions/{{system}}/{{treebank}}/{{kind}}.json",
    wildcard_constraints:
        system=planned.systems_with("pool_folds"),
        kind="cv(?:-gold-segmentation)?|out-of-fold",
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    conda: environment
    shell: RUN_JOB
