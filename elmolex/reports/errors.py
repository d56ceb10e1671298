"""Where a prediction goes wrong: by relation, by arc length, and which labels it confuses."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from pydantic import BaseModel

from elmolex.drawing.layout import Drawing
from elmolex.evaluation.alignment import Alignment, Word
from elmolex.reports.examples import Examples, error_examples
from elmolex.reports.trees import example_drawings

NO_WORD = "(no word)"
"""The prediction for a gold word that segmentation has missed."""
_LENGTHS = {1: "1", 2: "2", 3: "3", 5: "4–5", 7: "6–7", 10: "8–10", 20: "11–20"}
_ROOT, _LONGEST = "root", "over 20"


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


class Analysis(BaseModel):
    system: str
    test_set: str
    trees: bool
    """Without, the labels are UPOS tags."""
    by_label: list[Tally]
    by_length: list[Tally]
    confusions: dict[str, dict[str, int]]
    """By gold label, then by predicted label."""
    drawings: list[Drawing]
    examples: Examples


def analyse(alignment: Alignment, system: str, test_set: str, trees: bool) -> Analysis:
    def label(word: Word, place: int = 0) -> str:
        return word.relation if trees else word.row.upos

    def both_labels(word: Word) -> tuple[str, str]:
        return label(word), label(found) if (found := alignment.found(word)) else NO_WORD

    confusions: dict[str, Counter[str]] = defaultdict(Counter)
    for gold, predicted in map(both_labels, alignment.gold):
        confusions[gold][predicted] += 1
    metric = "LAS" if trees else "UPOS"
    labels = _tallies(alignment, metric, label)
    lengths = _tallies(alignment, "LAS", _length) if trees else {}
    return Analysis(
        system=system,
        test_set=test_set,
        trees=trees,
        by_label=sorted(labels.values(), key=lambda one: (-one.gold, one.name)),
        by_length=[lengths[n] for n in (_ROOT, *_LENGTHS.values(), _LONGEST) if n in lengths],
        confusions={name: dict(row) for name, row in confusions.items()},
        drawings=example_drawings(alignment) if trees else [],
        examples=error_examples(alignment, metric, both_labels),
    )


def _length(word: Word, place: int) -> str:
    if word.head is None:
        return _ROOT
    return [*_LENGTHS.values(), _LONGEST][bisect_left(list(_LENGTHS), abs(word.head - place))]


def _cause(alignment: Alignment, word: Word, metric: str) -> str:
    if not (found := alignment.found(word)):
        return "no word"
    if metric == "UPOS" or alignment.is_right(word, "UAS"):
        return "label"
    return "head" if word.relation == found.relation else "both"


def _tallies(
    alignment: Alignment, metric: str, classify: Callable[[Word, int], str]
) -> dict[str, Tally]:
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
    return {
        name: Tally(
            name=name,
            gold=gold[name],
            predicted=predicted[name],
            right=by_gold[name],
            right_as_predicted=by_predicted[name],
            causes=causes[name],
        )
        for name in gold | predicted
    }
