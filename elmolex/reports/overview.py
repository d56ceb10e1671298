"""The tables that every experiment gets: its scores, their averages, and the year 2018."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import mean

from elmolex.evaluation.alignment import RANKED_METRICS
from elmolex.evaluation.score_file import MAIN_METRICS
from elmolex.reports.published import BASELINE, BEST, ELMOLEX, in_2018
from elmolex.reports.recorded import Experiment, Result
from elmolex.reports.table import PUBLISHED, Cell, Number, Table, number
from elmolex.treebanks.catalogue import MIXED, read_catalogue
from elmolex.treebanks.routes import MOST_SENTENCES_FOR_TRANSFER, Route

_PRETRAINED = " {} reads a pretrained transformer, which the rules of 2018 did not allow."


def scores_table(experiment: Experiment) -> Table:
    rows: list[list[Cell]] = []
    for one in experiment.results:
        score, figures = one.first, map(number, map(one.metric, MAIN_METRICS))
        seeds = Number(len(one.seeds), 0)
        releases = ", ".join(sorted({seed.release for seed in one.seeds if seed.release}))
        precisions = ", ".join(sorted({seed.precision for seed in one.seeds if seed.precision}))
        rows.append([score.name, score.label, score.split, seeds, *figures, releases, precisions])
    header = ["treebank", "system", "split", "seeds", *MAIN_METRICS, "release", "precision"]
    caption = f"{experiment.name}: F1 {_input(experiment)}.{experiment.caveats}"
    return Table("scores", caption, rows, header)


def _input(experiment: Experiment) -> str:
    return (
        "from raw text, or from gold words where marked"
        if any(experiment.inputs)
        else "from raw text"
    )


def shared_table(experiment: Experiment) -> Table:
    """Each block sets systems side by side on the test sets that they all have, on one input."""
    rows: list[list[Cell]] = []
    caption = (
        f"{experiment.name}: mean F1 {_input(experiment)}, on the treebanks that the systems share."
    )
    blocks = [
        (view, *block)
        for view in map(experiment.view, experiment.inputs)
        for block in view.shared(lambda result: result.metric("LAS"))
    ]
    for view, systems, names in blocks:
        if len(systems) < 2:
            continue
        label = f"set of {len(names)}" + (" from gold words" if any(view.inputs) else "")
        caption += f" The {label}: {', '.join(names)}."
        for system in systems:
            results = [view[system, name] for name in names]
            means = (Number(_ours(results, metric)) for metric in RANKED_METRICS)
            rows.append([label, results[0].first.label, *means])
        if all(in_2018(result.first) for result in results):
            for source in (BASELINE, ELMOLEX, BEST):
                figures = (Number(_theirs(results, source, m)) for m in RANKED_METRICS)
                rows.append([label, source, *figures])
    caption += _caveats(experiment.results)
    return Table("systems", caption, rows, ["treebanks", "system", *RANKED_METRICS])


def tables_against_2018(experiment: Experiment) -> Iterator[Table]:
    """Table 7 of the ELMoLex paper for each system, then its group averages."""
    header = [
        label
        for metric in RANKED_METRICS
        for label in (metric, f"{metric} − {ELMOLEX}", f"{metric} − {BEST}")
    ]
    groups: list[list[Cell]] = []
    compared: list[Result] = []
    for system in experiment.systems:
        parsed = (one for one in experiment.of(system).values() if one.metric("LAS"))
        if not (results := {one.first.name: one for one in parsed if in_2018(one.first)}):
            continue
        everything = list(results.values())
        rows: list[list[Cell]] = [[name, *_gaps([one])] for name, one in results.items()]
        rows.append([f"mean of {len(results)}", *_gaps(everything)])
        caption = (
            f"{experiment.name}: {system} on the test sets of CoNLL 2018, from raw text, and its "
            f"differences from ELMoLex and from the best system on each set and metric."
        )
        caption += _caveats(everything) + _borrowed(results) + _other_sources(results)
        yield Table(f"{system}-against-2018", caption, rows, ["treebank", *header])
        groups += ([system, *row] for row in _group_rows(results))
        compared += everything
    caption = (
        f"{experiment.name}: mean F1 by the groups of CoNLL 2018. Each difference {PUBLISHED} is "
        f"over the recorded treebanks alone.{_caveats(compared)}"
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
    for metric in RANKED_METRICS:
        ours = _ours(results, metric)
        yield number(results[0].metric(metric)) if len(results) == 1 else Number(ours)
        for source in (ELMOLEX, BEST):
            yield Number(ours - _theirs(results, source, metric), signed=True)


def _caveats(results: Sequence[Result]) -> str:
    systems = {
        one.first.system for one in results if one.first.is_pretrained and in_2018(one.first)
    }
    return "".join(map(_PRETRAINED.format, sorted(systems)))


def _borrowed(results: Mapping[str, Result]) -> str:
    lenders = {name: one.first.model_of for name, one in results.items() if one.first.model_of}
    return "".join(f" {name} is parsed by the model of {of}." for name, of in lenders.items())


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
    return f" These have other transfer sources than the paper's Table 1: {'; '.join(departures)}."
