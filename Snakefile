import sys

from snakemake.cli import get_argument_parser
from snakemake.utils import min_version

min_version("9.0")

# Snakemake does not tell a Snakefile its targets while reading it.
# In a module, their names have the user's prefix.
ASKS_FOR_TABLES = any(argument.endswith("tables") for argument in sys.argv)
GIVEN = get_argument_parser().parse_args().targets if ASKS_FOR_TABLES else ()
TARGETS = {name for name in ("record", "tables") if workflow.modifier.modify_rulename(name) in GIVEN}
ONLY_TABLES = set(GIVEN) == {"tables"}


report: "workflow/report/workflow.rst"


# The tables need no config, no data and no run.
if not ONLY_TABLES:

    include: "workflow/rules/common.smk"

    rule all:
        """Train and score every system on every treebank, and parse every corpus."""
        input:
            plan.outputs,

    include: "workflow/rules/downloads.smk"
    include: "workflow/rules/training.smk"
    include: "workflow/rules/data.smk"
    include: "workflow/rules/predictions.smk"
    include: "workflow/rules/corpora.smk"
    include: "workflow/rules/external.smk"
    include: "workflow/rules/scoring.smk"
    include: "workflow/rules/tira.smk"


include: "workflow/rules/tables.smk"
