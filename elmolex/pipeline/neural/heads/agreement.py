"""What makes the tags, lemmas and tree of a network that predicts them all agree."""

from collections.abc import Sequence

from elmolex.formats.sentence import Row, canonical_feats, split_items
from elmolex.pipeline.neural.batch import Batch
from elmolex.pipeline.neural.heads.tree import TreeHead
from elmolex.pipeline.neural.parts import Request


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
                _annotate_as_part(part, words)
            else:
                part.deprel = "dep"


def suit_given_parts(words: Sequence[Row]) -> None:
    """For new tags beside the relations that were given: those say which words are parts."""
    for word in words:
        if word.deprel == "goeswith":
            _annotate_as_part(word, words)
        elif word.deprel != "_" and (word.lemma, word.upos) == ("_", "X"):
            word.lemma = word.form if any(other.lemma != "_" for other in words) else "_"


def _annotate_as_part(part: Row, words: Sequence[Row]) -> None:
    part.lemma, part.upos, part.feats = "_", "X", "_"
    if any(word.feats != "_" for word in words):
        for head in (word for word in words if word.id == part.head):
            head.feats = canonical_feats([*split_items(head.feats), "Typo=Yes"])
