"""Connecting Snakemake's rules to the plan."""
