from snakemake.utils import min_version

min_version("9.27")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"


rule all:
    """Train and score every system on every treebank, and parse every corpus."""
    input: plan.outputs


# From the user's files to trained parts.
include: "workflow/rules/downloads.smk"
include: "workflow/rules/checks.smk"
include: "workflow/rules/udpipe.smk"
include: "workflow/rules/elmolex.smk"
include: "workflow/rules/joint.smk"
# From those to models, predictions and scores.
include: "workflow/rules/data.smk"
include: "workflow/rules/predictions.smk"
include: "workflow/rules/external.smk"
include: "workflow/rules/cross_validation.smk"
include: "workflow/rules/trials.smk"
include: "workflow/rules/scoring.smk"
include: "workflow/rules/corpora.smk"
include: "workflow/rules/tira.smk"


with reported():
    planned.refuse_prefix(getattr(rules, "summarise", None))
