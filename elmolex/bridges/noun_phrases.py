"""Base noun phrases, from a tree with UD's tags and relations."""

from collections.abc import Sequence
from typing import NamedTuple

from elmolex.formats.ud_rules import universal_relation

_NOUNS = {"NOUN", "PROPN", "PRON"}
_STANDING_FOR_NOUNS = {"ADJ", "DET", "NUM", "SYM", "X"}
_ARGUMENTS = {"nsubj", "obj", "iobj"}
_FUNCTIONS = {"advmod", "aux", "case", "cc", "cop", "expl", "fixed", "goeswith", "mark", "punct"}
_OF_NOUNS = {"amod", "clf", "compound", "det", "fixed", "flat", "goeswith", "nummod"}
_OF_MODIFIERS = {"advmod", "cc", "conj"}
_OF_CLAUSES = {"aux", "cop", "csubj", "expl", "mark", "nsubj", "parataxis", "vocative"}
_PAUSES = {",", ";", ":", "(", "—", "–", "--", "،", "，", "、"}
_PAIRS = {
    mark: marks
    for marks in ('"“”„«»', "'‘’‚‹›", "()（）", "[]", "「」『』", "《》", "_", "*", "`")
    for mark in marks
}


class Word(NamedTuple):
    form: str
    upos: str
    deprel: str
    head: int
    """A place among the words. A root has its own."""


class Phrase(NamedTuple):
    start: int
    root: int
    end: int


def find_phrases(words: Sequence[Word]) -> list[Phrase]:
    """In order. None overlaps another: a possessor, say, is only a part of its noun's phrase."""
    trees = _Trees(words)
    found: list[Phrase] = []
    for root in trees.top_down:
        if root not in trees.taken and trees.heads_phrase(root):
            found.append(trees.take_phrase(root))
    return sorted(found)


class _Trees:
    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        self.relations = [universal_relation(word.deprel) for word in words]
        self.children: list[list[int]] = [[] for _ in words]
        waiting: list[int] = []
        for at, word in enumerate(words):
            (waiting if word.head == at else self.children[word.head]).append(at)
        self.top_down: list[int] = []
        while waiting:
            self.top_down.append(at := waiting.pop())
            waiting += self.children[at]
        self.ranks = {at: rank for rank, at in enumerate(self.top_down)}
        self.sizes = [1] * len(words)
        for at in reversed(self.top_down):
            self.sizes[at] += sum(self.sizes[child] for child in self.children[at])
        self.taken: set[int] = set()

    def heads_phrase(self, at: int) -> bool:
        upos, relation = self.words[at].upos, self.relations[at]
        if upos in _STANDING_FOR_NOUNS:
            return relation in _ARGUMENTS or (relation not in _FUNCTIONS and self._has(at, "det"))
        if upos == "PART":
            # Chinese suffixes head their nouns.
            return relation not in _FUNCTIONS and self._has(at, "compound")
        # Some treebanks make the noun the head of a light verb, as of Turkish "davet etti".
        later = (child for child in self.children[at] if child > at)
        if any((self.relations[c], self.words[c].upos) == ("compound", "VERB") for c in later):
            return False
        return upos in _NOUNS and relation not in _FUNCTIONS

    def take_phrase(self, root: int) -> Phrase:
        members, waiting = {root}, [root]
        while waiting:
            found = [at for at in self.children[waiting.pop()] if self._belongs(at, root)]
            members.update(found)
            waiting += found
        start = self._reach(root, members, range(root - 1, min(members) - 1, -1))
        end = self._reach(root, members, range(root + 1, max(members) + 1)) + 1
        start, end = self._with_paired_mark(start, end)
        self.taken.update(range(start, end))
        return Phrase(start, root, end)

    def _has(self, at: int, relation: str) -> bool:
        return any(self.relations[child] == relation for child in self.children[at])

    def _belongs(self, at: int, root: int) -> bool:
        """Whether a dependent of a member is one too."""
        word, relation = self.words[at], self.relations[at]
        if relation != "nmod":
            return relation in _OF_NOUNS or (word.head != root and relation in _OF_MODIFIERS)
        if at < word.head:
            return word.deprel.endswith(":poss") or not self._has(at, "case")
        return word.upos in ("PRON", "DET") and not self._has(at, "case")

    def _reach(self, root: int, members: set[int], outwards: range) -> int:
        """The furthest member. Other words come with it if before the noun, or inside a name."""
        last = root
        name_end = max([root, *(at for at in self.children[root] if self.relations[at] == "flat")])
        for at in outwards:
            word, relation = self.words[at], self.relations[at]
            is_below = 0 < self.ranks.get(at, -1) - self.ranks[root] < self.sizes[root]
            if not is_below or at in self.taken or (word.head == root and relation in _OF_CLAUSES):
                break
            if at in members:
                if at > root and self._is_set_off(last, at):
                    break
                last = at if relation != "cc" else last
            elif at > name_end and relation != "punct":
                break
        return last

    def _is_set_off(self, last: int, at: int) -> bool:
        """As in "the man, tired and wet", but not in "Anne-Marie" or "drapeau rouge, vert"."""
        between = (word.form for word in self.words[last + 1 : at])
        return self.relations[at] != "conj" and not _PAUSES.isdisjoint(between)

    def _with_paired_mark(self, start: int, end: int) -> tuple[int, int]:
        """A quotation mark, bracket or mark of emphasis inside brings its partner from the edge."""
        inside = [self._mark(at) for at in range(start, end)]
        for at in (end, start - 1):
            if (mark := self._mark(at)) and inside.count(mark) % 2:
                inside.append(mark)
                start, end = min(start, at), max(end, at + 1)
        return start, end

    def _mark(self, at: int) -> str | None:
        if 0 <= at < len(self.words) and at not in self.taken and self.relations[at] == "punct":
            return _PAIRS.get(self.words[at].form[:1])
        return None
