# These read the user's files, and go first so that a mistake shows early. Such a file counts by its
# contents, in `digest`, and is an input only where a job downloads it.


job = planned.rule("check_treebank")


rule check_treebank:
    """Write a treebank's train.conllu and dev.conllu; with no dev set, a tenth is held out."""
    input:
        train=job.input("train"),
        dev=job.input("dev"),
        others=job.input("others"),
        # Scored files, whose sentences are taken out of borrowed data.
        tests=job.input("tests"),
        unseen=job.input("unseen"),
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


job = planned.rule("check_test_set")


rule check_test_set:
    """Write test.conllu, and its raw text as test.txt. No model reads them."""
    input:
        sources=job.input("sources"),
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


job = planned.rule("compile_lexicon")


rule compile_lexicon:
    """Write lexicon.json.gz, and measure how much of the training set it covers."""
    input:
        source=job.input("source"),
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


job = planned.rule("compile_vectors")


rule compile_vectors:
    """Write vectors.safetensors: the commonest words, and those of the training set."""
    input:
        source=job.input("source"),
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


job = planned.rule("check_raw_text")


rule check_raw_text:
    """Check the further text of a language model or a segmenter."""
    input:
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


job = planned.rule("check_tokenization")


rule check_tokenization:
    """Find another tool's tokens in the raw test text, and write them as test.conllu."""
    input:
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


job = planned.rule("check_udpipe_model")


rule check_udpipe_model:
    """Try a named UDPipe model, and copy it to model.udpipe."""
    input:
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


job = planned.rule("check_start_model")


rule check_start_model:
    """Copy the parts of a model that is trained further."""
    input:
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


job = planned.rule("check_transformer")


rule check_transformer:
    """Fetch and try the transformer, and write its revision to transformer.json."""
    input:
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
