"""Which scores may be averaged: those of one state of the experiment, and none that failed."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev
from typing import NamedTuple

from elmolex.evaluation.rounding import rounded
from elmolex.evaluation.score_file import GOLD_SEGMENTATION, ScoreFile

FAILED = "failed"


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

    def __str__(self) -> str:
        return " ± ".join(rounded(one) for one in (self.mean, self.deviation) if one is not None)


class Scope(NamedTuple):
    """No mean mixes two of these."""

    out_of_domain: bool
    """Whether the scores are on a treebank's `test_sets`, not on its own sentences."""
    split: str

    @property
    def suffix(self) -> str:
        return ", out of domain" * self.out_of_domain


SCOPES = [Scope(other, split) for other in (False, True) for split in ("test", "cv", "dev")]


@dataclass(frozen=True)
class Result:
    """One system on one test set."""

    seeds: Sequence[ScoreFile]
    apart: str = ""
    """Why it is left out of a mean: `FAILED`, or how it was made otherwise than the rest."""

    @property
    def first(self) -> ScoreFile:
        return self.seeds[0]

    @property
    def scope(self) -> Scope:
        return Scope(self.first.scored_set != self.first.treebank, self.first.split)

    @property
    def seed_names(self) -> str:
        numbers = [str(score.seed) for score in self.seeds]
        return f"seed{'s' * (len(numbers) > 1)} {', '.join(numbers)}"

    @property
    def remark(self) -> str:
        return f"{self.seed_names}: {self.apart}" if self.apart else ""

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


def by_state(seeds: Iterable[ScoreFile]) -> Iterator[Result]:
    """One system's seeds on one test set. Those of the newest format's lowest seed stand for it."""
    states: list[list[ScoreFile]] = []
    ordered = sorted(seeds, key=lambda score: (-score.format_version, score.seed))
    for score in (score for score in ordered if not score.failure):
        if same := next((one for one in states if not any(map(score.differs_from, one))), None):
            same.append(score)
        else:
            states.append([score])
    for state in states:
        difference = next(filter(None, map(state[0].differs_from, states[0])), None)
        apart = f"other {difference}" if difference else ""
        yield Result(sorted(state, key=lambda score: score.seed), apart)
    if failed := [score for score in ordered if score.failure]:
        yield Result(failed, FAILED)


class Averaged(NamedTuple):
    """One system's results on several test sets."""

    kept: list[Result]
    """The most that one state of the experiment made."""
    left_out: list[Result]


def averaged(results: Iterable[Result]) -> Averaged:
    results = list(results)
    # Each state has one score for each way of being made, so that few pairs are compared.
    states: list[dict[str, ScoreFile]] = []
    members: list[list[Result]] = []
    for result in results:
        score, way = result.first, _way(result.first)
        fitting = (n for n, one in enumerate(states) if way in one or not _difference(score, one))
        if (place := next(fitting, len(states))) == len(states):
            states.append({})
            members.append([])
        states[place].setdefault(way, score)
        members[place].append(result)
    if not states:
        return Averaged([], [])
    sizes = [(len(some), max(one.first.format_version for one in some)) for some in members]
    chosen = sizes.index(max(sizes))
    kept = members.pop(chosen)
    others = (one for some in members for one in some)
    why = "made otherwise"
    return Averaged(
        kept, [replace(one, apart=_difference(one.first, states[chosen]) or why) for one in others]
    )


def _way(score: ScoreFile) -> str:
    made = {"settings", "modules", "external", "release", "sweep"}
    return json.dumps([score.model_dump(include=made), score.learnt_from_sources])


def _difference(score: ScoreFile, state: dict[str, ScoreFile]) -> str:
    for other in state.values():
        if keys := score.other_settings(other):
            return f"other settings ({keys[0]}{' and more' * (len(keys) > 1)})"
        if score.release and other.release and score.release != other.release:
            return f"other data ({score.release})"
        if score.has_other_code(other):
            return "other code"
    return ""


def seen_share(results: Iterable[Result]) -> float | None:
    """The highest percentage of the scored words that were trained on, if any is known."""
    scores = (score for result in results for score in result.seeds)
    return max((one.seen[one.split] for one in scores if one.split in one.seen), default=None)


def unchecked_models(results: Iterable[Result]) -> list[str]:
    return sorted({name for one in results for score in one.seeds for name in score.unchecked})
