# Snakemake applies this by itself, since it lies beside the Snakefile.
cores: all
logger: elmolex
keep-going: true
rerun-incomplete: true
scheduler: greedy
# The workflow holds a lock of its own, which goes when it is killed.
nolock: true
