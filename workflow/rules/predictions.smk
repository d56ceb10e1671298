# {system} ends in @seed<N> for a further seed. {treebank} is <treebank>@<test set> where a model is
# scored on another treebank's test set.


job = planned.rule("assemble_model", "{system}/{treebank}")


rule assemble_model:
    """Join the trained parts into a movable model folder."""
    input:
        segmenter=job.input("segmenter"),
        boundaries=job.input("boundaries"),
        udpipe_tokenizer=job.input("udpipe_tokenizer"),
        udpipe_tagger=job.input("udpipe_tagger"),
        udpipe_parser=job.input("udpipe_parser"),
        tagger=job.input("tagger"),
        parser=job.input("parser"),
        lexicon=job.input("lexicon"),
        vectors=job.input("vectors"),
        transformer=job.input("transformer"),
        xpos_from=job.input("xpos_from"),
        labelled=job.input("labelled"),
        # A sweep's models, with their dev scores.
        trials=job.input("trials"),
        # All that led to those, for the provenance.
        jobs=job.input("jobs"),
        redo=job.redo,
    output:
        # Snakemake would delete the old folder, and with it what a user has put there.
        update(directory(f"{RUN}/models/{{system}}/{{treebank}}")),
    wildcard_constraints:
        system=planned.systems_with("assemble_model"),
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    conda: environment
    shell: RUN_JOB


job = planned.rule("predict", "{system}/{treebank}/{kind}")


rule predict:
    """Parse a split's raw text, or its gold words."""
    input:
        model=job.input("model"),
        source=job.input("source"),
        redo=job.redo,
    output:
        conllu=f"{RUN}/predictions/{{system}}/{{treebank}}/{{kind}}.conllu",
        timing=f"{RUN}/predictions/{{system}}/{{treebank}}/{{kind}}.json",
    wildcard_constraints:
        system=planned.systems_with("predict"),
        kind="(?:dev|test)(?:-gold-segmentation)?",
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    conda: environment
    shell: RUN_JOB


job = planned.rule("export_epe", "{system}/{treebank}/{kind}")


rule export_epe:
    """Write a prediction in the format of the Extrinsic Parser Evaluation."""
    input:
        prediction=f"{RUN}/predictions/{{system}}/{{treebank}}/{{kind}}.conllu",
        text=job.input("text"),
        redo=job.redo,
    output:
        f"{RUN}/predictions/{{system}}/{{treebank}}/{{kind}}.epe",
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    localrule: True
    conda: environment
    shell: RUN_JOB


job = planned.rule("epe_text", "{system}/{treebank}/{split}")


rule epe_text:
    """Put the text that an EPE file's offsets refer to beside it."""
    input:
        text=job.input("text"),
        redo=job.redo,
    output:
        f"{RUN}/predictions/{{system}}/{{treebank}}/{{split}}.txt",
    wildcard_constraints:
        split="dev|test|cv",
    params: digest=job.digest, job=job.description
    log: job.log
    benchmark: job.benchmark
    threads: job.threads
    resources: **job.resources
    localrule: True
    conda: environment
    shell: RUN_JOB


rule prediction_folder:
    """Make all of a system's predictions for a treebank, when their folder is asked for."""
    input: lambda wildcards: planned.files_in(f"predictions/{wildcards.system}/{wildcards.treebank}")
    # As an output, the folder would clash with the files in it.
    log: f"{RUN}/predictions/{{system}}/{{treebank}}"
