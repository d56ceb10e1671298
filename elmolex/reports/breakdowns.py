"""The tables and figures of errors: each system's F1 by relation, and by the two lengths."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from elmolex.evaluation.breakdown import ARC_LENGTH, LENGTHS, RELATION, ROOT, SENTENCE_LENGTH, TAG
from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.notes import notes
from elmolex.evaluation.results import Result
from elmolex.evaluation.rounding import rounded
from elmolex.reports import plotting
from elmolex.reports.table import Cell, Number, Table, caption_of

_MEANINGS = {
    RELATION: "Relations have no subtypes.",
    TAG: "",
    ARC_LENGTH: "The length is the distance in words to the head.",
    SENTENCE_LENGTH: "The length is the gold sentence's, in words.",
}
_LABELS_DRAWN, _BLOCKS_DRAWN = 18, 6


class _Block(NamedTuple):
    """Of one test set, or of several together. Both are by class, and `f1` also by system."""

    title: str
    words: "pd.Series[float]"
    f1: pd.DataFrame


class _Breakdown(NamedTuple):
    name: str
    by: str
    view: Experiment
    blocks: list[_Block]
    title: str
    notes: list[str]


def error_tables(experiment: Experiment) -> Iterator[Table]:
    for name, by, view, blocks, title, noted in _breakdowns(experiment):
        systems = [s for s in view.systems if any(s in block.f1 for block in blocks)]
        rows: list[list[Cell]] = []
        for block in blocks:
            for label, words in block.words.items():
                scores = block.f1.loc[[label]].iloc[0]
                best = rounded(scores.max()) if len(scores) > 1 else None
                cells = {s: Number(f1, bold=rounded(f1) == best) for s, f1 in scores.items()}
                rows.append([block.title, str(label), Number(words, 0), *map(cells.get, systems)])
        caption = caption_of(f"{title}.", "The best of a row is in bold, and is not tested.", noted)
        yield Table(name, caption, rows, ["treebank", by, "gold words", *systems])


def error_figures(experiment: Experiment) -> dict[str, Callable[[], Figure]]:
    return {one.name: partial(_figure, one) for one in _breakdowns(experiment)}


def _breakdowns(experiment: Experiment) -> Iterator[_Breakdown]:
    for gold_words in experiment.inputs:
        view, start = experiment.view(gold_words), "gold words" if gold_words else "raw text"
        for by, meaning in _MEANINGS.items():
            noted: list[str] = []
            if blocks := list(_blocks(view, by, noted)):
                name = f"errors-by-{by.replace(' ', '-')}" + "-gold-words" * gold_words
                title = f"{experiment.name}: {_metric(by)} by {by}, from {start}"
                method = f"Each is the F1 of those words, over all seeds. {meaning}".strip()
                yield _Breakdown(name, by, view, blocks, title, [method, *noted, *notes(view)])


def _metric(by: str) -> str:
    return "UPOS" if by == TAG else "LAS"


def _blocks(view: Experiment, by: str, noted: list[str]) -> Iterator[_Block]:
    """First the most results that can be pooled. Adds to `noted` what the reader must be told."""

    def is_counted(result: Result) -> bool:
        return all(by in score.errors.get(score.kind, ()) for score in result.seeds)

    pools = [one for one in view.shared(is_counted) if len(one.names) > 1]
    if pool := max(pools, key=lambda one: len(one.systems) * len(one.names), default=None):
        title = f"{len(pool.names)} pooled"
        noted.append(f"The {title} are the words of {', '.join(pool.names)} together.")
        yield _block(title, by, {s: [view[s, name] for name in pool.names] for s in pool.systems})
    left_out: list[str] = []
    for name in view.test_sets:
        results = view.on(name)
        counted = [result for result in results.values() if is_counted(result)]
        kept = {one.first.system: [one] for one in counted if not one.differs_in_data(counted[0])}
        alike = (s for s, one in results.items() if bool(one.metric("LAS")) == (by != TAG))
        left_out += (f"{system} on {name}" for system in alike if system not in kept)
        if kept:
            split = counted[0].first.split
            yield _block(name if split == "test" else f"{name} ({split})", by, kept)
    if left_out:
        noted.append(f"Left out, for other data or no error counts: {', '.join(left_out)}.")


def _block(title: str, by: str, results: dict[str, list[Result]]) -> _Block:
    counts = {system: _counts(own, by) for system, own in results.items()}
    words = next(iter(counts.values()))["gold"].loc[lambda gold: gold > 0]
    if by in LENGTHS:
        words = words.reindex(LENGTHS[by]).dropna()
    else:
        words = words.sort_values(ascending=False, kind="stable")
    f1 = {
        system: 200 / (one["gold"] / one["right"] + one["predicted"] / one["right_as_predicted"])
        for system, one in counts.items()
    }
    return _Block(title, words, pd.DataFrame(f1).reindex(words.index).fillna(0))


def _counts(results: Sequence[Result], by: str) -> pd.DataFrame:
    """By class: the mean over seeds, summed over the test sets."""
    rows = [
        (name, *(int(count) / len(result.seeds) for count in counts.split()))
        for result in results
        for score in result.seeds
        for name, counts in score.errors[score.kind][by].items()
    ]
    columns = ["class", "gold", "predicted", "right", "right_as_predicted"]
    return pd.DataFrame(rows, columns=columns).groupby("class").sum()


def _figure(breakdown: _Breakdown) -> Figure:
    _, by, view, blocks, title, noted = breakdown
    shown, looks = blocks[:_BLOCKS_DRAWN], plotting.looks(view.systems)
    is_length, most = by in LENGTHS, max(len(block.words) for block in shown)
    if len(shown) < len(blocks) or most > _LABELS_DRAWN:
        noted = ["The table has more rows.", *noted]
    height = 2.9 if is_length else 0.7 + 0.17 * min(most, _LABELS_DRAWN)
    noted = ["In brackets are the gold words.", *noted]
    figure, panels = plotting.panels(title, noted, len(shown), height, 2)
    for axes, block in zip(panels, shown, strict=True):
        f1, words = block.f1.head(_LABELS_DRAWN), block.words.head(_LABELS_DRAWN)
        labels = [f"{label} ({count:,.0f})" for label, count in words.items()]
        places = range(len(labels))
        for system in map(str, f1):
            points = (places, f1[system]) if is_length else (f1[system], places)
            axes.plot(*points, ls="", ms=5, mfc="none", label=system, **looks[system])
            if is_length:
                # The root has no length, so no line leads to it.
                line = f1[system].where(f1.index != ROOT)
                axes.plot(places, line, lw=1, color=looks[system]["color"])
        if is_length:
            axes.set_xticks(places, labels, rotation=35, ha="right", rotation_mode="anchor")
            axes.set(title=block.title, xlabel=by, ylabel=_metric(by))
        else:
            plotting.rows(axes, labels)
            axes.set(title=block.title, xlabel=_metric(by))
    plotting.legend(figure)
    return figure
