# snakemake --profile workflow/profiles/slurm, or elmolex run --profile elmolex-slurm.
# Needs the extra `slurm`. docs/workflow.md says how to name a partition and an account.
executor: slurm
jobs: 200
# Each retry gets twice the memory and time, and goes on from the last checkpoint.
retries: 3
latency-wait: 60
# Downloads run on the login node.
local-cores: 2
