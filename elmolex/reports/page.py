"""A run as one HTML page that needs no other file."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from elmolex.drawing.html import templates
from elmolex.evaluation.score_file import MAIN_METRICS, read_score
from elmolex.reports.errors import NO_WORD, Analysis
from elmolex.reports.recorded import Experiment, Result
from elmolex.reports.table import number

_METRICS = ("Sentences", *MAIN_METRICS)


class Chart(NamedTuple):
    """Its points run from 0 to 1."""

    title: str
    epochs: int
    kept: int
    low: float
    high: float
    points: list[tuple[float, float]]


def render_page(name: str, scores: Sequence[Path], analyses: Sequence[Path]) -> str:
    found = list(map(read_score, scores))
    experiment = Experiment(name, found, [score.system for score in found])
    errors = (Analysis.model_validate_json(path.read_bytes()) for path in analyses)
    pages = templates(Path(__file__).with_name("templates"))
    pages.globals |= {"number": number, "charts": _charts, "shade": _shade, "NO_WORD": NO_WORD}
    return pages.get_template("page.html").render(
        experiment=experiment,
        metrics=[m for m in _METRICS if any(result.metric(m) for result in experiment.results)],
        analyses={(one.system, one.test_set): one for one in errors},
    )


def _charts(result: Result) -> Iterator[Chart]:
    for network, curve in result.first.learning_curves.items():
        metric = next((name for name in ("LAS", "UPOS") if name in curve.dev), None)
        series = {"training loss": curve.loss} | ({metric: curve.dev[metric]} if metric else {})
        for name, values in series.items():
            known = {epoch: value for epoch, value in enumerate(values) if value is not None}
            low, high, steps = min(known.values()), max(known.values()), max(1, len(values) - 1)
            points = [
                (epoch / steps, (value - low) / (high - low) if high > low else 0.5)
                for epoch, value in known.items()
            ]
            title = f"{network}: {'held-out ' * (name == metric)}{name}"
            yield Chart(title, len(values), curve.best_epoch, low, high, points)


def _shade(count: int, total: int) -> int:
    """From 1 to 5. The root keeps a rare confusion visible."""
    return math.ceil(5 * math.sqrt(count / total))
