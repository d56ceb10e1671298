"""Names that are also common words, such as Baker or Hope, of which a treebank has too few."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from elmolex.formats.sentence import Row
from elmolex.pipeline.neural.batch import Example

_LENDING_TAGS = ("NOUN", "VERB", "ADJ")


def with_common_names(
    examples: Sequence[Example], share: float
) -> Callable[[Random], list[Example]]:
    """Draws the examples with `share` of their names replaced by capitalised common words."""
    lemmas = {w.lemma for one in examples for w in one.words if w.upos in _LENDING_TAGS}
    names = sorted(lemma.title() for lemma in lemmas if lemma.isalpha() and lemma.islower())

    def varied(word: Row, generator: Random) -> Row:
        if names and _is_plain_name(word) and generator.random() < share:
            name = generator.choice(names)
            return replace(word, form=name, lemma=name)
        return word

    def draw(generator: Random) -> list[Example]:
        return [one._replace(words=[varied(w, generator) for w in one.words]) for one in examples]

    return draw


def _is_plain_name(word: Row) -> bool:
    """A sentence's first word has its capital anyway, and an inflected name shows its case."""
    is_name = word.upos == "PROPN" and word.form.istitle() and word.form.isalpha()
    return is_name and word.form == word.lemma and word.id != "1"
