"""The figures. Markers and dashes tell their series apart, so colour is only an aid."""

import io
import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib import rc_context, style
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.notes import left_out, left_out_of_means, overlap_remark
from elmolex.evaluation.results import Result
from elmolex.reports import plotting
from elmolex.reports.breakdowns import error_figures
from elmolex.reports.leaderboard import leaderboard_figures
from elmolex.reports.published import BEST, ELMOLEX, STANZA, UDPIPE_2, in_2018, of_peers
from elmolex.reports.studies import Study, gains
from elmolex.reports.table import PUBLISHED
from elmolex.reports.trials import learning_curve_figure

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "figure.titlesize": 10.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "0.9",
    "legend.frameon": False,
    "text.parse_math": False,
    "pdf.fonttype": 42,
}
_DASHES = ("-", "--", "-.", ":")
_PUBLISHED_MARKERS = {ELMOLEX: "|", BEST: "x", STANZA: "+", UDPIPE_2: "2"}
_WITHOUT_DATES: dict[str, Any] = {"png": {"Software": None}, "pdf": {"CreationDate": None}}


def draw_figures(experiment: Experiment, study: Study | None) -> dict[str, bytes]:
    """By file name."""
    if not experiment.results:
        return {}
    drawings: dict[str, Callable[[], Figure | None]] = {"curves": lambda: _curves(experiment)}
    from_text = experiment.view(gold_words=False)
    if study and from_text.results:
        drawings[study.name] = lambda: _seeds(from_text)
        drawings["gains"] = lambda: _gains(study, from_text)
    else:
        drawings["systems"] = lambda: _systems(experiment)
        drawings["speed"] = lambda: _speed(from_text)
    if not study:
        drawings |= leaderboard_figures(experiment)
    drawings |= error_figures(experiment)
    drawings["learning-curve"] = lambda: learning_curve_figure(experiment)
    files = {}
    # A user's own matplotlibrc would change the bytes.
    with style.context("default"), rc_context(_STYLE):
        for name, draw in drawings.items():
            if not (figure := draw()):
                continue
            for suffix, metadata in _WITHOUT_DATES.items():
                figure.savefig(output := io.BytesIO(), format=suffix, dpi=130, metadata=metadata)
                files[f"{name}.{suffix}"] = output.getvalue()
    return files


def _notes(experiment: Experiment) -> Iterator[str]:
    yield from left_out(experiment)
    remarks = ((one.first, overlap_remark([one])) for one in experiment.results)
    if found := [f"{one.system} on {one.name}, {remark}" for one, remark in remarks if remark]:
        yield f"Scored words in training data: {'; '.join(found)}."


def _systems(experiment: Experiment) -> Figure:
    metric, looks = experiment.headline, plotting.looks(experiment.systems)
    columns: dict[str, dict[str, float]] = {name: {} for name in (*looks, *_PUBLISHED_MARKERS)}
    for result in experiment.results:
        columns[result.first.system][result.first.name] = result.mean(metric)
        for source, figures in (in_2018(result.first) | of_peers(result.first)).items():
            if source in columns and metric in figures:
                columns[source][result.first.name] = figures[metric]
    frame = pd.DataFrame(columns, experiment.test_sets, dtype=float).dropna(axis=1, how="all")
    frame = frame.loc[frame.max(axis=1).sort_values(ascending=False, kind="stable").index]
    note = f" ({PUBLISHED} published)" * any(name in frame for name in _PUBLISHED_MARKERS)
    title = f"{experiment.name}: systems by treebank{note}"
    figure, (axes,) = plotting.panels(title, _notes(experiment), 1, 0.8 + 0.2 * len(frame))
    labels = {result.first.system: result.first.label for result in experiment.results}
    for name in frame:
        published = {"color": "0.25", "marker": _PUBLISHED_MARKERS.get(str(name)), "ms": 7}
        look: dict[str, Any] = looks.get(str(name), published)
        label = labels.get(str(name), name)
        axes.plot(frame[name], range(len(frame)), ls="", mfc="none", mew=1.3, label=label, **look)
    plotting.rows(axes, list(frame.index))
    marked = ", or from gold words where marked" if any(experiment.inputs) else ""
    axes.set_xlabel(f"{metric} from raw text{marked}")
    plotting.legend(figure)
    return figure


def _timed_by(start_up: bool, result: Result) -> bool:
    # A UDPipe model that was handed in has hidden a part of the training time.
    return all(
        score.words_per_cpu_second
        and score.training_cpu_seconds
        and bool(score.timed) == start_up
        and "check_udpipe_model" not in score.training_cpu_seconds_by_rule
        for score in result.seeds
    )


def _speed(experiment: Experiment) -> Figure | None:
    """Of the most systems that one clock has timed on the same test sets."""
    blocks = [
        (one, start_up)
        for start_up in (True, False)
        for one in experiment.shared(partial(_timed_by, start_up))
    ]
    if not blocks:
        return None
    (scope, systems, names), start_up = max(blocks, key=lambda pair: len(pair[0].systems))
    metric, looks = experiment.headline, plotting.looks(experiment.systems)
    runs = [
        (system, name, one.headline[metric], one.words_per_cpu_second, one.training_cpu_seconds)
        for system in systems
        for name in names
        for one in experiment[system, name].seeds
    ]
    clock = "with" if start_up else "without"
    costs = [f"parsing, words per CPU second, {clock} start-up", "training, CPU minutes"]
    frame = pd.DataFrame(runs, columns=["system", "name", metric, *costs])
    frame = frame.groupby(["system", "name"]).mean().groupby("system").mean()
    frame[costs[1]] /= 60
    where = ", ".join(names) if len(names) < 4 else f"the same {len(names)} treebanks"
    absent = ", ".join(system for system in experiment.systems if system not in systems)
    notes = [
        *[f"Not timed there, or by another clock: {absent}."] * bool(absent),
        *left_out_of_means(experiment.means[system, scope] for system in systems),
        *_notes(experiment),
    ]
    title = f"{experiment.name}: accuracy against speed, on {where}"
    figure, panels = plotting.panels(title, notes, 2, 2.8)
    for axes, cost in zip(panels, costs, strict=True):
        for system in systems:
            point = frame[cost][system], frame[metric][system]
            axes.plot(*point, ms=8, **looks[system])
            axes.annotate(system, point, (0, 8), textcoords="offset points", ha="center")
        axes.set(xscale="log", xlabel=cost, ylabel=f"{metric} from raw text")
        axes.set_xlim(frame[cost].min() / 2, frame[cost].max() * 2)
        axes.margins(y=0.15)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    return figure


def _learning(result: Result) -> Iterator[tuple[str, "pd.Series[float]"]]:
    """The dev scores of the parser, or else of the tagger, by epoch: the mean over seeds."""
    if result.first.model_of:
        return
    for network, metric in (("parser", "LAS"), ("tagger", "UPOS")):
        found = (score.learning_curves.get(network) for score in result.seeds)
        if seeds := [curve.dev[metric] for curve in found if curve and metric in curve.dev]:
            means = pd.DataFrame(seeds, dtype=float).mean().dropna()
            yield metric, means.set_axis(means.index + 1)
            return


def _curves(experiment: Experiment) -> Figure | None:
    curves = {
        name: [(system, *found) for system, one in results.items() for found in _learning(one)]
        for name in experiment.test_sets
        if "@" not in name and (results := experiment.on(name))
    }
    names = sorted(filter(curves.get, curves), key=lambda name: -len(curves[name]))[
        : plotting.MOST_PANELS
    ]
    if not names:
        return None
    title = f"{experiment.name}: training curves by epoch, on the gold words that select the model"
    figure, panels = plotting.panels(title, left_out(experiment), len(names), 2.4)
    looks, dashes = (
        plotting.looks(experiment.systems),
        dict(zip(experiment.systems, cycle(_DASHES))),
    )
    for axes, name in zip(panels, names, strict=True):
        for place, (system, metric, curve) in enumerate(curves[name]):
            step = max(1, len(curve) // 6)
            (line,) = axes.plot(curve, label=system, lw=1, ms=5, mfc="none", **looks[system])
            line.set(linestyle=dashes[system], markevery=(place % step, step))
            axes.set(title=name, xlabel="epoch", ylabel=metric)
        if len(curves[name]) > 1:
            # The first epochs would squeeze the differences into a line.
            late = pd.concat(curve.iloc[len(curve) // 5 :] for *_, curve in curves[name])
            padding = max(0.2, (late.max() - late.min()) / 8)
            axes.set_ylim(late.min() - padding, late.max() + padding)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    plotting.legend(figure)
    return figure


def _seeds(experiment: Experiment) -> Figure:
    metric, systems = experiment.headline, experiment.systems
    names = list(filter(experiment.on, experiment.test_sets))
    title = f"{experiment.name}: {metric} from raw text"
    figure, panels = plotting.panels(
        title, _notes(experiment), len(names), 0.9 + 0.22 * len(systems)
    )
    for axes, name in zip(panels, names, strict=True):
        for system, result in experiment.on(name).items():
            row, values = systems.index(system), [one.headline[metric] for one in result.seeds]
            axes.plot(values, [row] * len(values), "o", color="0.4", mfc="none", label="a seed")
            axes.plot(result.mean(metric), row, "k|", ms=14, mew=2, label="mean")
        plotting.rows(axes, systems)
        axes.set(title=name, xlabel=f"{result.first.split} {metric}")
        axes.margins(x=0.12)
        axes.xaxis.set_major_locator(MaxNLocator(4))
    plotting.legend(figure)
    return figure


def _gains(study: Study, experiment: Experiment) -> Figure | None:
    if not (found := [one for one in gains(study, experiment) if one.difference is not None]):
        return None
    frame = pd.DataFrame(found).astype({"published": float})
    frame["margin"] = [
        (one.test.high - one.test.low) / 2 if one.test else math.nan for one in found
    ]
    frame["verdict"] = [one.verdict for one in found]
    questions, metric = frame.groupby("question", sort=False), study.measures[0]
    intervals = ", with 95% intervals over seeds" * bool(frame["margin"].notna().any())
    title = f"{experiment.name}: gains{intervals}"
    height = 1 + 0.24 * int(questions.size().max())
    figure, panels = plotting.panels(title, _notes(experiment), len(questions), height, 2)
    # On scales of their own, a gain of 0.1 would look as large as one of 2.
    for axes in panels[1:]:
        axes.sharex(panels[0])
    for axes, (question, rows) in zip(panels, questions, strict=True):
        places = range(len(rows))
        axes.axvline(0, color="k", lw=0.8)
        axes.errorbar(rows["difference"], places, xerr=rows["margin"], fmt="none", color="k")
        axes.plot(rows["difference"], places, "ko", mfc="w", label="measured")
        if (clear := rows["verdict"].isin(("gain", "loss"))).any():
            label = "significant after Holm's correction"
            axes.plot(rows["difference"].where(clear), places, "ko", label=label)
        if rows["published"].notna().any():
            axes.plot(
                rows["published"], places, "x", color=plotting.COLOURS[1], ms=8, label="published"
            )
        plotting.rows(axes, list(rows["test_set"]))
        axes.set(title=str(question), xlabel=f"gain in {metric}")
    plotting.legend(figure)
    return figure
