"""Sentences that show each kind of error, for the page to list on a click."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel

from elmolex.drawing.layout import is_right_to_left
from elmolex.evaluation.alignment import Alignment, Word

_WITH_TEXT = 5
_CONTEXT = 40
"""Words on each side. Only a very long sentence is cut."""


class Passage(NamedTuple):
    sentence: int
    first_id: int
    is_whole: bool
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
    examples: list[Example]
    others: list[tuple[int, int, str]]
    """The rest, in the file's order: each one's sentence, id and form."""


class Examples(BaseModel):
    names: list[str]
    """Of all gold sentences."""
    passages: list[Passage]
    confusions: list[Confusion]
    """The commonest first."""

    def at_most(self, limit: int) -> dict[str, Any]:
        """As the page's script reads them, with the text of only so many for each error."""
        passages, confusions = dict[int, Passage](), []
        for one in self.confusions:
            shown, others = one.examples[:limit], list(one.others)
            passages |= {example.passage: self.passages[example.passage] for example in shown}
            for example in one.examples[limit:]:
                sentence, first_id, _, forms, _ = self.passages[example.passage]
                others.append((sentence, first_id + example.word, forms[example.word]))
            confusions.append([one.gold, one.predicted, shown, sorted(others)])
        return {"passages": passages, "confusions": confusions}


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
        for place in places[:_WITH_TEXT]:
            span = _span(place, alignment, sentences)
            number = numbers.setdefault(span, len(numbers))
            examples.append(Example(number, place - span.start, *_heads(alignment, place, metric)))
        rest = (alignment.gold[place] for place in sorted(places[_WITH_TEXT:]))
        others = [(word.gold_sentence, int(word.row.id), word.row.form) for word in rest]
        confusions.append(
            Confusion(gold=gold, predicted=predicted, examples=examples, others=others)
        )
    names = [
        sentence.comment("sent_id") or f"sentence {number}"
        for number, sentence in enumerate(alignment.sentences, 1)
    ]
    passages = [_passage(alignment, span) for span in numbers]
    return Examples(names=names, passages=passages, confusions=confusions)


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
    first = alignment.gold[span.start]
    is_whole = len(span) == len(alignment.sentences[first.gold_sentence].words)
    forms = [alignment.gold[place].row.form for place in span]
    leftwards = is_right_to_left("".join(forms))
    return Passage(first.gold_sentence, int(first.row.id), is_whole, forms, leftwards)
