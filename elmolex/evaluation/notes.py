"""What a reader must know about some scores, in sentences for a caption or the terminal."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.results import FAILED, Averaged, Result, seen_share, unchecked_models
from elmolex.evaluation.rounding import rounded

SEEN, UNCHECKED = "seen %", "unchecked"
_MOST_NAMED = 8


def notes(experiment: Experiment, means: Iterable[Averaged] = ()) -> list[str]:
    """For any table of its scores, and of those `means` over test sets."""
    means = list(means)
    return [
        *left_out(experiment),
        *left_out_of_means(means),
        *_versions([*([one] for one in experiment.results), *(mean.kept for mean in means)]),
        *_training_sizes(experiment),
        *_overlap(experiment.results),
    ]


def left_out(experiment: Experiment) -> Iterator[str]:
    whole = [one for one in experiment.failures if not experiment.get(*_key(one))]
    for _, names in _by_reason(whole, with_seeds=False):
        yield f"Failed, with no score: {names}."
    some = (one for one in experiment.everything if one.apart and experiment.get(*_key(one)))
    for why, names in _by_reason(some, with_seeds=True):
        cause = "having failed" if why == FAILED else why
        yield f"Not averaged with the other seeds, for {cause}: {names}."


def left_out_of_means(means: Iterable[Averaged]) -> Iterator[str]:
    for why, names in _by_reason((r for mean in means for r in mean.left_out), with_seeds=False):
        yield f"Left out of the means, for {why}: {names}."


def _key(result: Result) -> tuple[str, str]:
    return result.first.system, result.first.name


def _by_reason(results: Iterable[Result], with_seeds: bool) -> Iterator[tuple[str, str]]:
    found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for one in results:
        name = one.first.name + f" ({one.seed_names})" * with_seeds
        found[one.apart][one.first.system].append(name)
    for why, systems in found.items():
        yield why, "; ".join(f"{s} on {_listed([*dict.fromkeys(n)])}" for s, n in systems.items())


def _listed(names: Sequence[str]) -> str:
    """A shared task's failures would fill a page."""
    return ", ".join(names) if len(names) <= _MOST_NAMED else f"{len(names)} test sets"


def _versions(means: Iterable[Sequence[Result]]) -> Iterator[str]:
    """Without `modules`, an edit to a comment cannot be told from one that matters."""
    systems = {
        results[0].first.system: None
        for results in means
        if len({s.code or s.commit for one in results for s in one.seeds if not s.modules}) > 1
    }
    if systems:
        yield f"Several versions of ELMoLex made the averaged scores of {', '.join(systems)}."


def _training_sizes(experiment: Experiment) -> Iterator[str]:
    uneven = []
    for name in experiment.test_sets:
        sizes: dict[int, list[str]] = defaultdict(list)
        for system, result in experiment.on(name).items():
            # What an upload or a ready model trained on is not known.
            if size := result.first.train_sentences:
                sizes[size].append(system)
        if len(sizes) > 1:
            counts = (f"{size:,} for {' and '.join(systems)}" for size, systems in sizes.items())
            uneven.append(f"on {name}, {', '.join(counts)}")
    if uneven:
        yield f"The systems trained on different numbers of sentences: {'; '.join(uneven)}."


def _overlap(results: Sequence[Result]) -> Iterator[str]:
    if seen_share(results):
        yield (
            "Seen is the percentage of the scored words that stand in sentences which the model "
            "was trained on; for a mean, the highest."
        )
    if names := unchecked_models(results):
        yield f"Unchecked: what {', '.join(names)} trained on may hold the scored sentences."


def share_text(share: float) -> str:
    """A small share is not printed as none."""
    return "<0.1" if 0 < share < 0.05 else rounded(share, 1)


def overlap_remark(results: Sequence[Result]) -> str:
    """To stand beside a score that has no columns for it."""
    share = seen_share(results)
    parts = share and f"{share_text(share)}% seen", unchecked_models(results) and UNCHECKED
    return ", ".join(str(part) for part in parts if part)


def origins(experiment: Experiment) -> Iterator[str]:
    """Which systems are pretrained, and which are external, as every team's is."""
    for system in experiment.systems:
        scores = [score for score in experiment.scores if score.system == system]
        if (external := scores[0].external) and not scores[0].team:
            start = "gold words and sentences" if external.input == "words" else "raw text"
            yield f"{system} is an external system that starts from {start}."
        if any(score.pretrained and score.teacher for score in scores):
            yield f"{system} has learnt from a teacher that reads a pretrained model."
        elif any(score.pretrained for score in scores):
            yield f"{system} reads a pretrained model."
