"""The tables that compare systems: the gains over a baseline, and the table that papers print."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from statistics import fmean

from elmolex.evaluation.alignment import RANKED_METRICS
from elmolex.evaluation.rounding import rounded
from elmolex.evaluation.significance import RESAMPLINGS, Interval
from elmolex.reports.gains import NOTES, UNTESTED, Gains
from elmolex.reports.recorded import Experiment, Result
from elmolex.reports.table import Cell, Number, Probability, Table, number

_TESTS = ("sentences", "seeds")


def compared_metrics(experiment: Experiment) -> list[str]:
    """Those that rank parsers, and UPOS if a system only tags."""
    ranked = [*RANKED_METRICS] if any(one.metric("LAS") for one in experiment.results) else []
    return ranked if experiment.headline == "LAS" else [*ranked, "UPOS"]


def gains_table(gains: Gains, metrics: Sequence[str] = ()) -> Table:
    experiment = gains.experiment
    rows: list[list[Cell]] = []
    notes: set[str] = set()
    comparisons = list(gains.comparisons())
    for metric in metrics or compared_metrics(experiment):
        for one in comparisons:
            if not (gain := gains.of(one.system, one.test_sets, metric, one.gold_words)):
                continue
            notes.update(gain.notes)
            rows.append(
                [
                    *(one.system, one.label, metric, one.split),
                    "gold words" if one.gold_words else "raw text",
                    None if gain.difference is None else Number(gain.difference, signed=True),
                    *_cells(gain.over_sentences),
                    *_cells(gain.over_seeds),
                    gain.verdict,
                    ", ".join(gain.notes),
                ]
            )
    header = ["system", "treebank", "metric", "split", "input", "gain"]
    header += (f"{part} ({test})" for test in _TESTS for part in ("from", "to", "p"))
    caption = (
        f"{experiment.name}: gains in F1 over {gains.baseline}, with 95% intervals and two-sided p:"
        f" over sentences by a paired bootstrap ({RESAMPLINGS:,} resamplings), and over seeds by "
        "Welch's t. A gain or loss needs p < 0.05 in each test that could be made."
    )
    if any(one.gold_words for one in comparisons):
        caption += " Against a system that starts from gold words, both scores are from gold words."
    caption += "".join(
        f" {note.capitalize()}: {why}." for note, why in NOTES.items() if note in notes
    )
    return Table("gains", caption, rows, [*header, "verdict", "note"])


def _cells(test: Interval | None) -> list[Cell]:
    if not test:
        return [None] * 3
    return [Number(test.low, signed=True), Number(test.high, signed=True), Probability(test.p)]


def paper_tables(experiment: Experiment, gains: Gains | None) -> Iterator[Table]:
    """Scores from gold words get tables of their own, so that no row mixes two inputs."""
    for gold_words in experiment.inputs:
        for metric in compared_metrics(experiment):
            yield _paper_table(experiment, gains, metric, gold_words)


def _paper_table(whole: Experiment, gains: Gains | None, metric: str, gold_words: bool) -> Table:
    view = whole.view(gold_words)
    systems = [s for s in view.systems if any(one.metric(metric) for one in view.of(s).values())]
    rows: list[list[Cell]] = []
    left_out = []
    for name in view.test_sets:
        cells = marked_scores(view, gains, metric, name)
        scored = [system for system, one in view.on(name).items() if one.metric(metric)]
        left_out += [f"{system} on {name}" for system in scored if system not in cells]
        if cells:
            label = _with_split(name, view[next(iter(cells)), name].first.split)
            rows.append([label, *map(cells.get, systems)])
    for split, members, names in (means := mean_groups(view, metric)):
        cells = marked_means(view, gains, metric, members, names)
        rows.append([_with_split(f"mean of {len(names)}", split), *map(cells.get, systems)])
    caption = (
        f"{whole.name}: {metric} from {'gold words and sentences' if gold_words else 'raw text'}. "
        "The best of a row is in bold. A mean is over the treebanks that its row's systems share."
    )
    if gains and gains.baseline in systems:
        caption += significance_legend(gains.baseline, (cell for row in rows for cell in row))
    if apart := [s for s in whole.systems if s not in view.systems]:
        why = "having no scores from gold words" if gold_words else "starting from gold words"
        caption += f" Left out for {why}: {', '.join(apart)}."
    if left_out:
        caption += f" Left out for being scored on other data: {', '.join(left_out)}."
    header = ["treebank", *(next(iter(view.of(s).values())).first.label for s in systems)]
    name = metric.lower() + ("-gold-words" if gold_words else "")
    return Table(name, caption + view.caveats, rows, header, footer_rows=len(means))


def significance_legend(baseline: str, cells: Iterable[Cell]) -> str:
    legend = (
        f" ↑ and ↓ mark a significant difference from {baseline}: p < 0.05 over sentences, and over"
        " seeds where there are several."
    )
    if any(isinstance(cell, Number) and cell.mark == UNTESTED for cell in cells):
        legend += f" {UNTESTED} marks a difference that could not be tested."
    return legend


def _with_split(label: str, split: str) -> str:
    return label if split == "test" else f"{label} ({split})"


def marked_scores(
    view: Experiment, gains: Gains | None, metric: str, name: str
) -> dict[str, Number]:
    """By system, the scores that are on the same data as the baseline's, or else the first's."""
    results = {system: one for system, one in view.on(name).items() if one.metric(metric)}
    if not results:
        return {}
    reference = results.get(gains.baseline if gains else "") or next(iter(results.values()))
    figures = {
        system: figure
        for system, one in results.items()
        if not one.differs_in_data(reference) and (figure := number(one.metric(metric)))
    }
    return _marked(figures, view, gains, metric, [name])


def mean_groups(view: Experiment, metric: str) -> list[tuple[str, list[str], list[str]]]:
    """A split, some systems, and the test sets of that split which they share."""
    groups = [
        (split, systems, names)
        for split in ("test", "cv", "dev")
        for systems, names in view.shared(partial(_has_score, split, metric))
    ]
    return [group for group in groups if len(group[2]) > 1] or groups[-1:]


def _has_score(split: str, metric: str, result: Result) -> bool:
    return result.first.split == split and metric in result.first.headline


def marked_means(
    view: Experiment, gains: Gains | None, metric: str, systems: Sequence[str], names: Sequence[str]
) -> dict[str, Number]:
    means = {s: Number(fmean(view[s, name].mean(metric) for name in names)) for s in systems}
    return _marked(means, view, gains, metric, names)


def _marked(
    figures: Mapping[str, Number],
    view: Experiment,
    gains: Gains | None,
    metric: str,
    names: Sequence[str],
) -> dict[str, Number]:
    """Scores that print alike are all the best."""
    best = rounded(max(figure.value for figure in figures.values()))
    marked = {}
    for system, figure in figures.items():
        gold_words = view[system, names[0]].first.from_gold_words
        gain = gains.of(system, names, metric, gold_words) if gains else None
        bold = len(figures) > 1 and rounded(figure.value) == best
        marked[system] = figure._replace(bold=bold, mark=gain.mark if gain else "")
    return marked
