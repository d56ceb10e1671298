"""The tables that set an experiment beside published scores: those of 2018, and of its peers."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from statistics import mean
from typing import NamedTuple

from elmolex.evaluation.alignment import RANKED_METRICS
from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.notes import notes
from elmolex.evaluation.results import FAILED, Averaged, Result, averaged
from elmolex.evaluation.score_file import Metrics, ScoreFile
from elmolex.reports import published
from elmolex.reports.table import (
    OVERLAP,
    PUBLISHED,
    Cell,
    Number,
    Table,
    caption_of,
    number,
    overlap_cells,
)
from elmolex.treebanks.catalogue import GROUPS, MIXED, read_catalogue
from elmolex.treebanks.routes import MOST_SENTENCES_FOR_TRANSFER, Route

_NOT_SHARED = (
    " UDPipe 2 is scored on the same release; it reads multilingual BERT, and for a language with "
    "several treebanks it may have trained on all. Stanza's scores are on UD 2.12, whose data "
    "differs, and it has pretrained word vectors."
)


class _Rivals(NamedTuple):
    names: Sequence[str]
    metrics: Sequence[str]
    figures: Callable[[ScoreFile], dict[str, Metrics]]

    @property
    def header(self) -> list[str]:
        columns = ([m, *(f"{m} − {rival}" for rival in self.names)] for m in self.metrics)
        return [*chain.from_iterable(columns), *OVERLAP]

    def gaps(self, results: Sequence[Result]) -> Iterator[Cell]:
        """The mean of `results`, and its differences from those that have all their test sets."""
        figures = [self.figures(result.first) for result in results]
        for metric in self.metrics:
            of_gold = metric == published.GOLD_LAS
            spreads = [one.metric("LAS" if of_gold else metric, of_gold) for one in results]
            if not all(spreads):
                yield from [None] * (1 + len(self.names))
                continue
            ours = mean(one.mean for one in spreads if one)
            yield number(spreads[0]) if len(results) == 1 else Number(ours)
            for rival in self.names:
                theirs = [one[rival][metric] for one in figures if metric in one.get(rival, ())]
                is_whole = len(theirs) == len(results)
                yield Number(ours - mean(theirs), signed=True) if is_whole else None
        yield from overlap_cells(results)

    def compared(self, experiment: Experiment) -> Iterator["_Compared"]:
        """Each system that has a test set of theirs."""
        for system in experiment.systems:
            own = experiment.only(system)
            results = [r for r in own.results if r.metric("LAS") and self.figures(r.first)]
            if not results:
                continue
            alike, names = averaged(results), [one.first.name for one in results]
            rows: list[list[Cell]] = [[one.first.name, *self.gaps([one])] for one in results]
            failed = (one.first.name for one in own.failures if not own.on(one.first.name))
            rows += ([name, FAILED, *[None] * (len(self.header) - 1)] for name in failed)
            rows.append([f"mean of {len(alike.kept)}", *self.gaps(alike.kept)])
            others = ", ".join(name for name in own.of(system) if name not in names)
            yield _Compared(system, results, alike, rows, others, notes(own, [alike]))


class _Compared(NamedTuple):
    system: str
    results: list[Result]
    alike: Averaged
    rows: list[list[Cell]]
    others: str
    """The test sets that are left out."""
    notes: list[str]


_OF_2018 = _Rivals((published.ELMOLEX, published.BEST), RANKED_METRICS, published.in_2018)
_PEERS = _Rivals(
    (published.UDPIPE_2, published.STANZA), ("Words", "Sentences", "LAS"), published.of_peers
)


def _with_highest(score: ScoreFile) -> dict[str, Metrics]:
    found = published.highest(score)
    return published.of_peers(score) | {published.HIGHEST: {"LAS": found[0]}} if found else {}


_HIGHEST = _Rivals(
    (published.UDPIPE_2, published.HIGHEST),
    ("LAS", published.GOLD_LAS, "MLAS", "BLEX"),
    _with_highest,
)


def tables_against_2018(experiment: Experiment) -> Iterator[Table]:
    """Table 7 of the ELMoLex paper for each system, then its group averages."""
    compared, header = list(_OF_2018.compared(experiment)), _OF_2018.header
    for system, results, _, rows, others, noted in compared:
        caption = caption_of(
            f"{experiment.name}: {system} on the test sets of CoNLL 2018, from raw text, and its "
            f"differences from ELMoLex and from the best system on each set and metric.",
            f"Not known to be one of those sets: {others}." * bool(others),
            noted,
            published.against_the_rules(one.first for one in results),
            (
                f"{s.name} is parsed by the model of {s.model_of}."
                for one in results
                if (s := one.first).model_of
            ),
            _other_sources(results),
        )
        yield Table(f"{system}-against-2018", caption, rows, ["treebank", *header])
    caption = caption_of(
        f"{experiment.name}: mean F1 by the groups of CoNLL 2018. Each difference {PUBLISHED} is "
        "over the recorded treebanks alone.",
        notes(experiment, (one.alike for one in compared)),
        published.against_the_rules(kept.first for one in compared for kept in one.alike.kept),
    )
    groups = [row for one in compared for row in _group_rows(one.system, one.alike.kept)]
    yield Table("groups", caption, groups, ["system", "group", "treebanks", *header])


def _group_rows(system: str, results: Sequence[Result]) -> Iterator[list[Cell]]:
    catalogue = read_catalogue()
    for group in ("all", *GROUPS):
        members = {code for code, entry in catalogue.items() if group in ("all", entry.group)}
        if found := [one for one in results if one.first.name in members]:
            yield [system, group, f"{len(found)} of {len(members)}", *_OF_2018.gaps(found)]


def _other_sources(results: Sequence[Result]) -> str:
    """Names the delexicalized parsers that did not learn from what ELMoLex's did."""
    catalogue, departures = read_catalogue(), []
    large = {c for c, e in catalogue.items() if e.train_sentences > MOST_SENTENCES_FOR_TRANSFER}
    for score in (result.first for result in results):
        listed = catalogue[score.name].sources
        if score.route != Route.TRANSFER or score.pretrained or score.model_of:
            continue
        if score.sources and set(score.sources) != (large if listed == (MIXED,) else set(listed)):
            departures.append(f"{score.name} ({score.sources_label})")
    if not departures:
        return ""
    return f"These have other transfer sources than the paper's Table 1: {'; '.join(departures)}."


def tables_against_peers(experiment: Experiment) -> Iterator[Table]:
    header = ["treebank", *_PEERS.header]
    for system, results, _, rows, others, noted in _PEERS.compared(experiment):
        caption = caption_of(
            f"{experiment.name}: {system} on the test sets of UD 2.15, from raw text, and its "
            f"differences from UDPipe 2 and from Stanza.{_NOT_SHARED}{_stands_on(system, results)}",
            f"Left out for having no such figures: {others}." * bool(others),
            noted,
        )
        yield Table(f"{system}-against-peers", caption, rows, header, footer_rows=1)


def tables_against_highest(experiment: Experiment) -> Iterator[Table]:
    header = ["treebank", *_HIGHEST.header, published.HIGHEST]
    for system, results, _, rows, others, noted in _HIGHEST.compared(experiment):
        holders = {
            one.first.name: "{:.2f}, {}".format(*found)
            for one in results
            if (found := published.highest(one.first))
        }
        caption = caption_of(
            f"{experiment.name}: {system} on the test sets of UD 2.15, from raw text and from gold "
            "words, and its differences from UDPipe 2 and from the highest published LAS. Only "
            "scores on UD 2.15 have the same data. UDPipe 2 reads a pretrained transformer, and "
            "may have trained on all of a language's treebanks; Trankit tunes adapters in XLM-R "
            f"large.{_stands_on(system, results)}",
            f"Left out for having no such figures: {others}." * bool(others),
            noted,
        )
        rows = [[*row, holders.get(str(row[0]))] for row in rows]
        yield Table(f"{system}-against-highest", caption, rows, header, footer_rows=1)


def _stands_on(system: str, results: Sequence[Result]) -> str:
    if results[0].first.external:
        return f" {system} is an external system."
    encoders = sorted({name for result in results for name in result.first.pretrained})
    text = (
        f" {system} stands on {', '.join(encoders)}."
        if encoders
        else f" {system} has no pretrained encoder."
    )
    if helped := [result.first.name for result in results if result.first.related]:
        text += f" It also trained on related treebanks for {', '.join(helped)}."
    return text
