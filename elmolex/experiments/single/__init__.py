"""Training one model, without Snakemake."""
