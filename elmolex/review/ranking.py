"""From the networks' choices to the two lists of a review, each with the worst first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from elmolex.formats.checks import is_ud_relation
from elmolex.formats.sentence import Row, Sentence
from elmolex.review.calibration import Temperatures, fit_temperatures
from elmolex.review.choices import Choice, WordChoices
from elmolex.training.blocks import forms_of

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
    """The one that goes with the likeliest head."""


class Candidate(NamedTuple):
    """A sentence with no head yet."""

    judged: Judged
    confidence: float
    """The expected share of its words whose predicted head and relation are both right."""


class Review(NamedTuple):
    doubts: list[Doubt]
    next: list[Candidate]
    temperatures: Temperatures


def rank(judged: Sequence[Judged]) -> Review:
    temperatures = fit_temperatures([pair for one in judged for pair in one.words()])
    words = [word for one in judged for word in one.sentence.words]
    uses = Counter(value for word in words for value in (word.deprel, word.upos))
    doubts = [doubt for one in judged for doubt in _doubts(one, temperatures, uses)]
    doubts.sort(key=lambda doubt: doubt.cells[0].odds)
    return Review(doubts, _candidates(judged, temperatures), temperatures)


def sentence_confidence(choices: Sequence[WordChoices], temperatures: Temperatures) -> float:
    return fmean(
        word.head.probabilities(temperatures.of("head")).max()
        * word.deprel_of_best_head.probabilities(temperatures.of("deprel")).max()
        for word in choices
    )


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
            yield Doubt(judged, word, cells, choices.deprel_of_best_head.best)


def _disagreement(
    column: str, given: str, choice: Choice, temperature: float, uses: int
) -> Disagreement:
    """A value that the network never saw has no probability, and ranks as its unlikeliest does."""
    probabilities = choice.probabilities(temperature)
    known = given in choice.values
    own = float(probabilities[choice.values.index(given)] if known else probabilities.min())
    best = float(probabilities.max())
    odds = (own / best) ** _trust(column, given, uses)
    return Disagreement(column.upper(), given, choice.best, own if known else 0.0, best, odds)


def _trust(column: str, given: str, uses: int) -> float:
    """A network doubts a rare value wherever it stands. A lone non-UD relation is a slip."""
    if column == "head" or (column == "deprel" and uses == 1 and not is_ud_relation(given)):
        return 1
    return uses / (uses + _USES_FOR_HALF_TRUST)


def _candidates(judged: Sequence[Judged], temperatures: Temperatures) -> list[Candidate]:
    """The least sure come first, and last those that repeat another sentence."""
    untouched, done = [], set()
    for one in judged:
        if all(word.head == "_" for word in one.sentence.words):
            untouched.append(Candidate(one, sentence_confidence(one.choices, temperatures)))
        else:
            done.add(forms_of(one.sentence))
    new: list[Candidate] = []
    repeated: list[Candidate] = []
    for candidate in sorted(untouched, key=lambda candidate: candidate.confidence):
        forms = forms_of(candidate.judged.sentence)
        (repeated if forms in done else new).append(candidate)
        done.add(forms)
    return new + repeated
