"""Columns that a network's own training data lacks, and that it may have learnt elsewhere."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from elmolex.formats.cells import DEPS, MAY_BE_EMPTY, copy_annotated
from elmolex.formats.enhanced import is_enhanced
from elmolex.network.ensemble import Ensemble
from elmolex.pipeline.keep import Keep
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


def rehearse_graphs(model: Ensemble, examples: Sequence[Example]) -> None:
    """Likewise for enhanced dependencies, which the model adds to the examples' own trees."""
    given = {one.style for one in examples if is_enhanced(one.words)}
    lacking = [one for one in examples if one.style in {*model.state.enhanced_styles} - given]
    guessed = [one._replace(words=[replace(w, deps="_") for w in one.words]) for one in lacking]
    model.predictor().annotate(guessed, keep=Keep(tags=True, heads=True))
    for example, guess in zip(lacking, guessed, strict=True):
        copy_annotated(guess.words, example.words, DEPS)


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
