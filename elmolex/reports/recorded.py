"""An experiment's score files, looked up by system and test set, with the seeds together."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, stdev

from elmolex.config.systems import presets
from elmolex.errors import ElmolexError
from elmolex.evaluation.score_file import ScoreFile, read_score

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Spread:
    values: tuple[float, ...]
    """One for each seed."""

    @property
    def mean(self) -> float:
        return mean(self.values)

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
        kind = self.first.split + "-gold-segmentation" * gold_segmentation
        return self.spread(lambda score: score.by_kind.get(kind, {}).get(name))

    def mean(self, name: str) -> float:
        spread = self.metric(name)
        assert spread is not None
        return spread.mean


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
            # A score on dev is not set beside a score on test.
            kept = [
                name
                for name in common
                if name in have[system]
                and len({self[one, name].first.split for one in (*taken, system)}) == 1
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
        _warn_of_mixed_settings(scores)
    return found


def _warn_of_mixed_settings(scores: Sequence[ScoreFile]) -> None:
    for result in Experiment("", scores).results:
        if any(score.settings != result.first.settings for score in result.seeds):
            message = "the seeds of %s on %s in %s have different settings, yet are averaged"
            log.warning(message, result.first.system, result.first.name, result.first.experiment)
