import sys

from snakemake.cli import get_argument_parser
from snakemake.utils import min_version

min_version("9.0")

# Snakemake does not tell a Snakefile its targets while reading it.
TARGETS = set(get_argument_parser().parse_args().targets if "tables" in sys.argv else ())


report: "workflow/report/workflow.rst"


# The tables need no config, no data and no run.
if TARGETS != {"tables"}:

    include: "workflow/rules/common.smk"

    rule all:
        """Train and score every system on every treebank."""
        input:
            plan.outputs,

    include: "workflow/rules/downloads.smk"
    include: "workflow/rules/training.smk"
    include: "workflow/rules/data.smk"
    include: "workflow/rules/predictions.smk"
    include: "workflow/rules/external.smk"
    include: "workflow/rules/scoring.smk"
    include: "workflow/rules/tira.smk"


include: "workflow/rules/tables.smk"
