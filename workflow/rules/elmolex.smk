# The ELMoLex paper, after UDPipe's segmentation: a language model and a tagger feed the parser.
# A network's folder holds network/ (network.json and weights.safetensors) and history.json.
#
#   with a dev set      parser
#   with none           parser_fold (five) -> estimate_epochs -> parser
#   with little data    concatenate_sources -> transfer_parser


job = planned.rule("segment_raw_text")


rule segment_raw_text:
    """Segment and tag further text for the language model, as train.conllu."""
    input:
        checked=job.input("checked"),
        tokenizer=job.input("tokenizer"),
        tagger=job.input("tagger"),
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


job = planned.rule("language_model")


rule language_model:
    """Train the bidirectional language model, whose states give the ELMo features."""
    input:
        corpora=job.input("corpora"),
        extra_text=job.input("extra_text"),
        vectors=job.input("vectors"),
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


job = planned.rule("tagger")


rule tagger:
    """Train the tagger. It also writes the dev set with its tags, as dev.conllu."""
    input:
        # The checked treebank, and its lexicon.
        corpora=job.input("corpora"),
        vectors=job.input("vectors"),
        transformer=job.input("transformer"),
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


job = planned.rule("tagger_fold")


rule tagger_fold:
    """Tag one fold of the training set with a tagger of the others, as dev.conllu."""
    input:
        corpora=job.input("corpora"),
        vectors=job.input("vectors"),
        transformer=job.input("transformer"),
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


job = planned.rule("predicted_tags")


rule predicted_tags:
    """Write train.conllu and dev.conllu with gold trees, and tags of taggers that had not seen them."""
    input:
        corpus=job.input("corpus"),
        folds=job.input("folds"),
        tagger=job.input("tagger"),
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


job = planned.rule("parser_fold")


rule parser_fold:
    """With no dev set: train on four folds, and write the fifth's best epoch to history.json."""
    input:
        corpora=job.input("corpora"),
        vectors=job.input("vectors"),
        transformer=job.input("transformer"),
        # Language models: to mix states from, and to start from.
        elmo=job.input("elmo"),
        lm_init=job.input("lm_init"),
        # A parser to go on training.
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


job = planned.rule("estimate_epochs")


rule estimate_epochs:
    """Write the mean of the folds' best epochs to epochs.json."""
    input:
        folds=job.input("folds"),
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


job = planned.rule("parser")


rule parser:
    """Train the biaffine parser. That of fast and best predicts the tags and lemmas too."""
    input:
        # The treebank, with predicted tags if the parser reads any; its lexicon; related treebanks.
        corpora=job.input("corpora"),
        epoch_estimate=job.input("epoch_estimate"),
        vectors=job.input("vectors"),
        transformer=job.input("transformer"),
        # Language models: to mix states from, and to start from.
        elmo=job.input("elmo"),
        lm_init=job.input("lm_init"),
        # A parser to go on training.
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


job = planned.rule("concatenate_sources")


rule concatenate_sources:
    """With little or no data: join the source treebanks into one train.conllu and dev.conllu."""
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


job = planned.rule("transfer_parser")


rule transfer_parser:
    """Train a delexicalized parser on the sources: it has no vectors for their words."""
    input:
        corpora=job.input("corpora"),
        lexicons=job.input("lexicons"),
        transformer=job.input("transformer"),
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
