job = Files("check_treebank")


rule check_treebank:
    """Check a treebank, hold out a dev set if it has none, and rebuild its raw text."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    priority: 1
    shell: RUN_JOB


job = Files("check_start_model")


rule check_start_model:
    """Check and copy the model that training starts from."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    priority: 1
    shell: RUN_JOB


job = Files("check_raw_text")


rule check_raw_text:
    """Read through the language model's extra text."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    priority: 1
    shell: RUN_JOB


job = Files("check_tokenization")


rule check_tokenization:
    """Find another tool's tokens in the raw test text."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    priority: 1
    shell: RUN_JOB


job = Files("compile_lexicon")


rule compile_lexicon:
    """Read a UDLexicons file or a UniMorph table."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    priority: 1
    shell: RUN_JOB


job = Files("compile_vectors")


rule compile_vectors:
    """Read the frequent words, and the training words, of a fastText file."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    priority: 1
    shell: RUN_JOB


job = Files("mix_treebanks")


rule mix_treebanks:
    """Take the same number of sentences from every treebank, for a mixed UDPipe model."""
    input: job.input
    output: directory(job.output)
    params: fields=job.fields
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    shell: RUN_JOB
