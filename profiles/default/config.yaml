# Snakemake applies this by itself, since it lies beside the Snakefile.
rerun-incomplete: true
scheduler: greedy
