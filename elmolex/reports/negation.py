"""Table 4 of the UDPipe paper: negation resolution on each system's parses."""

from elmolex.evaluation.negation import MEASURES
from elmolex.reports.published import in_2017
from elmolex.reports.recorded import Experiment
from elmolex.reports.table import Cell, Number, Table, number


def negation_table(experiment: Experiment) -> Table:
    rows: list[list[Cell]] = []
    shown = []
    for result in experiment.results:
        if negation := result.first.negation:
            shown.append(result.first)
            figures = [getattr(negation, measure) for measure in MEASURES]
            scores = map(Number, (*figures, *negation.full_interval))
            treebank = result.first.treebank + " (LAS on dev)" * (result.first.split == "dev")
            rows.append([result.first.system, treebank, number(result.metric("LAS")), *scores])
    for name, figures in in_2017("negation").items() if rows else ():
        rows.append([name, None, None, *map(Number, figures), None, None])
    header = ["system", "trained on", "LAS", *(name.replace("_", " ") for name in MEASURES)]
    caption = (
        f"{experiment.name}: F1 of negation resolution by Sherlock, with the cues given, for the "
        "first seed. The 95% interval is that of full negation. The published runs read the "
        "stories' own text, and ours a text rebuilt from the corpus's tokens."
    )
    caveats = Experiment(experiment.name, shown).caveats
    return Table("negation", caption + caveats, rows, [*header, "from", "to"])
