"""The tables that compare systems: the gains over a baseline, and the table that papers print."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from elmolex.evaluation.experiment import Experiment, Shared
from elmolex.evaluation.notes import notes, origins, overlap_remark
from elmolex.evaluation.results import FAILED
from elmolex.evaluation.rounding import rounded
from elmolex.evaluation.significance import RESAMPLINGS, Interval
from elmolex.reports.gains import NOTES, UNTESTED, Gain, Gains, compared_metrics
from elmolex.reports.table import Cell, Number, Probability, Table, caption_of, number

_TESTS = ("sentences", "seeds")


def gains_table(gains: Gains, metrics: Sequence[str] = ()) -> Table:
    experiment = gains.experiment
    shown = {key: gain for key, gain in gains.rows.items() if not metrics or key[0] in metrics}
    rows: list[list[Cell]] = []
    for (metric, one), gain in shown.items():
        result, count = experiment.states(one.system, one.test_sets[0])[0], len(one.test_sets)
        label = one.test_sets[0] if count == 1 else f"mean of {count}{result.scope.suffix}"
        sides = (experiment.get(s, n) for s in (one.system, gains.baseline) for n in one.test_sets)
        remark = overlap_remark(list(filter(None, sides)))
        rows.append(
            [
                *(one.system, label, metric, "" if gain.failed else result.first.split),
                "gold words" if one.gold_words else "raw text",
                None if (by := gain.difference) is None else Number(by, signed=True, remark=remark),
                *_cells(gain.over_sentences),
                *_cells(gain.over_seeds),
                None if gain.corrected_p is None else Probability(gain.corrected_p),
                gain.verdict,
                ", ".join(gain.notes),
            ]
        )
    header = ["system", "treebank", "metric", "split", "input", "gain"]
    header += (f"{part} ({test})" for test in _TESTS for part in ("from", "to", "p"))
    noted = {note for gain in shown.values() for note in gain.notes}
    caption = caption_of(
        f"{experiment.name}: gains in F1 over {gains.baseline}.",
        _methods(gains, list(shown.values())),
        "Against a system that starts from gold words, both scores are from gold words."
        * any(one.gold_words for _, one in shown),
        (f"{note.capitalize()}: {why}." for note, why in NOTES.items() if note in noted),
        notes(experiment, experiment.means.values()),
    )
    return Table("gains", caption, rows, [*header, "p (Holm)", "verdict", "note"])


def _methods(gains: Gains, shown: Sequence[Gain]) -> Iterator[str]:
    """Names only the tests that were made."""
    made = []
    if any(gain.over_sentences for gain in shown):
        made.append(f"over sentences by a paired bootstrap ({RESAMPLINGS:,} resamplings)")
    if any(gain.over_seeds for gain in shown):
        made.append("over seeds by Welch's t")
    if made:
        yield f"The 95% intervals and two-sided p are {', and '.join(made)}."
    if any(gain.corrected_p is not None for gain in shown):
        count = sum(gain.corrected_p is not None for gain in gains.rows.values())
        yield (
            f"A gain or loss needs p < 0.05 in each test of its row, after Holm's correction for "
            f"{count:,} comparison(s) in {', '.join(compared_metrics(gains.experiment))}."
        )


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
    scored = {one.first.system for one in view.results if one.metric(metric)}
    systems = [s for s in view.systems if s in scored or not view.of(s)]
    marks = Marks(view, gains, metric)
    rows: list[list[Cell]] = []
    left_out = []
    for name in view.test_sets:
        figures, results = marks.scores(name), view.on(name)
        left_out += [
            f"{s} on {name}"
            for s, one in results.items()
            if one.metric(metric) and s not in figures
        ]
        cells = [_with_remarks(view, system, [name], figures.get(system)) for system in systems]
        if any(cells):
            split = results[next(iter(figures))].first.split if figures else "test"
            rows.append([_with_split(name, split), *cells])
    for one in (means := mean_groups(view, metric)):
        figures = marks.means(one)
        label = _with_split(f"mean of {len(one.names)}{one.scope.suffix}", one.scope.split)
        cells = [
            _with_remarks(view, s, one.names, figures[s]) if s in figures else None for s in systems
        ]
        rows.append([label, *cells])
    apart = [s for s in whole.systems if s not in view.systems]
    why = "having no scores from gold words" if gold_words else "starting from gold words"
    taggers = [s for s in view.systems if s not in systems]
    caption = caption_of(
        f"{whole.name}: {metric} from {'gold words and sentences' if gold_words else 'raw text'}. "
        "The best of a row is in bold. A mean is over the treebanks that its row's systems share.",
        significance_legend(gains, marks.gains) if gains else untested(whole),
        f"Left out for {why}: {', '.join(apart)}." * bool(apart),
        f"Left out for only tagging: {', '.join(taggers)}." * bool(taggers),
        f"Left out for being scored on other data: {', '.join(left_out)}." * bool(left_out),
        notes(view, view.means.values()),
        origins(view),
    )
    name = metric.lower() + ("-gold-words" if gold_words else "")
    header = ["treebank", *map(view.label, systems)]
    return Table(name, caption, rows, header, footer_rows=len(means))


def _with_remarks(view: Experiment, system: str, names: Sequence[str], one: Number | None) -> Cell:
    if not one:
        return FAILED if view.failure(system, names[0]) else None
    remarks = [overlap_remark([view[system, name] for name in names])]
    if len(names) == 1 and (failure := view.failure(system, names[0])):
        remarks.append(f"{failure.seed_names} {FAILED}")
    return one._replace(remark=", ".join(filter(None, remarks)))


def untested(experiment: Experiment) -> str:
    """Of an experiment that has no `Gains`."""
    name = experiment.baseline
    return f"Nothing is tested, since the baseline, {name}, has no scores." if name else ""


def significance_legend(gains: Gains, marked: Sequence[Gain]) -> Iterator[str]:
    """Names only the tests that were made."""
    if tested := [gain for gain in marked if gain.corrected_p is not None]:
        counts = (
            sum(bool(gain.over_sentences) for gain in tested),
            sum(bool(gain.over_seeds) for gain in tested),
        )
        made = [
            f"over {test}" + " where the table of gains has that test" * (count < len(tested))
            for test, count in zip(_TESTS, counts, strict=True)
            if count
        ]
        yield (
            f"↑ and ↓ mark a significant difference from {gains.baseline}: p < 0.05 after Holm's "
            f"correction, {', and '.join(made)}."
        )
    if len(tested) < len(marked):
        yield f"{UNTESTED} marks a difference from {gains.baseline} that could not be tested."


def _with_split(label: str, split: str) -> str:
    return label if split == "test" else f"{label} ({split})"


def mean_groups(view: Experiment, metric: str) -> list[Shared]:
    groups = view.shared(lambda result: result.metric(metric))
    return [one for one in groups if len(one.names) > 1] if view.test_sets[1:] else groups[:1]


class Marks:
    """One metric's figures, with the best in bold and the significant marked."""

    def __init__(self, view: Experiment, gains: Gains | None, metric: str) -> None:
        self._view, self._metric = view, metric
        self._tests = gains if gains and gains.baseline in view.systems else None
        self.gains: list[Gain] = []
        """Those behind the marks that were given."""

    def scores(self, name: str) -> dict[str, Number]:
        """By system, those that are on the same data as the baseline's, or else the first's."""
        results = {s: one for s, one in self._view.on(name).items() if one.metric(self._metric)}
        if not results:
            return {}
        baseline = self._tests.baseline if self._tests else ""
        reference = results.get(baseline) or next(iter(results.values()))
        figures = {
            system: figure
            for system, one in results.items()
            if not one.differs_in_data(reference) and (figure := number(one.metric(self._metric)))
        }
        return self._marked(figures, [name])

    def means(self, shared: Shared) -> dict[str, Number]:
        means = {
            system: Number(fmean(self._view[system, n].mean(self._metric) for n in shared.names))
            for system in shared.systems
        }
        return self._marked(means, shared.names)

    def _marked(self, figures: Mapping[str, Number], names: Sequence[str]) -> dict[str, Number]:
        """Scores that print alike are all the best."""
        best = rounded(max(figure.value for figure in figures.values()))
        marked = {}
        for system, figure in figures.items():
            gold_words = self._view[system, names[0]].first.from_gold_words
            gain = self._tests.of(system, names, self._metric, gold_words) if self._tests else None
            self.gains += filter(None, [gain])
            bold = len(figures) > 1 and rounded(figure.value) == best
            marked[system] = figure._replace(bold=bold, mark=gain.mark if gain else "")
        return marked
