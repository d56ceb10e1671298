# Snakemake applies this by itself, since it lies beside the Snakefile.
rerun-incomplete: true
scheduler: greedy
keep-going: true
# The workflow holds a lock of its own, which goes when it is killed.
nolock: true
# Not `input`: a finished job no longer lists the checks that it waited for. The workflow finds
# changed settings and changed data by itself.
rerun-triggers: [mtime, params, code, software-env]
