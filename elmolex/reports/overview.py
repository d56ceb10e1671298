"""The tables that every experiment gets: its scores and their averages."""

from collections import Counter
from statistics import mean

from elmolex.evaluation.alignment import RANKED_METRICS
from elmolex.evaluation.experiment import Experiment, Shared
from elmolex.evaluation.notes import notes, origins
from elmolex.evaluation.results import FAILED
from elmolex.evaluation.score_file import MAIN_METRICS
from elmolex.reports.published import BASELINE, BEST, ELMOLEX, against_the_rules, in_2018
from elmolex.reports.table import (
    OVERLAP,
    Cell,
    Number,
    Table,
    caption_of,
    number,
    overlap_cells,
)

_MOST_FAILURES_NAMED = 3


def scores_table(experiment: Experiment) -> Table:
    rows: list[list[Cell]] = []
    for one in experiment.everything:
        score, figures = one.first, map(number, map(one.metric, MAIN_METRICS))
        labels = score.name, score.label, "" if score.failure else score.split
        releases = ", ".join(sorted({seed.release for seed in one.seeds if seed.release}))
        precisions = ", ".join(sorted({seed.precision for seed in one.seeds if seed.precision}))
        last = *overlap_cells([one]), releases, precisions, one.remark
        rows.append([*labels, Number(len(one.seeds), 0), *figures, *last])
    header = ["treebank", "system", "split", "seeds", *MAIN_METRICS, *OVERLAP]
    title = f"{experiment.name}: F1 {_input(experiment)}."
    caption = caption_of(title, notes(experiment), origins(experiment))
    return Table("scores", caption, rows, [*header, "release", "precision", "note"])


def failures_table(experiment: Experiment) -> Table:
    rows: list[list[Cell]] = [
        [score.name, score.label, Number(score.seed, 0), score.failure]
        for result in experiment.failures
        for score in result.seeds
    ]
    caption = f"{experiment.name}: the results that failed. Only the leaderboard counts them, as 0."
    return Table("failures", caption, rows, ["treebank", "system", "seed", "cause"])


def _input(experiment: Experiment) -> str:
    return (
        "from raw text, or from gold words where marked"
        if any(experiment.inputs)
        else "from raw text"
    )


def shared_table(experiment: Experiment) -> Table:
    """Each block sets systems side by side on the test sets that they all have, on one input."""
    rows: list[list[Cell]] = []
    sets, labels, shown = [], Counter[str](), set[str]()
    views = list(map(experiment.view, experiment.inputs))
    for view in views:
        for scope, systems, names in _blocks(view):
            label = f"set of {len(names)}{scope.suffix}" + " from gold words" * any(view.inputs)
            label += f" ({scope.split})" * (scope.split != "test")
            labels[label] += 1
            label += f", no. {labels[label]}" * (labels[label] > 1)
            sets.append(f"The {label}: {', '.join(names)}.")
            shown.update(systems)
            for system in systems:
                results = [view[system, name] for name in names]
                means = (Number(mean(one.mean(m) for one in results)) for m in RANKED_METRICS)
                last = *overlap_cells(results), _failures(view, system)
                rows.append([label, results[0].first.label, *means, *last])
            if all(theirs := [in_2018(result.first) for result in results]):
                for source in (BASELINE, ELMOLEX, BEST):
                    figures = (Number(mean(t[source][m] for t in theirs)) for m in RANKED_METRICS)
                    rows.append([label, source, *figures, None, None, None])
    for system in (system for system in experiment.systems if system not in shown):
        why = "only tags" * bool(experiment.of(system)), _failures(experiment, system)
        rows.append(["none", experiment.label(system), *[None] * 5, "; ".join(filter(None, why))])
    caption = caption_of(
        f"{experiment.name}: mean F1 {_input(experiment)}, on the treebanks that systems share.",
        sets,
        notes(experiment, (one for view in views for one in view.means.values())),
        against_the_rules(one.first for one in experiment.results),
    )
    header = ["treebanks", "system", *RANKED_METRICS, *OVERLAP, "note"]
    return Table("systems", caption, rows, header)


def _blocks(view: Experiment) -> list[Shared]:
    """A system stands alone only where it stands beside no other."""
    blocks = view.shared(lambda result: result.metric("LAS"))
    beside = {
        (system, one.scope.out_of_domain)
        for one in blocks
        if len(one.systems) > 1
        for system in one.systems
    }
    return [
        b for b in blocks if b.systems[1:] or (b.systems[0], b.scope.out_of_domain) not in beside
    ]


def _failures(experiment: Experiment, system: str) -> str:
    names = [one.first.name for one in experiment.failures if one.first.system == system]
    where = ", ".join(names) if len(names) <= _MOST_FAILURES_NAMED else f"{len(names)} test sets"
    return f"{FAILED} on {where}" if names else ""
