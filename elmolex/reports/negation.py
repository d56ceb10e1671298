"""Table 4 of the UDPipe paper: negation resolution on each system's parses."""

from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.negation import MEASURES
from elmolex.evaluation.notes import left_out, origins, overlap_remark
from elmolex.reports.published import in_2017
from elmolex.reports.table import Cell, Number, Table, caption_of, number

_COUNTED_AS = {True: "missed", False: "left out"}
_FAVOURED = (
    "Where they are left out, the figures are by an earlier measure, which favours a system that "
    "breaks too often; do not compare them with those that count the words as missed."
)


def negation_table(experiment: Experiment) -> Table:
    found = [(one, negation) for one in experiment.results if (negation := one.first.negation)]
    rows: list[list[Cell]] = []
    for result, negation in sorted(found, key=lambda pair: not pair[1].whole_gold):
        figures = [getattr(negation, measure) for measure in MEASURES]
        scores = map(Number, (*figures, *negation.full_interval))
        treebank = result.first.treebank + " (LAS on dev)" * (result.first.split == "dev")
        las = number(result.metric("LAS"))
        las = las and las._replace(remark=overlap_remark([result]))
        cut_off = Number(negation.scope_words_lost, 0), _COUNTED_AS[negation.whole_gold]
        rows.append([result.first.system, treebank, las, *scores, *cut_off])
    for name, figures in in_2017("negation").items() if rows else ():
        rows.append([name, None, None, *map(Number, figures), *[None] * 4])
    header = ["system", "trained on", "LAS", *(name.replace("_", " ") for name in MEASURES)]
    caption = caption_of(
        f"{experiment.name}: F1 of negation resolution by Sherlock, with the cues given, for the "
        "first seed. The 95% interval is that of full negation. The published runs read the "
        "stories' own text, and ours a text rebuilt from the corpus's tokens. Cut off are the "
        "scope words that a wrong sentence break parts from their cue.",
        _FAVOURED * any(not negation.whole_gold for _, negation in found),
        left_out(experiment),
        origins(Experiment(experiment.name, (result.first for result, _ in found))),
    )
    return Table("negation", caption, rows, [*header, "from", "to", "cut off", "counted as"])
