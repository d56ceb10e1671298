"""Keeping a model from forgetting what its new training data does not show."""

from collections.abc import Sequence
from copy import copy

from elmolex.corpus.lemma_rules import has_lemma
from elmolex.network.batch import Example
from elmolex.network.network import Network


def rehearse_lemmas(model: Network, examples: Sequence[Example]) -> None:
    """If the examples have no lemma at all, give them the model's own.

    Without a loss of their own, its lemmas would drift as the layers below them learn. Call this
    once the vocabularies are built, so that no guess enters the dictionary.
    """
    if "lemma" not in model.heads or any(has_lemma(w) for one in examples for w in one.words):
        return
    guessed = [one._replace(words=list(map(copy, one.words))) for one in examples]
    model.annotate(guessed)
    for example, guess in zip(examples, guessed, strict=True):
        for word, annotated in zip(example.words, guess.words, strict=True):
            word.lemma = annotated.lemma
