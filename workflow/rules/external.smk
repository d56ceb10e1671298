job = planned.rule("external_train", "{system}/{treebank}")


rule external_train:
    """Run an external system's training command."""
    input:
        train=f"{RUN}/data/{{treebank}}/train.conllu",
        dev=f"{RUN}/data/{{treebank}}/dev.conllu",
        redo=job.redo,
    output:
        directory(f"{RUN}/models/{{system}}/{{treebank}}"),
    wildcard_constraints:
        system=planned.systems_with("external_train"),
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    conda: environment
    shell: RUN_JOB


job = planned.rule("external_parse", "{system}/{treebank}/{kind}")


rule external_parse:
    """Run its parsing command, and check the output."""
    input:
        model=job.input("model"),
        text=job.input("text"),
        gold=job.input("gold"),
        redo=job.redo,
    output:
        conllu=f"{RUN}/predictions/{{system}}/{{treebank}}/{{kind}}.conllu",
        timing=f"{RUN}/predictions/{{system}}/{{treebank}}/{{kind}}.json",
    wildcard_constraints:
        system=planned.systems_with("external_parse"),
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    conda: environment
    shell: RUN_JOB


job = planned.rule("external_predictions", "{system}/{treebank}/{kind}")


rule external_predictions:
    """Check and copy a prediction that was made elsewhere."""
    input:
        gold=job.input("gold"),
        redo=job.redo,
    output:
        conllu=f"{RUN}/predictions/{{system}}/{{treebank}}/{{kind}}.conllu",
        timing=f"{RUN}/predictions/{{system}}/{{treebank}}/{{kind}}.json",
    wildcard_constraints:
        system=planned.systems_with("external_predictions"),
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    conda: environment
    shell: RUN_JOB
