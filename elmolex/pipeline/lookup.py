"""Lemmas and features from a lexicon, for a language whose parser learnt only from others."""

from collections.abc import Iterable

from elmolex.formats.sentence import Row, canonical_feats, split_items
from elmolex.lexicon.lexicon import Lexicon


def look_up(words: Iterable[Row], lexicon: Lexicon) -> None:
    """Of the analyses with a word's UPOS, take the one that agrees best with its features."""
    for word in words:
        tags = {word.upos, "VERB"} if word.upos == "AUX" else {word.upos}
        predicted = set(split_items(word.feats))
        for form in dict.fromkeys((word.form, word.form.lower())):
            if analyses := [one for one in lexicon.analyses(form) if one.upos in tags]:
                best = max(analyses, key=lambda one: _agreement(one.feats, predicted))
                if best.cut is not None:
                    word.lemma = best.lemma_of(form)
                if best.feats != "_":
                    word.feats = canonical_feats(split_items(best.feats))
                break


def _agreement(feats: str, predicted: set[str]) -> int:
    items = set(split_items(feats))
    return 2 * len(items & predicted) - len(items - predicted)
