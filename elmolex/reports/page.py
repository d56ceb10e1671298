"""A run as one HTML page that needs no other file."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from elmolex.drawing.html import templates
from elmolex.evaluation.rounding import rounded
from elmolex.evaluation.score_file import MAIN_METRICS, read_score
from elmolex.reports.comparisons import (
    compared_metrics,
    gains_table,
    marked_means,
    marked_scores,
    mean_groups,
    significance_legend,
)
from elmolex.reports.curves import learning
from elmolex.reports.errors import NO_WORD, Analysis
from elmolex.reports.examples import MOST_EXAMPLES
from elmolex.reports.gains import Gains
from elmolex.reports.recorded import Experiment, Result
from elmolex.reports.table import Number, number

_METRICS = ("Sentences", *MAIN_METRICS)
_RESULTS_WITH_ALL_EXAMPLES = 60
"""A larger run lists fewer sentences for each error, so that its page stays of a usable size."""


class Mean(NamedTuple):
    label: str
    system: str
    split: str
    cells: dict[str, Number]


class Scores(NamedTuple):
    """The table of the scores from one input."""

    gold_words: bool
    metrics: list[str]
    rows: list[tuple[Result, list[Number | None]]]
    means: list[Mean]
    legend: str


def render_page(name: str, scores: Sequence[Path], analyses: Sequence[Path]) -> str:
    found = list(map(read_score, scores))
    experiment = Experiment(name, found, [score.system for score in found])
    gains = None
    if len(experiment.systems) > 1:
        gains = Gains(experiment, experiment.baseline or experiment.systems[0])
    main = [metric for metric in compared_metrics(experiment) if metric in ("LAS", "UPOS")]
    table = gains_table(gains, main) if gains else None
    errors = (Analysis.model_validate_json(path.read_bytes()) for path in analyses)
    share = MOST_EXAMPLES * _RESULTS_WITH_ALL_EXAMPLES // max(1, len(analyses))
    pages = templates(Path(__file__).with_name("templates"))
    pages.globals |= {"rounded": rounded, "learning": learning, "shade": _shade, "NO_WORD": NO_WORD}
    return pages.get_template("page.html").render(
        experiment=experiment,
        anchors={
            (one.first.system, one.first.name): n for n, one in enumerate(experiment.results, 1)
        },
        tables=[_scores(experiment, gains, gold_words) for gold_words in experiment.inputs],
        gains=table.without_empty_columns() if table and table.rows else None,
        analyses={(one.system, one.test_set): one for one in errors},
        most_examples=max(1, min(MOST_EXAMPLES, share)),
    )


def _scores(experiment: Experiment, gains: Gains | None, gold_words: bool) -> Scores:
    view = experiment.view(gold_words)
    metrics = [metric for metric in _METRICS if any(one.metric(metric) for one in view.results)]
    tested = compared_metrics(experiment)
    tests = {metric: gains if metric in tested else None for metric in metrics}
    rows = []
    for name in view.test_sets:
        marked = {metric: marked_scores(view, tests[metric], metric, name) for metric in metrics}
        for system, result in view.on(name).items():
            cells = [marked[m].get(system) or number(result.metric(m)) for m in metrics]
            rows.append((result, cells))
    means: dict[tuple[str, ...], Mean] = {}
    for metric in metrics:
        for split, systems, names in mean_groups(view, metric):
            if len(names) < 2:
                continue
            for system, cell in marked_means(view, tests[metric], metric, systems, names).items():
                row = Mean(f"mean of {len(names)}", system, split, {})
                means.setdefault((system, split, *names), row).cells[metric] = cell
    legend = ""
    if gains and gains.baseline in view.systems:
        legend = significance_legend(gains.baseline, (c for _, cells in rows for c in cells))
    return Scores(gold_words, metrics, rows, list(means.values()), legend)


def _shade(count: int, total: int) -> int:
    """From 1 to 5. The root keeps a rare confusion visible."""
    return math.ceil(5 * math.sqrt(count / total))
