job = Files("check_udpipe_model")


rule check_udpipe_model:
    """Check and copy a UDPipe model that the user names."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    priority: 1
    shell: RUN_JOB


job = Files("udpipe_tokenizer")


rule udpipe_tokenizer:
    """Train UDPipe's tokenizer and sentence splitter."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = Files("udpipe_tagger")


rule udpipe_tagger:
    """Train UDPipe's tagger and lemmatizer."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = Files("word2vec")


rule word2vec:
    """Train the form embeddings that UDPipe's parser starts from."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB


job = Files("udpipe_parser")


rule udpipe_parser:
    """Train UDPipe's parser, on its tagger's tags."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB
