rule tables:
    """Rebuild results/tables/ and results/figures/ from results/scores/."""
    input:
        # With `record tables`, the scores come first.
        f"{RUN}/logs/record/record.log" if "record" in TARGETS else [],
    threads: 1
    resources:
        mem_mb=1000,
        runtime="10m",
    localrule: True
    shell:
        "{sys.executable:q} -m elmolex.experiments.workflow.tables"


if ONLY_TABLES and workflow.resource_settings.cores is None:
    workflow.resource_settings.cores = 1
