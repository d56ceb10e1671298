"""Columns that a network's own training data lacks, and that it may have learnt elsewhere."""

from collections.abc import Sequence
from copy import copy

from elmolex.formats.cells import MAY_BE_EMPTY
from elmolex.network.ensemble import Ensemble
from elmolex.pipeline.neural.batch import Example
from elmolex.store.network import State


def rehearse(model: Ensemble, examples: Sequence[Example]) -> None:
    """Where the examples have no lemma, XPOS or FEATS at all, give them the model's own.

    Without a loss of its own, a column would drift as the layers below it learn. Call this once
    the vocabularies are built, so that no guess enters the dictionary.
    """
    learnt = [column for column in ("lemma", *MAY_BE_EMPTY) if column in model.codec.heads]
    lacking = [column for column in learnt if not any(_has(one, column) for one in examples)]
    if not lacking:
        return
    guessed = [one._replace(words=list(map(copy, one.words))) for one in examples]
    model.predictor().annotate(guessed)
    for example, guess in zip(examples, guessed, strict=True):
        for word, annotated in zip(example.words, guess.words, strict=True):
            for column in lacking:
                setattr(word, column, getattr(annotated, column))


def note_blank_styles(state: State, examples: Sequence[Example], inherits: bool) -> None:
    """A treebank with no XPOS or FEATS gets none from the treebanks that it borrows from.

    It `inherits` those of a model that the user chose to start from.
    """
    gold = [example for example in examples if example.is_gold]
    styles = set() if inherits else {example.style for example in gold}
    for column in MAY_BE_EMPTY:
        blank = styles.union(state.blank_styles.pop(column, ()))
        if blank := blank - {example.style for example in gold if _has(example, column)}:
            state.blank_styles[column] = sorted(blank)


def _has(example: Example, column: str) -> bool:
    return any(getattr(word, column) != "_" for word in example.words)
