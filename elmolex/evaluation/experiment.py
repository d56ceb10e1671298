"""An experiment's score files, looked up by system and test set, with the seeds together."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from elmolex.errors import ElmolexError
from elmolex.evaluation.counts import Array
from elmolex.evaluation.results import FAILED, SCOPES, Averaged, Result, Scope, averaged, by_state
from elmolex.evaluation.score_file import GOLD_SEGMENTATION, ScoreFile
from elmolex.evaluation.significance import resampled_f1
from elmolex.experiments.config.systems import presets

_FROM_RAW_TEXT = ("metrics", "cv_metrics", "dev_metrics")


class Shared(NamedTuple):
    """Some systems, and test sets over which each of them has a mean."""

    scope: Scope
    systems: list[str]
    names: list[str]


class Experiment:
    def __init__(self, name: str, scores: Iterable[ScoreFile], order: Sequence[str] = ()) -> None:
        """Systems come in `order`, then the presets, then by name."""
        self.name = name
        self.scores = sorted(scores, key=lambda score: (score.name, score.seed))
        grouped: dict[tuple[str, str], list[ScoreFile]] = defaultdict(list)
        for score in self.scores:
            grouped[score.system, score.name].append(score)
        self._states = {key: list(by_state(seeds)) for key, seeds in grouped.items()}
        self._results = {key: main for key, (main, *_) in self._states.items() if not main.apart}
        present = sorted({system for system, _ in grouped})
        self.systems = [s for s in dict.fromkeys((*order, *presets(), *present)) if s in present]
        self.test_sets = sorted({name for _, name in grouped})
        """With `<treebank>@` in front where the model is another treebank's."""
        self._resampled: dict[str, dict[tuple[str, str], Array]] = {}

    @cached_property
    def _views(self) -> dict[bool, "Experiment"]:
        raw = [score for score in self.scores if not score.from_gold_words]
        gold = [
            score.model_copy(update=dict.fromkeys(_FROM_RAW_TEXT))
            for score in self.scores
            if score.split + GOLD_SEGMENTATION in score.by_kind
            or (score.failure and (score.from_gold_words or not score.external))
        ]
        return {
            False: Experiment(self.name, raw, self.systems),
            True: Experiment(self.name, gold, self.systems),
        }

    def view(self, gold_words: bool) -> "Experiment":
        """Only the scores from raw text, or only those from gold words, as the headline ones."""
        return self._views[gold_words]

    def only(self, system: str) -> "Experiment":
        return Experiment(self.name, (score for score in self.scores if score.system == system))

    @property
    def inputs(self) -> list[bool]:
        """The views that it takes to show every system."""
        return sorted({score.from_gold_words for score in self.scores})

    @cached_property
    def baseline(self) -> str | None:
        """The one that its score files name, which may have no scores yet."""
        named = {score.baseline: score for score in self.scores if score.baseline}
        if len(named) > 1:
            files = (f"{key} (as {one.system} on {one.name} does)" for key, one in named.items())
            raise ElmolexError(
                f"the scores of {self.name} name different baselines: {' and '.join(files)}. "
                "Record every system and treebank again with one `baseline`, or drop those that "
                "name another, with `record --config retire=NAME`"
            )
        return next(iter(named), None)

    def label(self, system: str) -> str:
        scores = [score for score in self.scores if score.system == system]
        return min(scores, key=lambda score: bool(score.failure)).label

    def get(self, system: str, test_set: str) -> Result | None:
        return self._results.get((system, test_set))

    def __getitem__(self, key: tuple[str, str]) -> Result:
        return self._results[key]

    def states(self, system: str, test_set: str) -> list[Result]:
        """Its result, then the seeds that are kept apart from it."""
        return self._states.get((system, test_set), [])

    def failure(self, system: str, test_set: str) -> Result | None:
        return next((one for one in self.states(system, test_set) if one.apart == FAILED), None)

    def on(self, test_set: str) -> dict[str, Result]:
        return {system: one for system in self.systems if (one := self.get(system, test_set))}

    def of(self, system: str) -> dict[str, Result]:
        return {name: one for name in self.test_sets if (one := self.get(system, name))}

    def resampled(self, test_set: str) -> dict[tuple[str, str], Array]:
        """By system and metric, the mean F1 over seeds on each resampling of the sentences."""
        if test_set not in self._resampled:
            self._resampled[test_set] = dict(_resampled_means(self.on(test_set).values()))
        return self._resampled[test_set]

    @cached_property
    def everything(self) -> list[Result]:
        """With those that failed, and the seeds that were made otherwise."""
        return [one for n in self.test_sets for s in self.systems for one in self.states(s, n)]

    @property
    def results(self) -> list[Result]:
        return [result for result in self.everything if not result.apart]

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.everything if result.apart == FAILED]

    @property
    def headline(self) -> str:
        """The metric that all its systems have."""
        return "LAS" if all(result.metric("LAS") for result in self.results) else "UPOS"

    @cached_property
    def means(self) -> dict[tuple[str, Scope], Averaged]:
        """What each system's means may be taken over."""
        return {
            (system, scope): averaged(one for one in self.of(system).values() if one.scope == scope)
            for system in self.systems
            for scope in SCOPES
        }

    def shared(self, suits: Callable[[Result], object]) -> list[Shared]:
        """Every system that has a result that suits is in one of these at least."""
        return [one for scope in SCOPES for one in self._shared(scope, suits)]

    def _shared(self, scope: Scope, suits: Callable[[Result], object]) -> Iterator[Shared]:
        have = {
            system: [one.first.name for one in self.means[system, scope].kept if suits(one)]
            for system in self.systems
        }

        def common(system: str, others: Sequence[str], names: Sequence[str]) -> list[str]:
            # A score is not set beside one on another release.
            return [
                name
                for name in names
                if name in have[system]
                and not any(self[system, name].differs_in_data(self[one, name]) for one in others)
            ]

        # Ever more systems, the most widely run first, with the test sets that they all have.
        found: dict[tuple[str, ...], list[str]] = {}
        ranked = sorted(filter(have.get, have), key=lambda system: -len(have[system]))
        names, taken = self.test_sets, list[str]()
        for system in ranked:
            if kept := common(system, taken, names):
                names, taken = kept, [*taken, system]
                found[tuple(names)] = taken
        for on, systems in found.items():
            yield Shared(scope, [one for one in self.systems if one in systems], list(on))
        # One that lacks those test sets stands beside whichever systems have all of its own.
        for system in ranked:
            if system not in taken:
                own = have[system]
                systems = [one for one in self.systems if common(one, [system], own) == own]
                taken = taken + [one for one in systems if have[one] == own]
                yield Shared(scope, systems, own)


def _resampled_means(results: Iterable[Result]) -> Iterator[tuple[tuple[str, str], Array]]:
    by_gold: dict[str, dict[tuple[str, str], list[Array]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        seeds = [counts for score in result.seeds if (counts := score.headline_counts)]
        # An interval from some seeds would not belong to the mean of all.
        for counts in seeds if len(seeds) == len(result.seeds) else ():
            for metric in counts.right:
                by_gold[counts.gold][result.first.system, metric].append(counts.of(metric))
    for gold, columns in by_gold.items():
        stacked = np.stack([one for seeds_of in columns.values() for one in seeds_of], axis=1)
        # Each gold file has resamplings of its own, whichever models are scored on it.
        drawn, ends = resampled_f1(stacked, int(gold, 16)), np.cumsum([*map(len, columns.values())])
        for key, part in zip(columns, np.split(drawn, ends[:-1], axis=1), strict=True):
            yield key, part.mean(axis=1)
