"""The tables of the papers' experiments, and which gains exceed the seeds' noise."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.notes import left_out, notes, overlap_remark
from elmolex.evaluation.results import FAILED, Result, Spread
from elmolex.evaluation.significance import Interval, holm, over_seeds, verdict
from elmolex.experiments.config.systems import presets
from elmolex.reports.published import in_2017, in_study
from elmolex.reports.table import (
    OVERLAP,
    PUBLISHED,
    Cell,
    Number,
    Probability,
    Table,
    caption_of,
    number,
    overlap_cells,
)
from elmolex.segmentation.settings import UDPIPE_PASSES

_TIMES = {"parser minutes": "parser", "language model minutes": "language_model"}

_FROM_TEXT = ("Words", "Sentences", "UPOS", "XPOS", "UAS", "LAS")
_METHOD = (
    "The 95% intervals are by Welch's t over seeds. They leave out the noise of the test set, "
    "which elmolex compare measures. A gain or loss needs p < 0.05 after Holm's correction for "
    "the rows of this table."
)


@dataclass(frozen=True)
class Study:
    name: str
    title: str
    split: str
    """Of the published figures."""
    measures: Sequence[str]
    """The first is the one that the questions are about."""
    questions: Sequence[tuple[str, str]]
    """Each asks whether a system beats another."""


_STUDIES = (
    Study(
        "ablation",
        "the parser's ablation (Table 3 of the ELMoLex paper)",
        "dev",
        ("LAS", *_TIMES),
        [(system, "vanilla") for system in ("nlm_init", "elmo", "lexicon", "elmolex")],
    ),
    Study(
        "tagger",
        "the neural tagger against UDPipe (Table 2 of the ELMoLex paper)",
        "dev",
        ("UPOS",),
        [
            ("lstm", "cnn"),
            ("lstm_embedded", "lstm"),
            ("lstm_embedded", "lstm_n_hot"),
            ("lstm", "udpipe_tagger"),
            ("lstm_embedded", "udpipe_tagger"),
        ],
    ),
    Study(
        "tags",
        "the parser on UDPipe's tags and on neural ones (Table 8 of the ELMoLex paper)",
        "test",
        ("LAS", "MLAS", "BLEX", "UPOS"),
        [("neural_tags", "udpipe_tags")],
    ),
    Study(
        "epe",
        "the parsers on each test set (Table 6 of the UDPipe paper)",
        "test",
        ("LAS",),
        [("beam20", "beam5"), ("beam20", "supplied")],
    ),
)


def study_of(experiment: str) -> Study | None:
    """`ablation-mine` is an ablation too."""
    return next((s for s in _STUDIES if re.match(rf"{s.name}($|[-_.])", experiment)), None)


class Gain(NamedTuple):
    question: str
    test_set: str
    difference: float | None
    """`None` where the two were scored on different data."""
    test: Interval | None = None
    published: float | None = None
    remark: str = ""
    corrected_p: float | None = None
    """By Holm's method, over the study's gains."""

    @property
    def verdict(self) -> str:
        if self.difference is None:
            return "not compared: other data"
        if self.corrected_p is None:
            return "needs more seeds"
        return verdict(self.difference, self.corrected_p)


def gains(study: Study, experiment: Experiment) -> list[Gain]:
    metric, found = study.measures[0], []
    for question, name, *pair in _pairs(study, experiment):
        if pair[0].differs_in_data(pair[1]):
            found.append(Gain(question, name, None))
        elif all(one.metric(metric) for one in pair):
            ours = pair[0].mean(metric) - pair[1].mean(metric)
            seeded = [s.values for one in pair if one.first.seeded and (s := one.metric(metric))]
            a, b = (in_study(study.name, study.split, metric, one.first) for one in pair)
            theirs, test = a - b if a and b else None, over_seeds(ours, seeded)
            found.append(Gain(question, name, ours, test, theirs, overlap_remark(pair)))
    corrected = holm({place: one.test.p for place, one in enumerate(found) if one.test})
    return [one._replace(corrected_p=corrected.get(place)) for place, one in enumerate(found)]


def _pairs(study: Study, experiment: Experiment) -> Iterator[tuple[str, str, Result, Result]]:
    for better, worse in study.questions:
        for name, result in experiment.of(better).items():
            if other := experiment.get(worse, name):
                yield f"{better} over {worse}", name, result, other
    # Where several models were scored on one test set, each meets the one with the least data.
    results = experiment.of(experiment.systems[0]).values()
    smallest: dict[str, Result] = {}
    for result in sorted(results, key=lambda one: one.first.train_sentences):
        if (other := smallest.setdefault(name := result.first.scored_set, result)) is not result:
            yield f"{result.first.treebank} over {other.first.treebank}", name, result, other


def study_tables(study: Study, experiment: Experiment) -> Iterator[Table]:
    splits = (
        " and ".join(sorted({result.first.split for result in experiment.results})) or study.split
    )
    caption = f"{experiment.name}: {study.title}. F1 on the {splits} sets"
    if study.name == "epe":
        yield _runs(experiment)
        yield _intrinsic(experiment, f"{caption}, from plain text and from gold tokens.")
    else:
        yield _by_system(study, experiment, f"{caption}, from raw text.")
    found = gains(study, experiment)
    rows = [[one.question, one.test_set, *_figures(one), one.verdict] for one in found]
    header = ["question", "treebank", "gain", "from", "to", "p (Holm)", f"gain {PUBLISHED}"]
    caption = caption_of(
        f"{experiment.name}: gains in {study.measures[0]}.",
        _METHOD * any(one.test for one in found),
        notes(experiment),
    )
    yield Table("gains", caption, rows, [*header, "verdict"])


def _figures(gain: Gain) -> list[Cell]:
    difference = _signed(gain.difference)
    return [
        difference and difference._replace(remark=gain.remark),
        *map(_signed, gain.test[:2] if gain.test else (None, None)),
        None if gain.corrected_p is None else Probability(gain.corrected_p),
        _signed(gain.published),
    ]


def _signed(value: float | None) -> Number | None:
    return None if value is None else Number(value, signed=True)


def _measured(result: Result, measure: str) -> Spread | None:
    if rule := _TIMES.get(measure):
        seconds = result.spread(lambda score: score.epoch_seconds_by_rule.get(rule))
        return Spread(tuple(value / 60 for value in seconds.values)) if seconds else None
    return result.metric(measure)


def _column(study: Study, result: Result) -> dict[str, Cell]:
    cells: dict[str, Cell] = {}
    for measure in study.measures:
        timed = measure in _TIMES
        theirs = in_study(study.name, study.split, measure, result.first)
        cells[measure] = number(_measured(result, measure), 1 if timed else 2)
        cells[f"{measure} {PUBLISHED}"] = Number(theirs, 0 if timed else 2) if theirs else None
    cells |= zip(OVERLAP, overlap_cells([result]), strict=True)
    return cells | _network(result) | {"seeds": Number(len(result.seeds), 0)}


def _network(result: Result) -> dict[str, Cell]:
    """A score beside a published one must show that it comes from a smaller or shorter run."""
    settings = result.first.settings
    name = "parser" if settings.get("parser") and not settings.get("tags_only") else "tagger"
    if not (network := settings.get(name)):
        return {"LSTM": None, "epochs": None}
    ours, papers = network["encoder"], presets()["paper"][name]["encoder"]
    reduced = any(ours[key] < papers[key] for key in ("layers", "size"))
    curves = (score.learning_curves.get(name) for score in result.seeds)
    # Training may stop long before its limit.
    epochs = [len(curve.loss) for curve in curves if curve]
    return {
        "LSTM": f"{ours['layers']} × {ours['size']}{', reduced' * reduced}",
        "epochs": Number(fmean(epochs), 0) if epochs else None,
    }


def _by_system(study: Study, experiment: Experiment, caption: str) -> Table:
    rows: list[list[Cell]] = []
    for name in experiment.test_sets:
        columns = {system: _column(study, one) for system, one in experiment.on(name).items()}
        for system in experiment.systems:
            if system not in columns and experiment.failure(system, name):
                columns[system] = {study.measures[0]: FAILED}
        for label in max(columns.values(), key=len):
            cells = [columns.get(system, {}).get(label) for system in experiment.systems]
            if any(cells):
                rows.append([name, label, *cells])
    if _TIMES.keys() & study.measures:
        hardware = {part for one in experiment.results for s in one.seeds for part in s.hardware}
        caption += f" Minutes are by the clock, on {'; '.join(sorted(hardware))}."
    caption = caption_of(caption, notes(experiment))
    return Table(study.name, caption, rows, ["treebank", "measure", *experiment.systems])


def _runs(experiment: Experiment) -> Table:
    rows: dict[tuple[str, str], list[Cell]] = {}
    scores = (result.first for result in experiment.results)
    for score in (one for one in scores if not (one.external or one.has_network)):
        udpipe = score.settings.get("udpipe", {})
        trained = udpipe.get("tokenizer", {}).get("model") != "generic"
        tokenizer = "trained" if trained else "rule-based"
        rows[score.treebank, score.system] = [
            score.treebank,
            score.system,
            Number(score.train_sentences, 0),
            f"supplied, else {tokenizer}"
            if score.settings.get("supplied_tokenization")
            else tokenizer,
            Number(udpipe["beam"], 0) if "beam" in udpipe else None,
            "word2vec" if score.settings.get("word2vec") else "random",
            *(Number(int(udpipe.get(p, {}).get(*key)), 0) for p, key in UDPIPE_PASSES.items()),
        ]
    header = ["trained on", "system", "sentences", "tokenization", "beam", "form embeddings"]
    header += (f"{part} {key}" for part, (key, _) in UDPIPE_PASSES.items())
    caption = f"{experiment.name}: the runs (Table 1 of the UDPipe paper)."
    caption += " The paper's have 100 tokenizer epochs, and UDPipe's usual 20 and 10 iterations."
    return Table("runs", caption_of(caption, left_out(experiment)), list(rows.values()), header)


def _intrinsic(experiment: Experiment, caption: str) -> Table:
    from_gold = _FROM_TEXT[2:]
    rows = [
        [one.first.treebank, one.first.system]
        + [one.first.scored_set + ", dev" * (one.first.split == "dev")]
        + [number(one.metric(name)) for name in _FROM_TEXT]
        + [number(one.metric(name, gold_segmentation=True)) for name in from_gold]
        + [*overlap_cells([one]), one.remark]
        for system in experiment.systems
        for one in experiment.everything
        if one.first.system == system
    ]
    if ("en_ewt", "test") in {
        (one.first.scored_set, one.first.split) for one in experiment.results
    }:
        caption += " The published runs were trained and tested on UD 2.0."
        for name, figures in in_2017("intrinsic").items():
            rows.append([None, name, "en_ewt", *(Number(f, 1) for f in figures), *[None] * 3])
    header = ["trained on", "system", "test set", *_FROM_TEXT, *(f"gold {m}" for m in from_gold)]
    caption = caption_of(caption, notes(experiment))
    return Table("epe", caption, rows, [*header, *OVERLAP, "note"])
