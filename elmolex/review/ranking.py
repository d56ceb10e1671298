"""From the networks' choices to a review's doubts, the worst first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from elmolex.formats.checks import is_ud_relation
from elmolex.formats.sentence import Row, Sentence
from elmolex.review.calibration import Temperatures, fit_temperatures
from elmolex.review.choices import Choice, WordChoices

_USES_FOR_HALF_TRUST = 5


class Judged(NamedTuple):
    """A sentence, with the choices of a network that did not train on it."""

    sentence: Sentence
    name: str
    """Its `sent_id`, or else its number in the file."""
    choices: Sequence[WordChoices]

    def words(self) -> Iterator[tuple[Row, WordChoices]]:
        return zip(self.sentence.words, self.choices, strict=True)


class Disagreement(NamedTuple):
    column: str
    given: str
    suggested: str
    given_probability: float
    suggested_probability: float
    odds: float
    """Of the given value against the suggested one, and nearer to 1 if the given one is rare."""


class Doubt(NamedTuple):
    judged: Judged
    word: Row
    cells: list[Disagreement]
    """The worst first."""
    relation: str
    """The one that goes with the suggested head."""
    needs: list["Doubt"]
    """The words whose heads must change with this one's, for the sentence to stay a tree."""

    @property
    def changes(self) -> dict[str, str]:
        """By column."""
        changes = {cell.column.lower(): cell.suggested for cell in self.cells}
        return changes | {"deprel": self.relation} if "head" in changes else changes


class Review(NamedTuple):
    doubts: list[Doubt]
    temperatures: Temperatures

    def groups(self, limit: int) -> list[list[Doubt]]:
        """The first doubts, each with those that it needs, which then start no group."""
        groups: list[list[Doubt]] = []
        shown: set[int] = set()
        for doubt in self.doubts[:limit]:
            if id(doubt) not in shown:
                groups.append([doubt, *doubt.needs])
                shown.update(map(id, doubt.needs))
        return groups


def rank(judged: Sequence[Judged]) -> Review:
    temperatures = fit_temperatures([pair for one in judged for pair in one.words()])
    words = [word for one in judged for word in one.sentence.words]
    uses = Counter(value for word in words for value in (word.deprel, word.upos))
    doubts = []
    for one in judged:
        doubts += (found := list(_doubts(one, temperatures, uses)))
        moved = {int(doubt.word.id): doubt for doubt in found if "head" in doubt.changes}
        heads = [-1 if word.head == "_" else int(word.head) for word in one.sentence.words]
        for word, doubt in moved.items():
            doubt.needs.extend(_needed(word, dict(enumerate(heads, 1)), dict(moved)))
    doubts.sort(key=lambda doubt: doubt.cells[0].odds)
    return Review(doubts, temperatures)


def _needed(word: int, heads: dict[int, int], movable: dict[int, Doubt]) -> Iterator[Doubt]:
    """As the suggested heads are a tree, a cycle or a second root always has a word to move."""
    while True:
        heads[word] = int(movable.pop(word).changes["head"])
        if heads[word] == 0:
            faulty = [other for other, head in heads.items() if head == 0]
        else:
            faulty = [heads[word]]
            while faulty[-1] not in (word, 0, -1):
                faulty.append(heads[faulty[-1]])
            faulty *= faulty[-1] == word
        if not (options := [other for other in faulty if other in movable]):
            return
        word = min(options, key=lambda other: movable[other].cells[0].odds)
        yield movable[word]


def _doubts(judged: Judged, temperatures: Temperatures, uses: Counter[str]) -> Iterator[Doubt]:
    for word, choices in judged.words():
        cells = [
            _disagreement(column, given, choice, temperatures.of(column), uses[given])
            for column in Temperatures._fields
            # With one value to choose from, the network has no opinion.
            if len((choice := getattr(choices, column)).values) > 1
            and (given := getattr(word, column)) not in ("_", choice.best)
        ]
        if cells:
            cells.sort(key=lambda cell: cell.odds)
            yield Doubt(judged, word, cells, choices.deprel_of_best_head.best, [])


def _disagreement(
    column: str, given: str, choice: Choice, temperature: float, uses: int
) -> Disagreement:
    """A value that the network never saw has no probability, and ranks as its unlikeliest does."""
    probabilities = choice.probabilities(temperature)
    known = given in choice.values
    own = float(probabilities[choice.values.index(given)] if known else probabilities.min())
    best = float(probabilities[choice.values.index(choice.best)])
    odds = (own / best) ** _trust(column, given, uses)
    return Disagreement(column.upper(), given, choice.best, own if known else 0.0, best, odds)


def _trust(column: str, given: str, uses: int) -> float:
    """A network doubts a rare value wherever it stands. A lone non-UD relation is a slip."""
    if column == "head" or (column == "deprel" and uses == 1 and not is_ud_relation(given)):
        return 1
    return uses / (uses + _USES_FOR_HALF_TRUST)
