"""Tables 2 and 4 of the UDPipe paper: EPE's downstream tasks on each system's parses."""

from collections.abc import Iterator

from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.extraction import Extraction
from elmolex.evaluation.negation import MEASURES
from elmolex.evaluation.notes import left_out, origins, overlap_remark
from elmolex.evaluation.results import Result
from elmolex.evaluation.significance import holm, verdict
from elmolex.reports.published import in_2017
from elmolex.reports.table import Cell, Number, Probability, Table, caption_of, number

_COUNTED_AS = {True: "missed", False: "left out"}
_FAVOURED = (
    "Where they are left out, the figures are by an earlier measure, which favours a system that "
    "breaks too often; do not compare them with those that count the words as missed."
)


def _parser(result: Result) -> list[Cell]:
    treebank = result.first.treebank + " (LAS on dev)" * (result.first.split == "dev")
    las = number(result.metric("LAS"))
    return [result.first.system, treebank, las and las._replace(remark=overlap_remark([result]))]


def _f1(found: Extraction | None) -> list[Cell]:
    return [*map(Number, (found.f1, *found.interval))] if found else [None] * 3


def downstream_table(experiment: Experiment) -> Table:
    """Without the parsers that have negation alone, for which there is a table of its own."""
    found = [one for one in experiment.results if _extractions(one)]
    rows: list[list[Cell]] = []
    for result in found:
        negation, opinions = result.first.negation, result.first.opinions
        row = [*_parser(result), *_f1(result.first.events)]
        row.append(Number(negation.full) if negation else None)
        for role in ("holders", "targets"):
            runs = (opinions.with_syntax, opinions.without_syntax) if opinions else ()
            row += [Number(run[role].f1) for run in runs] or [None, None]
        rows.append(row)
    for name, figures in in_2017("downstream").items() if rows else ():
        events, full, holders = map(Number, figures)
        rows.append([name, None, None, events, None, None, full, holders, None, None, None])
    header = ["system", "trained on", "LAS", "events", "from", "to", "negation"]
    header += ["holders", "holders, no syntax", "targets", "targets, no syntax"]
    caption = caption_of(
        f"{experiment.name}: F1 of EPE's three tasks, for the first seed. Events are TEES's on "
        "BioNLP 2009's dev set, with approximate spans and recursion, and a 95% interval over "
        "abstracts. Negation is Sherlock's full negation. Opinions' holders and targets are found "
        "by our own linear model with the expressions given, and are not EPE's figure. The "
        "published events are on the test set, and the published holders are by another system on "
        "MPQA, so both are context and no comparison.",
        left_out(experiment),
        origins(Experiment(experiment.name, (result.first for result in found))),
    )
    return Table("downstream", caption, rows, header, compact=True)


def _extractions(result: Result) -> dict[str, Extraction]:
    events, opinions = result.first.events, result.first.opinions
    return ({"events": events} if events else {}) | (opinions.with_syntax if opinions else {})


def _pairs(experiment: Experiment) -> Iterator[tuple[list[Cell], Extraction, Extraction]]:
    """The labels of each comparison, and its two sides."""
    found = [one for one in experiment.results if _extractions(one)]
    found.sort(key=lambda one: one.first.headline.get("LAS", 0))
    for result in found[1:]:
        weakest = f"{found[0].first.system} ({found[0].first.treebank})"
        for task, ours in _extractions(result).items():
            if theirs := _extractions(found[0]).get(task):
                yield [*_parser(result), task, weakest], ours, theirs
    for result in found:
        if opinions := result.first.opinions:
            for role, ours in opinions.with_syntax.items():
                yield [*_parser(result), role, "no syntax"], ours, opinions.without_syntax[role]


def downstream_gains_table(experiment: Experiment) -> Table:
    tested = [
        (labels, ours.f1 - theirs.f1, interval)
        for labels, ours, theirs in _pairs(experiment)
        if (interval := ours.gain_over(theirs))
    ]
    corrected = holm({place: interval.p for place, (*_, interval) in enumerate(tested)})
    rows: list[list[Cell]] = []
    for place, (labels, gain, (low, high, _)) in enumerate(tested):
        figures = (Number(one, signed=True) for one in (gain, low, high))
        rows.append([*labels, *figures, Probability(p := corrected[place]), verdict(gain, p)])
    header = ["system", "trained on", "LAS", "task", "over", "gain", "from", "to", "p (Holm)"]
    caption = caption_of(
        f"{experiment.name}: gains in F1 downstream, over the parser with the lowest LAS and over "
        "the opinion model with no syntax, for the first seed. The 95% intervals and two-sided p "
        "are by a paired bootstrap over abstracts or sentences, which leaves out the noise of "
        "training. Negation's scorer gives no counts that could be paired.",
        left_out(experiment),
    )
    return Table("downstream-gains", caption, rows, [*header, "verdict"], compact=True)


def negation_table(experiment: Experiment) -> Table:
    found = [(one, negation) for one in experiment.results if (negation := one.first.negation)]
    rows: list[list[Cell]] = []
    for result, negation in sorted(found, key=lambda pair: not pair[1].whole_gold):
        figures = [getattr(negation, measure) for measure in MEASURES]
        scores = map(Number, (*figures, *negation.full_interval))
        cut_off = Number(negation.scope_words_lost, 0), _COUNTED_AS[negation.whole_gold]
        rows.append([*_parser(result), *scores, *cut_off])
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
