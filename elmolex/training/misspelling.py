"""Misspelt words, which a transformer cuts into pieces as it does those of an unseen language."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from elmolex.formats.lemma_rules import placeholder_lemma
from elmolex.formats.sentence import Row
from elmolex.pipeline.neural.batch import Example

_WORDS_MISSPELT = 0.5


def with_misspellings(
    examples: Sequence[Example], share: float, generator: Random
) -> list[Example]:
    """In `share` of a multilingual mix's sentences, half of the words get one letter wrong."""
    return [_misspelt(one, generator) if generator.random() < share else one for one in examples]


def _misspelt(example: Example, generator: Random) -> Example:
    letters = "".join(word.form[1:] for word in example.words if word.form.isalpha())

    def varied(word: Row) -> Row:
        form = word.form
        if len(form) < 2 or not form.isalpha() or generator.random() >= _WORDS_MISSPELT:
            return word
        # The first letter stays, as its case is a cue in every language.
        place, letter = generator.randrange(1, len(form)), generator.choice(letters)
        edited = generator.choice((letter + form[place], "", letter))
        form = form[:place] + edited + form[place + 1 :]
        return replace(word, form=form, lemma=placeholder_lemma(form, word.upos))

    return example._replace(words=list(map(varied, example.words)))
