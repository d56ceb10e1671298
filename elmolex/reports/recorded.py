"""An experiment's score files, looked up by system and test set, with the seeds together."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean, stdev

from elmolex.config.systems import presets
from elmolex.errors import ElmolexError
from elmolex.evaluation.score_file import GOLD_SEGMENTATION, ScoreFile, read_score

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Spread:
    values: tuple[float, ...]
    """One for each seed."""

    @property
    def mean(self) -> float:
        return fmean(self.values)

    @property
    def deviation(self) -> float | None:
        return stdev(self.values) if len(self.values) > 1 else None


@dataclass(frozen=True)
class Result:
    """One system on one test set."""

    seeds: Sequence[ScoreFile]

    @property
    def first(self) -> ScoreFile:
        return self.seeds[0]

    def spread(self, measure: Callable[[ScoreFile], float | None]) -> Spread | None:
        values = tuple(value for value in map(measure, self.seeds) if value is not None)
        return Spread(values) if values else None

    def metric(self, name: str, gold_segmentation: bool = False) -> Spread | None:
        kind = self.first.split + GOLD_SEGMENTATION if gold_segmentation else self.first.kind
        return self.spread(lambda score: score.by_kind.get(kind, {}).get(name))

    def mean(self, name: str) -> float:
        spread = self.metric(name)
        assert spread is not None
        return spread.mean

    def differs_in_data(self, other: "Result") -> bool:
        return self.first.has_data_of(other.first) is False


class Experiment:
    def __init__(self, name: str, scores: Iterable[ScoreFile], order: Sequence[str] = ()) -> None:
        """Systems come in `order`, then the presets, then by name."""
        self.name = name
        grouped: dict[tuple[str, str], list[ScoreFile]] = defaultdict(list)
        for score in sorted(scores, key=lambda score: (score.name, score.seed)):
            grouped[score.system, score.name].append(score)
        self._results = {key: Result(seeds) for key, seeds in grouped.items()}
        present = sorted({system for system, _ in grouped})
        self.systems = [s for s in dict.fromkeys((*order, *presets(), *present)) if s in present]
        self.test_sets = sorted({name for _, name in grouped})
        """With `<treebank>@` in front where the model is another treebank's."""

    @cached_property
    def _views(self) -> dict[bool, "Experiment"]:
        scores = [score for result in self.results for score in result.seeds]
        raw = [score for score in scores if not score.from_gold_words]
        gold = [
            score.model_copy(update={"metrics": None, "dev_metrics": None})
            for score in scores
            if score.split + GOLD_SEGMENTATION in score.by_kind
        ]
        return {
            False: Experiment(self.name, raw, self.systems),
            True: Experiment(self.name, gold, self.systems),
        }

    def view(self, gold_words: bool) -> "Experiment":
        """Only the scores from raw text, or only those from gold words, as the headline ones."""
        return self._views[gold_words]

    @property
    def inputs(self) -> list[bool]:
        """The views that it takes to show every system."""
        return sorted({result.first.from_gold_words for result in self.results})

    @cached_property
    def baseline(self) -> str | None:
        """The one that its score files name. Files recorded at different times may disagree."""
        scores = (score for result in self.results for score in result.seeds)
        named = Counter(score.baseline for score in scores if score.baseline)
        if not named:
            return None
        chosen = max(sorted(named), key=named.__getitem__)
        if len(named) > 1:
            message = "the scores of %s name the baselines %s; %s is used, as most name it"
            log.warning(message, self.name, " and ".join(sorted(named)), chosen)
        if chosen not in self.systems:
            log.warning("%s has no scores of its baseline, %s, to test against", self.name, chosen)
            return None
        return chosen

    @property
    def caveats(self) -> str:
        """Sentences for a caption: which systems are external, and which are pretrained."""
        found = []
        for system in self.systems:
            scores = [result.first for result in self.of(system).values()]
            if external := scores[0].external:
                start = "gold words and sentences" if external.input == "words" else "raw text"
                found.append(f" {system} is an external system that starts from {start}.")
            if any(score.is_pretrained and score.teacher for score in scores):
                found.append(f" {system} has learnt from a teacher that reads a pretrained model.")
            elif any(score.is_pretrained for score in scores):
                found.append(f" {system} reads a pretrained model.")
        return "".join(found)

    def get(self, system: str, test_set: str) -> Result | None:
        return self._results.get((system, test_set))

    def __getitem__(self, key: tuple[str, str]) -> Result:
        return self._results[key]

    def on(self, test_set: str) -> dict[str, Result]:
        return {system: one for system in self.systems if (one := self.get(system, test_set))}

    def of(self, system: str) -> dict[str, Result]:
        return {name: one for name in self.test_sets if (one := self.get(system, name))}

    @property
    def results(self) -> list[Result]:
        return [result for name in self.test_sets for result in self.on(name).values()]

    @property
    def headline(self) -> str:
        """The metric that all its systems have."""
        return "LAS" if all(result.metric("LAS") for result in self.results) else "UPOS"

    def shared(
        self, suits: Callable[[Result], object] = lambda result: True
    ) -> list[tuple[list[str], list[str]]]:
        """Ever more systems, the most widely run first, with the test sets that they all have."""
        have = {s: {n for n, one in self.of(s).items() if suits(one)} for s in self.systems}
        found: dict[tuple[str, ...], list[str]] = {}
        common, taken = self.test_sets, set[str]()
        for system in sorted(self.systems, key=lambda system: -len(have[system])):
            # A score on dev is not set beside one on test, nor beside one on another release.
            kept = [
                name
                for name in common
                if name in have[system]
                and not any(self[system, name].differs_in_data(self[one, name]) for one in taken)
            ]
            if kept:
                common, taken = kept, taken | {system}
                found[tuple(common)] = [one for one in self.systems if one in taken]
        return [(systems, list(names)) for names, systems in found.items()]


def read_recorded(folder: Path) -> dict[str, list[ScoreFile]]:
    """By experiment."""
    found: dict[str, list[ScoreFile]] = defaultdict(list)
    seen: dict[tuple[str, str, str, int], tuple[Path, ScoreFile]] = {}
    for path in sorted(folder.glob("[!.]*/[!.]*/[!.]*.json")):
        experiment, score = path.parts[-3], read_score(path)
        key = experiment, score.system, score.name, score.seed
        other, earlier = seen.setdefault(key, (path, score))
        if other == path:
            found[experiment].append(score)
        elif earlier.by_kind != score.by_kind:
            raise ElmolexError(
                f"{path} and {other} hold different scores for {score.system} on {score.name} "
                f"with seed {score.seed}; delete one"
            )
    if not found:
        raise ElmolexError(f"{folder}: holds no scores; the target `record` puts a run's there")
    for scores in found.values():
        _warn_of_mixed_seeds(scores)
    return found


def _warn_of_mixed_seeds(scores: Sequence[ScoreFile]) -> None:
    for result in Experiment("", scores).results:
        first = result.first
        differences = {
            "settings": any(score.settings != first.settings for score in result.seeds),
            "data": any(score.has_data_of(first) is False for score in result.seeds),
            "code": len({score.code for score in result.seeds if score.code}) > 1,
        }
        if mixed := " and ".join(name for name, differs in differences.items() if differs):
            message = "the seeds of %s on %s in %s have different %s, yet are averaged"
            log.warning(message, first.system, first.name, first.experiment, mixed)
