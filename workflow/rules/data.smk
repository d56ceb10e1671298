job = planned.rule("treebank_split", "{treebank}/{split}")


rule treebank_split:
    """Put a treebank's checked training, dev or test set, and its raw text, at a fixed path."""
    input:
        corpus=job.input("corpus"),
    output:
        conllu=RUN + "/data/{treebank}/{split}.conllu",
        text=RUN + "/data/{treebank}/{split}.txt",
    wildcard_constraints:
        split="train|dev|test|cv",
    params: description=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    localrule: True
    shell: RUN_JOB


job = planned.rule("check_overlap", "{treebank}")


rule check_overlap:
    """List the test sentences that occur in anything that is trained on."""
    input:
        test=RUN + "/stages/check_test_set/{treebank}",
        corpora=job.input("corpora"),
    output: RUN + "/overlap/{treebank}.tsv"
    params: description=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    priority: 1
    shell: RUN_JOB
