"""Each system's gain over a baseline, on one test set or on the mean of several."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from elmolex.evaluation.bootstrap import FEWEST_SENTENCES
from elmolex.evaluation.counts import Array
from elmolex.evaluation.score_file import ScoreFile
from elmolex.evaluation.significance import (
    LEVEL,
    Interval,
    over_seeds,
    over_sentences,
    resampled_f1,
)
from elmolex.reports.recorded import Experiment, Result

_FEWEST_TO_RESAMPLE = 10
UNTESTED = "?"
NOTES = {
    "no counts": "a score file has no sentence counts, as none of format version 1 has",
    "too few sentences": f"under {_FEWEST_TO_RESAMPLE} sentences are not resampled",
    "few sentences": f"under {FEWEST_SENTENCES} sentences give too narrow an interval",
    "one seed": "a system was run once, so the variation between seeds is unknown",
    "no seeds": "neither system's score varies with a seed",
    "uneven seeds": "a system's seeds differ between the treebanks",
    "other split": "one system was scored on the test set and the other on dev",
    "other data": "the scores are not known to be on the same gold file",
    "other input": "one system starts from gold words and the other has no scores from them",
}
"""Why a figure is missing, or calls for care."""


@dataclass(frozen=True)
class Gain:
    difference: float | None
    """`None` where the scores cannot be paired."""
    over_sentences: Interval | None = None
    over_seeds: Interval | None = None
    notes: Sequence[str] = ()

    @property
    def verdict(self) -> str:
        """A difference counts only if every test that could be made finds it."""
        tests = [test for test in (self.over_sentences, self.over_seeds) if test]
        if self.difference is None:
            return "not compared"
        if not tests:
            return "not tested"
        if not self.difference or any(test.p >= LEVEL for test in tests):
            return "within noise"
        return "gain" if self.difference > 0 else "loss"

    @property
    def mark(self) -> str:
        return {"gain": "↑", "loss": "↓", "within noise": ""}.get(self.verdict, UNTESTED)


@dataclass(frozen=True)
class Comparison:
    """A row of the gains table, without its metric."""

    system: str
    test_sets: Sequence[str]
    split: str
    gold_words: bool

    @property
    def label(self) -> str:
        names = self.test_sets
        return names[0] if len(names) == 1 else f"mean of {len(names)}"


class Gains:
    def __init__(self, experiment: Experiment, baseline: str) -> None:
        self.experiment, self.baseline = experiment, baseline
        self._resampled: dict[tuple[str, bool], dict[tuple[str, str], Array]] = {}

    def comparisons(self) -> Iterator[Comparison]:
        """Every other system on each test set, then on the mean of those that are alike."""
        for system in self.experiment.systems:
            alike: dict[tuple[str, bool], list[str]] = defaultdict(list)
            for name, result in self.experiment.of(system).items():
                if system == self.baseline or not (
                    base := self.experiment.get(self.baseline, name)
                ):
                    continue
                gold_words = result.first.from_gold_words or base.first.from_gold_words
                yield Comparison(system, [name], result.first.split, gold_words)
                if not self._obstacle(system, name, gold_words):
                    alike[result.first.split, gold_words].append(name)
            for (split, gold_words), names in alike.items():
                if len(names) > 1:
                    yield Comparison(system, names, split, gold_words)

    def of(self, system: str, names: Sequence[str], metric: str, gold_words: bool) -> Gain | None:
        """The gain in the mean over `names`. `None` unless both systems have all those scores."""
        sides = system, self.baseline
        whole = [self.experiment.get(side, name) for side in sides for name in names]
        if system == self.baseline or not all(
            one and metric in one.first.headline for one in whole
        ):
            return None
        for name in names:
            if obstacle := self._obstacle(system, name, gold_words):
                return Gain(None, notes=[obstacle])
        view = self.experiment.view(gold_words)
        ours, theirs = ([view[side, name] for name in names] for side in sides)
        differences = [a.mean(metric) - b.mean(metric) for a, b in zip(ours, theirs, strict=True)]
        difference = round(fmean(differences), 9)
        sentences, first_note = self._over_sentences(system, names, metric, gold_words)
        seeds, second_note = _over_seeds(difference, (ours, theirs), metric)
        return Gain(difference, sentences, seeds, list(filter(None, (first_note, second_note))))

    def _obstacle(self, system: str, name: str, gold_words: bool) -> str | None:
        """Why two systems' scores on a test set cannot be paired."""
        view = self.experiment.view(gold_words)
        ours, theirs = view.get(system, name), view.get(self.baseline, name)
        if not (ours and theirs):
            return "other input"
        scores = (*ours.seeds, *theirs.seeds)
        if len({score.split for score in scores}) > 1:
            return "other split"
        digests = {counts.gold for score in scores if (counts := score.headline_counts)}
        if len(digests) > 1 or not all(map(theirs.first.has_data_of, scores)):
            return "other data"
        return None

    def _over_sentences(
        self, system: str, names: Sequence[str], metric: str, gold_words: bool
    ) -> tuple[Interval | None, str]:
        differences, sizes = [], []
        for name in names:
            drawn = self._resample(name, gold_words)
            counts = self.experiment.view(gold_words)[system, name].first.headline_counts
            if not (counts and {(system, metric), (self.baseline, metric)} <= drawn.keys()):
                return None, "no counts"
            differences.append(drawn[system, metric] - drawn[self.baseline, metric])
            sizes.append(counts.sentences)
        if max(sizes) < _FEWEST_TO_RESAMPLE:
            return None, "too few sentences"
        note = "few sentences" if max(sizes) < FEWEST_SENTENCES else ""
        return over_sentences(np.mean(differences, axis=0)), note

    def _resample(self, name: str, gold_words: bool) -> dict[tuple[str, str], Array]:
        """By system and metric, the mean F1 over seeds on each resampling of a test set."""
        if (name, gold_words) not in self._resampled:
            results = self.experiment.view(gold_words).on(name)
            paired = [s for s in results if not self._obstacle(s, name, gold_words)]
            scores = [score for system in paired for score in _counted_seeds(results[system])]
            self._resampled[name, gold_words] = _resampled_means(scores)
        return self._resampled[name, gold_words]


def _counted_seeds(result: Result) -> Sequence[ScoreFile]:
    """All or none: an interval from some seeds would not belong to the mean of all."""
    return result.seeds if all(score.headline_counts for score in result.seeds) else ()


def _resampled_means(scores: Sequence[ScoreFile]) -> dict[tuple[str, str], Array]:
    columns: list[Array] = []
    places: dict[tuple[str, str], list[int]] = defaultdict(list)
    seed = 0
    for score in scores:
        if counts := score.headline_counts:
            # Each gold file has resamplings of its own, whichever models are scored on it.
            seed = int(counts.gold, 16)
            for metric in counts.right:
                places[score.system, metric].append(len(columns))
                columns.append(counts.of(metric))
    if not columns:
        return {}
    drawn = resampled_f1(np.stack(columns, axis=1), seed)
    return {key: drawn[:, seeds].mean(axis=1) for key, seeds in places.items()}


def _over_seeds(
    difference: float, sides: Sequence[Sequence[Result]], metric: str
) -> tuple[Interval | None, str]:
    """A sample is one seed's mean over the test sets, since these may share a trained model."""
    samples = []
    for results in sides:
        seeded = [result.seeds for result in results if result.first.takes_seed]
        if len({tuple(score.seed for score in seeds) for seeds in seeded}) > 1:
            return None, "uneven seeds"
        if seeded:
            totals = (sum(s.headline[metric] for s in run) for run in zip(*seeded, strict=True))
            samples.append([round(total / len(results), 9) for total in totals])
    if any(len(values) < 2 for values in samples):
        return None, "one seed"
    test = over_seeds(difference, samples)
    return test, "" if test else "no seeds"
