"""The tables that every experiment gets: its scores, their averages, and the year 2018."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import mean

from elmolex.evaluation.alignment import RANKED_METRICS
from elmolex.evaluation.experiment import Experiment, Shared
from elmolex.evaluation.notes import notes, origins
from elmolex.evaluation.results import FAILED, Averaged, Result, averaged
from elmolex.evaluation.score_file import MAIN_METRICS
from elmolex.reports.published import BASELINE, BEST, ELMOLEX, in_2018
from elmolex.reports.table import (
    OVERLAP,
    PUBLISHED,
    Cell,
    Number,
    Table,
    caption_of,
    failed_rows,
    gap_cells,
    gap_header,
    number,
    overlap_cells,
)
from elmolex.treebanks.catalogue import MIXED, read_catalogue
from elmolex.treebanks.routes import MOST_SENTENCES_FOR_TRANSFER, Route

_PRETRAINED = "{} reads a pretrained transformer, which the rules of 2018 did not allow."
_MOST_FAILURES_NAMED = 3
_RIVALS = (ELMOLEX, BEST)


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
    caption = f"{experiment.name}: the results that failed, and are in no mean."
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
                means = (Number(_ours(results, metric)) for metric in RANKED_METRICS)
                last = *overlap_cells(results), _failures(view, system)
                rows.append([label, results[0].first.label, *means, *last])
            if all(in_2018(result.first) for result in results):
                for source in (BASELINE, ELMOLEX, BEST):
                    figures = (Number(_theirs(results, source, m)) for m in RANKED_METRICS)
                    rows.append([label, source, *figures, None, None, None])
    for system in (system for system in experiment.systems if system not in shown):
        why = "only tags" * bool(experiment.of(system)), _failures(experiment, system)
        rows.append(["none", experiment.label(system), *[None] * 5, "; ".join(filter(None, why))])
    caption = caption_of(
        f"{experiment.name}: mean F1 {_input(experiment)}, on the treebanks that systems share.",
        sets,
        notes(experiment, (one for view in views for one in view.means.values())),
        _caveats(experiment.results),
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


def tables_against_2018(experiment: Experiment) -> Iterator[Table]:
    """Table 7 of the ELMoLex paper for each system, then its group averages."""
    header = gap_header(RANKED_METRICS, _RIVALS)
    groups: list[list[Cell]] = []
    compared: list[Result] = []
    means: list[Averaged] = []
    for system in experiment.systems:
        parsed = (one for one in experiment.of(system).values() if one.metric("LAS"))
        if not (results := {one.first.name: one for one in parsed if in_2018(one.first)}):
            continue
        alike, own = averaged(results.values()), experiment.only(system)
        rows: list[list[Cell]] = [[name, *_gaps([one])] for name, one in results.items()]
        rows += failed_rows(own, len(header))
        rows.append([f"mean of {len(alike.kept)}", *_gaps(alike.kept)])
        others = [name for name in own.of(system) if name not in results]
        caption = caption_of(
            f"{experiment.name}: {system} on the test sets of CoNLL 2018, from raw text, and its "
            f"differences from ELMoLex and from the best system on each set and metric.",
            f"Not known to be one of those sets: {', '.join(others)}." * bool(others),
            notes(own, [alike]),
            _caveats(list(results.values())),
            _borrowed(results),
            _other_sources(results),
        )
        yield Table(f"{system}-against-2018", caption, rows, ["treebank", *header])
        groups += ([system, *row] for row in _group_rows({r.first.name: r for r in alike.kept}))
        compared += alike.kept
        means.append(alike)
    caption = caption_of(
        f"{experiment.name}: mean F1 by the groups of CoNLL 2018. Each difference {PUBLISHED} is "
        "over the recorded treebanks alone.",
        notes(experiment, means),
        _caveats(compared),
    )
    yield Table("groups", caption, groups, ["system", "group", "treebanks", *header])


def _group_rows(results: Mapping[str, Result]) -> Iterator[list[Cell]]:
    catalogue = read_catalogue()
    for group in ("all", "big", "small", "pud", "low-resource"):
        members = [code for code, entry in catalogue.items() if group in ("all", entry.group)]
        if found := [results[code] for code in members if code in results]:
            yield [group, f"{len(found)} of {len(members)}", *_gaps(found)]


def _ours(results: Sequence[Result], metric: str) -> float:
    return mean(result.mean(metric) for result in results)


def _theirs(results: Sequence[Result], source: str, metric: str) -> float:
    return mean(in_2018(result.first)[source][metric] for result in results)


def _gaps(results: Sequence[Result]) -> Iterator[Cell]:
    return gap_cells(results, RANKED_METRICS, _RIVALS, in_2018)


def _caveats(results: Sequence[Result]) -> str:
    systems = {
        one.first.system for one in results if one.first.is_pretrained and in_2018(one.first)
    }
    return " ".join(map(_PRETRAINED.format, sorted(systems)))


def _borrowed(results: Mapping[str, Result]) -> str:
    lenders = {name: one.first.model_of for name, one in results.items() if one.first.model_of}
    return " ".join(f"{name} is parsed by the model of {of}." for name, of in lenders.items())


def _other_sources(results: Mapping[str, Result]) -> str:
    """Names the delexicalized parsers that did not learn from what ELMoLex's did."""
    catalogue, departures = read_catalogue(), []
    large = {c for c, e in catalogue.items() if e.train_sentences > MOST_SENTENCES_FOR_TRANSFER}
    for name, result in results.items():
        score, listed = result.first, catalogue[name].sources
        if score.route != Route.TRANSFER or score.is_pretrained or score.model_of:
            continue
        if score.sources and set(score.sources) != (large if listed == (MIXED,) else set(listed)):
            departures.append(f"{name} ({score.sources_label})")
    if not departures:
        return ""
    return f"These have other transfer sources than the paper's Table 1: {'; '.join(departures)}."
