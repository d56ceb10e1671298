"""Each system's gain over a baseline, on one test set or on the mean of several."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from statistics import fmean

import numpy as np

from elmolex.evaluation.alignment import RANKED_METRICS
from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.results import FAILED, SCOPES, Result
from elmolex.evaluation.significance import (
    FEWEST_SENTENCES,
    Interval,
    holm,
    over_seeds,
    over_sentences,
    verdict,
)

UNTESTED = "?"
_TOO_FEW = "too few sentences"
NOTES = {
    "no counts": "a score file has no sentence counts, as none of format version 1 has",
    _TOO_FEW: f"a test set of under {FEWEST_SENTENCES} gives too narrow an interval for a verdict",
    "one seed": "a system was run once, so the variation between seeds is unknown",
    "no seeds": "neither system's score varies with a seed",
    "uneven seeds": "a system's seeds differ between the treebanks",
    "other split": "one system was scored on the test set and the other on dev",
    "other data": "the scores are not known to be on the same gold file",
    "other input": "one system starts from gold words and the other has no scores from them",
    "no baseline": "the baseline has no score there",
}
"""Why a figure is missing."""


def compared_metrics(experiment: Experiment) -> list[str]:
    """Those that rank parsers, and UPOS if a system only tags."""
    if experiment.headline == "LAS":
        return [*RANKED_METRICS]
    return [*RANKED_METRICS] * any(one.metric("LAS") for one in experiment.results) + ["UPOS"]


@dataclass(frozen=True)
class Gain:
    difference: float | None
    """`None` where the scores cannot be paired."""
    over_sentences: Interval | None = None
    over_seeds: Interval | None = None
    notes: Sequence[str] = ()
    failed: bool = False
    corrected_p: float | None = None
    """Its `p`, by Holm's method over all the gains of the experiment."""

    @property
    def p(self) -> float | None:
        """A difference counts only if every test that could be made finds it."""
        tests = filter(None, (self.over_sentences, self.over_seeds))
        return None if _TOO_FEW in self.notes else max((test.p for test in tests), default=None)

    @property
    def verdict(self) -> str:
        if self.difference is None:
            return FAILED if self.failed else "not compared"
        if self.corrected_p is None:
            return "not tested"
        return verdict(self.difference, self.corrected_p)

    @property
    def mark(self) -> str:
        return {"gain": "↑", "loss": "↓", "within noise": ""}.get(self.verdict, UNTESTED)


@dataclass(frozen=True)
class Comparison:
    """A row of the gains table, without its metric."""

    system: str
    test_sets: tuple[str, ...]
    gold_words: bool


class Gains:
    def __init__(self, experiment: Experiment, baseline: str) -> None:
        self.experiment, self.baseline = experiment, baseline
        # Every metric and every mean asks again.
        self._obstacle = cache(self._find_obstacle)

    @cached_property
    def rows(self) -> dict[tuple[str, Comparison], Gain]:
        """By metric. Every mark in every table is one of these, so that they all agree."""
        found = {
            (metric, one): gain
            for metric in compared_metrics(self.experiment)
            for one in self._comparisons(metric)
            if (gain := self._gain(one, metric))
        }
        corrected = holm({key: gain.p for key, gain in found.items() if gain.p is not None})
        return {key: replace(gain, corrected_p=corrected.get(key)) for key, gain in found.items()}

    def of(self, system: str, names: Sequence[str], metric: str, gold_words: bool) -> Gain | None:
        """The gain in the mean over `names`. `None` for the baseline itself."""
        if system == self.baseline:
            return None
        return self.rows.get((metric, Comparison(system, tuple(names), gold_words)), Gain(None))

    def _comparisons(self, metric: str) -> Iterator[Comparison]:
        """Every other system on each test set and on its means, then what else tables mark."""
        whole = self.experiment
        views = {gold_words: whole.view(gold_words) for gold_words in whole.inputs}
        shared = {key: view.shared(lambda one: one.metric(metric)) for key, view in views.items()}
        for system in (system for system in whole.systems if system != self.baseline):
            inputs = {
                name: any(
                    one.first.from_gold_words for one in (*own, *whole.states(self.baseline, name))
                )
                for name in whole.test_sets
                if (own := whole.states(system, name))
            }
            found = [Comparison(system, (name,), words) for name, words in inputs.items()]
            for gold_words, view in views.items():
                if {system, self.baseline} <= set(view.systems):
                    both = (name for name in view.of(system) if view.get(self.baseline, name))
                    found += (Comparison(system, (name,), gold_words) for name in both)
                    means = [*self._means(system, gold_words)] + [
                        one.names
                        for one in shared[gold_words]
                        if {system, self.baseline} <= set(one.systems)
                    ]
                    found += (Comparison(system, tuple(one), gold_words) for one in means if one)
            yield from dict.fromkeys(found)

    def _means(self, system: str, gold_words: bool) -> Iterator[list[str]]:
        view = self.experiment.view(gold_words)
        for scope in SCOPES:
            ours, theirs = (
                {one.first.name for one in view.means[side, scope].kept}
                for side in (system, self.baseline)
            )
            yield [
                name
                for name in sorted(ours & theirs)
                if not self._obstacle(system, name, gold_words)
            ]

    def _gain(self, comparison: Comparison, metric: str) -> Gain | None:
        """`None` if one of the two only tags, and has no such score."""
        system, names, gold_words = comparison.system, comparison.test_sets, comparison.gold_words
        sides = system, self.baseline
        whole = [self.experiment.get(side, name) for side in sides for name in names]
        if any(one and metric not in one.first.headline for one in whole):
            return None
        if not whole[0]:
            return Gain(None, failed=True)
        if not all(whole):
            return Gain(None, notes=["no baseline"])
        for name in names:
            if obstacle := self._obstacle(system, name, gold_words):
                return Gain(None, notes=[obstacle])
        view = self.experiment.view(gold_words)
        ours, theirs = ([view[side, name] for name in names] for side in sides)
        differences = [a.mean(metric) - b.mean(metric) for a, b in zip(ours, theirs, strict=True)]
        difference = round(fmean(differences), 9)
        sentences, first_note = self._over_sentences(system, names, metric, gold_words)
        seeds, second_note = seed_test(difference, (ours, theirs), metric, len(names))
        return Gain(difference, sentences, seeds, list(filter(None, (first_note, second_note))))

    def _find_obstacle(self, system: str, name: str, gold_words: bool) -> str | None:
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
        view, differences = self.experiment.view(gold_words), []
        counts = (view[s, n].first.headline_counts for s in (system, self.baseline) for n in names)
        # In a mean, the smallest test set brings most of the noise.
        if any(one and one.sentences < FEWEST_SENTENCES for one in counts):
            return None, _TOO_FEW
        for name in names:
            drawn = view.resampled(name)
            if not {(system, metric), (self.baseline, metric)} <= drawn.keys():
                return None, "no counts"
            differences.append(drawn[system, metric] - drawn[self.baseline, metric])
        return over_sentences(np.mean(differences, axis=0)), ""


def seed_test(
    difference: float, sides: Sequence[Sequence[Result]], metric: str, count: int
) -> tuple[Interval | None, str]:
    """A sample is one seed's mean over `count` test sets, since these may share a model."""
    samples = []
    for results in sides:
        seeded = [result.seeds for result in results if result.first.seeded]
        if len({tuple(score.seed for score in seeds) for seeds in seeded}) > 1:
            return None, "uneven seeds"
        if seeded:
            totals = (sum(s.headline[metric] for s in run) for run in zip(*seeded, strict=True))
            samples.append([round(total / count, 9) for total in totals])
    if any(len(values) < 2 for values in samples):
        return None, "one seed"
    test = over_seeds(difference, samples)
    return test, "" if test else "no seeds"
