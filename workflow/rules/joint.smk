# What fast, best and their students add. Their one network for tags and trees is the rule `parser`.


job = planned.rule("segmenter")


rule segmenter:
    """Train a network to find sentences, tokens and the words of multiword tokens."""
    input:
        corpora=job.input("corpora"),
        checked=job.input("checked"),
        scored=job.input("scored"),
        transformer=job.input("transformer"),
        continue_from=job.input("continue_from"),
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


job = planned.rule("join_members")


rule join_members:
    """Make an ensemble of networks that were jobs of their own, and weigh them on the dev set."""
    input:
        members=job.input("members"),
        corpora=job.input("corpora"),
        vectors=job.input("vectors"),
        transformer=job.input("transformer"),
        continue_from=job.input("continue_from"),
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


job = planned.rule("mix_languages")


rule mix_languages:
    """For the multilingual model: some words of each treebank, as train.conllu and dev.conllu."""
    input:
        corpora=job.input("corpora"),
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


job = planned.rule("collect_labels")


rule collect_labels:
    """Gather a teacher's parse of raw text, without any sentence that scores its student."""
    input:
        manifest=job.input("manifest"),
        parsed=job.input("parsed"),
        scored=job.input("scored"),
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


job = planned.rule("student_segmenter")


rule student_segmenter:
    """Train a segmenter on a treebank and a sample of the teacher's labels."""
    input:
        corpora=job.input("corpora"),
        labelled=job.input("labelled"),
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


job = planned.rule("student_parser")


rule student_parser:
    """Train a parser on a treebank and the teacher's labels."""
    input:
        corpora=job.input("corpora"),
        labelled=job.input("labelled"),
        vectors=job.input("vectors"),
        continue_from=job.input("continue_from"),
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
