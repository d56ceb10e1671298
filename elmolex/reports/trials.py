"""The models beside a system's own: a sweep's trials, and those of a learning curve."""

import json
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, StrMethodFormatter

from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.notes import left_out
from elmolex.evaluation.results import Result, Spread
from elmolex.evaluation.score_file import MAIN_METRICS
from elmolex.reports import plotting
from elmolex.reports.table import OVERLAP, Cell, Number, Table, caption_of, number, overlap_cells


def sweep_table(experiment: Experiment) -> Table:
    rows: list[list[Cell]] = []
    for result in (one for one in experiment.results if not one.scope.out_of_domain):
        # Seeds that were recorded in separate runs have chosen separately.
        choices = {one.choice.model_dump_json(): one for one in result.seeds if one.choice}
        for score in choices.values():
            assert (choice := score.choice)
            for place, (values, dev) in enumerate(zip(score.sweep, choice.dev, strict=True)):
                text = ", ".join(f"{key} = {_text(value)}" for key, value in values.items())
                is_chosen = place == choice.chosen
                figure = Number(dev, bold=is_chosen)
                seeds = [one for one in result.seeds if one.choice == choice]
                test = Result(seeds).metric(choice.metric) if score.split == "test" else None
                last = figure, "yes" * is_chosen, number(test) if is_chosen else None
                rows.append([score.name, score.system, text, choice.metric, *last])
    caption = (
        f"{experiment.name}: each trial's F1 from raw text on the dev set, or else on a held-out "
        "tenth, as the mean over seeds. Only the chosen one is scored on the test set."
    )
    header = ["treebank", "system", "settings", "metric", "dev", "chosen", "test"]
    return Table("sweep", caption, rows, header)


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class _Point(NamedTuple):
    share: float
    sentences: float
    metrics: dict[str, Spread]


def _points(result: Result) -> Iterator[_Point]:
    """A seed's score is the mean of its folds."""
    curves = [{folds[0].share: folds for folds in one.learning_curve} for one in result.seeds]
    shares = sorted(set().union(*curves))
    for share in shares if shares[1:] else ():
        seeds = [curve[share] for curve in curves if share in curve]
        metrics = {
            name: Spread(tuple(fmean(one.metrics[name] for one in folds) for folds in seeds))
            for name in MAIN_METRICS
            if all(name in one.metrics for folds in seeds for one in folds)
        }
        yield _Point(share, fmean(one.train_sentences for folds in seeds for one in folds), metrics)


def learning_curve_table(experiment: Experiment) -> Table:
    rows: list[list[Cell]] = [
        [
            *(result.first.name, result.first.system, result.first.curve_split),
            *(Number(100 * point.share, 1), Number(point.sentences, 0)),
            *(number(point.metrics.get(name)) for name in MAIN_METRICS),
            *overlap_cells([result]),
        ]
        for result in experiment.results
        for point in _points(result)
    ]
    caption = caption_of(
        f"{experiment.name}: F1 from raw text by the amount of training data. The sentences are a "
        "random share of the treebank's own, and each share holds the smaller ones.",
        "With folds, it is their mean." * any(one.cross_validation for one in experiment.scores),
        left_out(experiment),
    )
    header = ["treebank", "system", "split", "share %", "sentences", *MAIN_METRICS, *OVERLAP]
    return Table("learning-curve", caption, rows, header, compact=True)


def learning_curve_figure(experiment: Experiment) -> Figure | None:
    curves = defaultdict(list)
    for result in experiment.results:
        if points := list(_points(result)):
            curves[result.first.name].append((result, points))
    if not (names := list(curves)[: plotting.MOST_PANELS]):
        return None
    title = f"{experiment.name}: learning curves by the amount of data, from raw text"
    notes = [*left_out(experiment)]
    notes += ["The table has the other treebanks."] * (len(curves) > len(names))
    notes += ["A bar is the standard deviation over seeds."] * any(
        result.seeds[1:] for name in names for result, _ in curves[name]
    )
    figure, panels = plotting.panels(title, notes, len(names), 2.8)
    looks, metric = plotting.looks(experiment.systems), experiment.headline
    for axes, name in zip(panels, names, strict=True):
        for result, points in curves[name]:
            system, sizes = result.first.system, [one.sentences for one in points]
            means = [one.metrics[metric].mean for one in points]
            deviations = [one.metrics[metric].deviation or 0 for one in points]
            axes.plot(sizes, means, label=system, lw=1, ms=5, mfc="none", **looks[system])
            axes.errorbar(sizes, means, deviations, fmt="none", color=looks[system]["color"])
        axes.set(title=name, xscale="log", xlabel="training sentences")
        axes.set_ylabel(f"{result.first.curve_split} {metric}")
        axes.set_xticks(sizes)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.xaxis.set_minor_locator(NullLocator())
    plotting.legend(figure)
    return figure
