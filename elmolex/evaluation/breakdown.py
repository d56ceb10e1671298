"""A prediction's right and wrong words, by relation, arc length and sentence length."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated

from pydantic import BaseModel, StringConstraints

from elmolex.evaluation.alignment import Alignment, Word

RELATION, TAG, ARC_LENGTH, SENTENCE_LENGTH = "relation", "tag", "arc length", "sentence length"
ROOT = "root"
_LIMITS = {ARC_LENGTH: (1, 2, 3, 5, 7, 10, 20), SENTENCE_LENGTH: (5, 10, 15, 20, 30, 40)}


def _bins(limits: Sequence[int]) -> list[str]:
    spans = zip((0, *limits), limits, strict=False)
    return [*(f"{a + 1}–{b}" if b > a + 1 else str(b) for a, b in spans), f"over {limits[-1]}"]


_BINS = {by: _bins(limits) for by, limits in _LIMITS.items()}
LENGTHS = {ARC_LENGTH: [ROOT, *_BINS[ARC_LENGTH]], SENTENCE_LENGTH: _BINS[SENTENCE_LENGTH]}
"""The classes that have an order."""
StoredErrors = dict[str, dict[str, Annotated[str, StringConstraints(pattern=r"^\d+( \d+){3}$")]]]
"""By breakdown and class, a `Tally`'s four counts. As a JSON list, each would take a line."""


class Tally(BaseModel):
    name: str
    gold: int
    predicted: int
    right: int
    right_as_predicted: int
    """The same words by their predicted class: a length can differ with the segmentation."""
    causes: dict[str, int]
    """The wrong gold words, by what is wrong with them."""

    @property
    def precision(self) -> float | None:
        return 100 * self.right_as_predicted / self.predicted if self.predicted else None

    @property
    def recall(self) -> float | None:
        return 100 * self.right / self.gold if self.gold else None


def breakdowns(alignment: Alignment, trees: bool) -> dict[str, list[Tally]]:
    """A word is right as for LAS, or without `trees` as for UPOS. The labels come first."""
    if not trees:
        return {TAG: _tallies(alignment, "UPOS", lambda word, _: word.row.upos)}
    sizes = Counter(word.gold_sentence for word in alignment.gold)

    def binned(by: str, length: int) -> str:
        return _BINS[by][bisect_left(_LIMITS[by], length)]

    classes: dict[str, Callable[[Word, int], str]] = {
        RELATION: lambda word, _: word.relation,
        ARC_LENGTH: lambda word, place: (
            ROOT if word.head is None else binned(ARC_LENGTH, abs(word.head - place))
        ),
        SENTENCE_LENGTH: lambda word, _: binned(SENTENCE_LENGTH, sizes[word.gold_sentence]),
    }
    return {by: _tallies(alignment, "LAS", one, LENGTHS.get(by)) for by, one in classes.items()}


def stored_errors(alignment: Alignment, trees: bool) -> StoredErrors:
    """The value under a kind of prediction in a score file's `errors`."""
    return {
        by: {t.name: f"{t.gold} {t.predicted} {t.right} {t.right_as_predicted}" for t in tallies}
        for by, tallies in breakdowns(alignment, trees).items()
    }


def _cause(alignment: Alignment, word: Word, metric: str) -> str:
    if not (found := alignment.found(word)):
        return "no word"
    if metric == "UPOS" or alignment.is_right(word, "UAS"):
        return "label"
    return "head" if word.relation == found.relation else "both"


def _tallies(
    alignment: Alignment,
    metric: str,
    classify: Callable[[Word, int], str],
    order: Sequence[str] | None = None,
) -> list[Tally]:
    """With no `order`, the commonest class is first."""

    def count(words: Sequence[Word], places: Iterable[int]) -> Counter[str]:
        return Counter(classify(words[place], place) for place in places)

    right = {
        place: word.partner
        for place, word in enumerate(alignment.gold)
        if word.partner is not None and alignment.is_right(word, metric)
    }
    causes: dict[str, Counter[str]] = defaultdict(Counter)
    for place, word in enumerate(alignment.gold):
        if place not in right:
            causes[classify(word, place)][_cause(alignment, word, metric)] += 1
    sides = alignment.gold, alignment.system
    gold, predicted = (count(words, range(len(words))) for words in sides)
    by_gold, by_predicted = map(count, sides, (right, right.values()))
    return [
        Tally(
            name=name,
            gold=gold[name],
            predicted=predicted[name],
            right=by_gold[name],
            right_as_predicted=by_predicted[name],
            causes=causes[name],
        )
        for name in order or sorted(gold | predicted, key=lambda name: (-gold[name], name))
        if gold[name] or predicted[name]
    ]
