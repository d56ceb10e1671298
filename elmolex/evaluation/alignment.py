"""Gold and predicted words side by side, with each one's verdict under the official metrics."""

from collections.abc import Sequence
from dataclasses import dataclass

from elmolex.formats.sentence import Row, Sentence

RANKED_METRICS = ("LAS", "MLAS", "BLEX")
ENHANCED_METRICS = ("ELAS", "EULAS")
"""Only where both files have enhanced dependencies."""


@dataclass(frozen=True, slots=True)
class Word:
    """Other words are named by their places in their files."""

    row: Row
    gold_sentence: int
    """The one in whose text the word starts."""
    partner: int | None
    """In the other file."""
    head: int | None
    relation: str
    """Without its subtype."""
    features: str
    """The universal ones."""
    is_content: bool
    function_words: tuple[int, ...]
    arcs: tuple[tuple[int | None, str], ...]
    """The head and label of each enhanced one that is scored."""

    def counts_for(self, metric: str) -> bool:
        return self.is_content or metric not in ("MLAS", "BLEX")


@dataclass(frozen=True)
class Alignment:
    sentences: Sequence[Sentence]
    """Of the gold file."""
    gold: Sequence[Word]
    system: Sequence[Word]

    def found(self, gold: Word) -> Word | None:
        return None if gold.partner is None else self.system[gold.partner]

    def is_right(self, gold: Word, metric: str) -> bool:
        if not (found := self.found(gold)):
            return False
        if metric == "UPOS":
            return gold.row.upos == found.row.upos
        attached = self._is_same(gold.head, found.head)
        labelled = attached and gold.relation == found.relation
        match metric:
            case "UAS":
                return attached
            case "MLAS":
                return labelled and self._same_morphology(gold, found)
            case "BLEX":
                return labelled and gold.row.lemma in ("_", found.row.lemma)
        return labelled

    def right_arcs(self, gold: Word) -> int:
        """For ELAS."""
        if not (found := self.found(gold)):
            return 0
        return sum(
            label == other_label and self._is_same(head, other)
            for head, label in gold.arcs
            for other, other_label in found.arcs
        )

    def _is_same(self, gold: int | None, found: int | None) -> bool:
        return gold is found if gold is None or found is None else self.gold[gold].partner == found

    def _same_morphology(self, gold: Word, found: Word) -> bool:
        children = [self.gold[place] for place in gold.function_words]
        if tuple(child.partner for child in children) != found.function_words:
            return False
        return all(
            (other := self.found(word))
            and (word.relation, word.row.upos, word.features)
            == (other.relation, other.row.upos, other.features)
            for word in (gold, *children)
        )
