job = planned.rule("treebank_split", "{treebank}/{split}")


rule treebank_split:
    """Put a treebank's checked training, dev or test set, and its raw text, at a fixed path."""
    input:
        corpus=job.input("corpus"),
        redo=job.redo,
    output:
        conllu=f"{RUN}/data/{{treebank}}/{{split}}.conllu",
        text=f"{RUN}/data/{{treebank}}/{{split}}.txt",
    wildcard_constraints:
        split="train|dev|test|cv",
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    localrule: True
    conda: environment
    shell: RUN_JOB


job = planned.rule("check_overlap", "{treebank}")


rule check_overlap:
    """List the test sentences that occur in anything that is trained on."""
    input:
        test=f"{RUN}/stages/check_test_set/{{treebank}}",
        corpora=job.input("corpora"),
        redo=job.redo,
    output:
        f"{RUN}/overlap/{{treebank}}.tsv",
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    priority: 1
    conda: environment
    shell: RUN_JOB
