# Snakemake applies this by itself, since it lies beside the Snakefile.
rerun-incomplete: true
scheduler: greedy
keep-going: true
# The workflow holds a lock of its own, which goes when it is killed.
nolock: true
