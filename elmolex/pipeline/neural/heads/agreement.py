"""What makes the tags, lemmas and tree of a network that predicts them all agree."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from elmolex.formats.addresses import is_address
from elmolex.formats.sentence import canonical_feats, split_items
from elmolex.pipeline.neural.batch import Batch, Example
from elmolex.pipeline.neural.heads.tree import TreeHead
from elmolex.pipeline.neural.parts import Head, Request


def settle_split_words(batch: Batch, request: Request) -> None:
    """UD annotates a word that a space has split at its first part, which the others follow.

    A `goeswith` that cannot be such a part, and was not given, becomes `dep`.
    """
    tree, given = request.heads.get("tree"), request.given if request.keep.heads else ()
    if not (isinstance(tree, TreeHead) and tree.rules and "lemma" in request.heads):
        return
    kept = {id(word) for word, one in zip(batch.words, given, strict=False) if one.deprel != "_"}
    for words in (example.words for example in batch.examples):
        for place, part in enumerate(words):
            if part.deprel != "goeswith" or part.upos != "X":
                continue
            before = words[place - 1]
            first = before.head if before.deprel == "goeswith" else before.id
            follows = place > 0 and part.head == first and before.space_after
            if id(part) in kept or (follows and all(word.head != part.id for word in words)):
                part.lemma = part.feats = "_"
                if any(word.feats != "_" for word in words):
                    head = words[int(part.head) - 1]
                    head.feats = canonical_feats([*split_items(head.feats), "Typo=Yes"])
            else:
                part.deprel = "dep"


@contextmanager
def addresses_as_names(heads: Mapping[str, Head], examples: Sequence[Example]) -> Iterator[None]:
    """A network that has seen no addresses reads a name in their place."""
    tree = heads.get("tree")
    name = tree.stand_in if isinstance(tree, TreeHead) and "lemma" in heads else None
    forms = [(w, w.form) for one in examples if name for w in one.words if is_address(w.form)]
    for word, form in forms:
        word.form = name or form
    try:
        yield
    finally:
        for word, form in forms:
            word.form, word.lemma = form, "_" if word.lemma == "_" else form
