"""Sentences that show each kind of error, for the page to list on a click."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel

from elmolex.drawing.layout import is_right_to_left
from elmolex.evaluation.alignment import Alignment, Word

MOST_EXAMPLES = 5
_CONTEXT = 40
"""Words on each side. Only a very long sentence is cut."""


class Passage(NamedTuple):
    name: str
    forms: list[str]
    right_to_left: bool


class Example(NamedTuple):
    passage: int
    word: int
    gold_head: str | None
    """Its form, or `None` for the root."""
    predicted_head: str | None
    wrong_head: bool


class Confusion(BaseModel):
    """The wrong words with one gold and one predicted label, which may be the same."""

    gold: str
    predicted: str
    errors: int
    examples: list[Example]


class Examples(BaseModel):
    passages: list[Passage]
    confusions: list[Confusion]
    """The commonest first."""

    def at_most(self, limit: int) -> dict[str, Any]:
        """As the page's script reads them, without the passages that are no longer used."""
        kept = [(one, one.examples[:limit]) for one in self.confusions]
        used = {example.passage for _, examples in kept for example in examples}
        return {
            "passages": {number: self.passages[number] for number in sorted(used)},
            "confusions": [[one.gold, one.predicted, one.errors, found] for one, found in kept],
        }


def error_examples(
    alignment: Alignment, metric: str, labels: Callable[[Word], tuple[str, str]]
) -> Examples:
    """`labels` gives a gold word's gold and predicted label. Short sentences are preferred."""
    sentences: dict[int, list[int]] = defaultdict(list)
    wrong: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place, word in enumerate(alignment.gold):
        sentences[word.gold_sentence].append(place)
        if not alignment.is_right(word, metric):
            wrong[labels(word)].append(place)
    numbers: dict[range, int] = {}
    confusions = []
    for (gold, predicted), places in sorted(wrong.items(), key=lambda one: (-len(one[1]), one[0])):
        places.sort(key=lambda place: len(sentences[alignment.gold[place].gold_sentence]))
        examples = []
        for place in places[:MOST_EXAMPLES]:
            span = _span(place, alignment, sentences)
            number = numbers.setdefault(span, len(numbers))
            examples.append(Example(number, place - span.start, *_heads(alignment, place, metric)))
        confusions.append(
            Confusion(gold=gold, predicted=predicted, errors=len(places), examples=examples)
        )
    return Examples(passages=[_passage(alignment, span) for span in numbers], confusions=confusions)


def _span(place: int, alignment: Alignment, sentences: Mapping[int, Sequence[int]]) -> range:
    words = sentences[alignment.gold[place].gold_sentence]
    if len(words) <= 2 * _CONTEXT:
        return range(words[0], words[-1] + 1)
    return range(max(words[0], place - _CONTEXT), min(words[-1], place + _CONTEXT) + 1)


def _heads(alignment: Alignment, place: int, metric: str) -> tuple[str | None, str | None, bool]:
    word = alignment.gold[place]
    found = alignment.found(word)
    if metric == "UPOS" or not found:
        return None, None, False
    return (
        None if word.head is None else alignment.gold[word.head].row.form,
        None if found.head is None else alignment.system[found.head].row.form,
        not alignment.is_right(word, "UAS"),
    )


def _passage(alignment: Alignment, span: range) -> Passage:
    number = alignment.gold[span.start].gold_sentence
    sentence = alignment.sentences[number]
    name = sentence.comment("sent_id") or f"sentence {number + 1}"
    if len(span) < len(sentence.words):
        name += " (in part)"
    forms = [alignment.gold[place].row.form for place in span]
    return Passage(name, forms, is_right_to_left("".join(forms)))
