# UDPipe: the baseline, and the segmentation and lemmas of ELMoLex. Each component is trained on
# its own into a model.udpipe, so that systems share it.


job = planned.rule("mix_treebanks")


rule mix_treebanks:
    """For a language with no data: a sample of every treebank, as train.conllu and dev.conllu."""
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


job = planned.rule("udpipe_tokenizer")


rule udpipe_tokenizer:
    """Learn to segment raw text into sentences, tokens and words."""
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
    conda: environment
    shell: RUN_JOB


job = planned.rule("udpipe_tagger")


rule udpipe_tagger:
    """Learn lemmas and tags."""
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
    conda: environment
    shell: RUN_JOB


job = planned.rule("udpipe_tagger_fold")


rule udpipe_tagger_fold:
    """Tag one fold of the training set with a tagger of the others, as dev.conllu."""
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
    conda: environment
    shell: RUN_JOB


job = planned.rule("word2vec")


rule word2vec:
    """Train form embeddings on the treebank, as forms.vec."""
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
    conda: environment
    shell: RUN_JOB


job = planned.rule("udpipe_parser")


rule udpipe_parser:
    """Learn the baseline's trees."""
    input:
        corpus=job.input("corpus"),
        tagger=job.input("tagger"),
        form_embeddings=job.input("form_embeddings"),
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
