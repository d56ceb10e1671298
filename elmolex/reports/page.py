"""A run as one HTML page that needs no other file."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from elmolex.drawing.html import templates
from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.notes import notes, origins, overlap_remark
from elmolex.evaluation.results import Result
from elmolex.evaluation.rounding import rounded
from elmolex.evaluation.score_file import MAIN_METRICS, ScoreFile, read_score
from elmolex.reports.comparisons import (
    Marks,
    gains_table,
    mean_groups,
    significance_legend,
    untested,
)
from elmolex.reports.curves import learning
from elmolex.reports.errors import NO_WORD, Analysis
from elmolex.reports.gains import Gains, compared_metrics
from elmolex.reports.table import Number, caption_of, number

_METRICS = ("Sentences", *MAIN_METRICS)


class Mean(NamedTuple):
    label: str
    system: str
    split: str
    cells: dict[str, Number]
    remark: str


class Scores(NamedTuple):
    """The table of the scores from one input."""

    gold_words: bool
    metrics: list[str]
    rows: list[tuple[Result, list[Number | None], str]]
    """Each with its remark."""
    means: list[Mean]
    clocks: list[bool]
    """Whether a speed includes start-up. Each kind has a column of its own."""
    legend: str


def render_page(
    name: str, scores: Sequence[Path], analyses: Sequence[Path], failures: Sequence[ScoreFile] = ()
) -> str:
    found = [*map(read_score, scores), *failures]
    experiment = Experiment(name, found, [score.system for score in found])
    scored = [system for system in experiment.systems if experiment.of(system)]
    baseline = experiment.baseline or next(iter(scored), "")
    has_rivals = baseline in experiment.systems and len(experiment.systems) > 1
    gains = Gains(experiment, baseline) if has_rivals else None
    main = [metric for metric in compared_metrics(experiment) if metric in ("LAS", "UPOS")]
    table = gains_table(gains, main) if gains else None
    errors = [Analysis.model_validate_json(path.read_bytes()) for path in analyses]
    # All systems on a test set share one list.
    names = dict.fromkeys(tuple(one.examples.names) for one in errors)
    pages = templates(Path(__file__).with_name("templates"))
    pages.globals |= {"rounded": rounded, "learning": learning, "shade": _shade, "NO_WORD": NO_WORD}
    return pages.get_template("page.html").render(
        experiment=experiment,
        origins=caption_of(origins(experiment)),
        anchors={
            (one.first.system, one.first.name): n for n, one in enumerate(experiment.results, 1)
        },
        tables=[_scores(experiment, gains, gold_words) for gold_words in experiment.inputs],
        gains=table.without_empty_columns() if table and table.rows else None,
        analyses={(one.system, one.test_set): one for one in errors},
        sentence_names=list(map(list, names)),
    )


def _scores(experiment: Experiment, gains: Gains | None, gold_words: bool) -> Scores:
    view = experiment.view(gold_words)
    metrics = [metric for metric in _METRICS if any(one.metric(metric) for one in view.results)]
    tested = compared_metrics(experiment)
    marks = {m: Marks(view, gains if m in tested else None, m) for m in metrics}
    rows = []
    for name in view.test_sets:
        marked = {metric: marks[metric].scores(name) for metric in metrics}
        for system, one in ((s, one) for s in view.systems for one in view.states(s, name)):
            cells = [
                (None if one.apart else marked[metric].get(system)) or number(one.metric(metric))
                for metric in metrics
            ]
            rows.append((one, cells, ", ".join(filter(None, (one.remark, overlap_remark([one]))))))
    means: dict[tuple[object, ...], Mean] = {}
    for metric in metrics:
        for shared in (one for one in mean_groups(view, metric) if len(one.names) > 1):
            scope, _, names = shared
            for system, cell in marks[metric].means(shared).items():
                remark = overlap_remark([view[system, name] for name in names])
                row = Mean(f"mean of {len(names)}{scope.suffix}", system, scope.split, {}, remark)
                means.setdefault((system, scope, *names), row).cells[metric] = cell
    timed = (one.first for one in view.everything if one.first.words_per_cpu_second)
    clocks = [] if gold_words else sorted({bool(score.timed) for score in timed}, reverse=True)
    given = [gain for one in marks.values() for gain in one.gains]
    legend = caption_of(
        significance_legend(gains, given) if gains else untested(experiment),
        notes(view, view.means.values()),
    )
    return Scores(gold_words, metrics, rows, list(means.values()), clocks, legend)


def _shade(count: int, total: int) -> int:
    """From 1 to 5. The root keeps a rare confusion visible."""
    return math.ceil(5 * math.sqrt(count / total))
