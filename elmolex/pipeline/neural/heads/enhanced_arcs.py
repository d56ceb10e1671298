"""Enhanced arcs in terms of the tree: a path through it, and a template for the label."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product

import regex

from elmolex.formats.enhanced import arcs_of
from elmolex.formats.sentence import Row
from elmolex.formats.ud_rules import universal_relation
from elmolex.pipeline.neural.batch import Example

ROOT, REF = 0, "ref"
OF_TREE = ("{relation}", "{universal}")
"""How a template starts that keeps the tree's relation."""
_MOST_CANDIDATES = 50
"""For one word. A long list with many shared dependents would have quadratically many."""
_PIECE = regex.compile(r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(_[\p{Ll}\p{Lm}\p{Lo}\p{M}]+)*")
_LABEL = regex.compile(rf"[a-z]+(:[a-z]+)?(:{_PIECE.pattern})?(:[a-z]+)?")
_OF_MARKERS = frozenset(("case", "mark", "cc", "advmod"))
_SUBORDINATES = re.compile(r"PronType=[^|]*(Int|Rel)")
"""Of an adverb, such as "when"."""
_CASE = re.compile(r"(?:^|\|)Case=([^|]*)")
Markers = tuple[tuple[str, str], ...]
"""The form and lemma of each adposition or conjunction, such as `because_of`."""
Context = tuple[str, Markers, str]
"""What a label is made of: a relation of the tree, markers, and the word's case."""
Candidate = tuple[int, int, int, int]
"""A word, its head, the word whose relation it would inherit, and the number of the path."""


@dataclass(slots=True)
class Paths:
    """A trie. `nsubj >conj` leads up from a subject, and down to a conjunct of its verb."""

    number: int = 0
    up: "dict[str, Paths]" = field(default_factory=dict)
    down: "dict[str, Paths]" = field(default_factory=dict)

    @classmethod
    def of(cls, paths: Iterable[str]) -> "Paths":
        trie = cls()
        for number, path in enumerate(paths, 1):
            node = trie
            for step in path.split():
                node = (node.down if step[0] == ">" else node.up).setdefault(
                    step.lstrip(">"), cls()
                )
            node.number = number
        return trie


class Trees:
    """Several sentences, whose words are numbered through from 1. A blank head counts as `ROOT`."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.words, self.starts, self.parents = [Row("0", "_")], [0], [ROOT]
        for words in (example.words for example in examples):
            start = len(self.words) - 1
            self.words += words
            self.starts += [start] * len(words)
            self.parents += [ROOT if w.head in ("0", "_") else start + int(w.head) for w in words]
        self.relations = [universal_relation(word.deprel) for word in self.words]
        self._children: dict[int, list[int]] = defaultdict(list)
        for word, parent in enumerate(self.parents):
            self._children[parent].append(word)
        del self._children[ROOT]
        self.markers: dict[int, str] = {}
        self._marked: dict[int, Markers] = {}
        self._joined: dict[int, Markers] = {}
        self._find_markers()
        self.marked = {*self._marked, *self._joined} - {ROOT}

    def _find_markers(self) -> None:
        words, relations, last_joined = self.words, self.relations, dict[int, Markers]()
        for at in [at for at, one in enumerate(relations) if one in _OF_MARKERS]:
            if relations[at] == "advmod" and not _SUBORDINATES.search(words[at].feats):
                continue
            form, lemma = words[at].form, words[at].lemma
            for child in self._children.get(at, ()):
                if relations[child] == "fixed":
                    form, lemma = f"{form}_{words[child].form}", f"{lemma}_{words[child].lemma}"
            self.markers[at] = form = form.lower()
            table = self._joined if relations[at] == "cc" else self._marked
            table[self.parents[at]] = (*table.get(self.parents[at], ()), (form, lemma.lower()))
        # In "A, B and C", B has the conjunction of C.
        for at in reversed([at for at, one in enumerate(relations) if one == "conj"]):
            first = self.parents[at]
            last_joined[first] = self._joined.setdefault(at, last_joined.get(first, ()))

    def context(self, word: int, source: int) -> Context:
        table = self._joined if self.relations[source] == "conj" else self._marked
        markers = table.get(word) or table.get(source, ())
        return self.words[source].deprel, markers, _case(self.words[word].feats)

    def candidates(self, paths: Paths) -> list[Candidate]:
        """The arcs beyond the tree's that one of the paths leads to."""
        parents, relations, children = self.parents, self.relations, self._children
        found: list[Candidate] = []

        def descend(at: int, source: int, below: dict[str, Paths]) -> None:
            for child in children.get(at, ()):
                if (node := below.get(relations[child])) and child != source and len(found) < most:
                    if node.number:
                        found.append((word, child, source, node.number))
                    descend(child, source, node.down)

        for word in range(1, len(parents)):
            node: Paths | None = paths
            at, source, most = word, word, len(found) + _MOST_CANDIDATES
            while node:
                if node.number:
                    found.append((word, at, source, node.number))
                if node.down and at in children:
                    descend(at, source, node.down)
                node, at, source = node.up.get(relations[at]), parents[at], at
        return found

    def _ancestors(self, word: int) -> list[int]:
        """From the word itself to `ROOT`."""
        line = [word]
        while line[-1]:
            line.append(self.parents[line[-1]])
        return line

    def path(self, word: int, head: int) -> str:
        up, down = self._ancestors(word), self._ancestors(head)
        while up and down and up[-1] == down[-1]:
            del up[-1], down[-1]
        steps = [self.relations[at] for at in up] + [f">{self.relations[at]}" for at in down[::-1]]
        return " ".join(steps)

    def gold(self) -> dict[int, dict[int, str]]:
        """By word, the label for each head, with a relative pronoun in its antecedent's roles.

        A word is left out if it lacks its tree's arc: DEPS is blank or stale, or has empty nodes.
        """
        arcs = {
            at: {
                int(head) and start + int(head): label
                for head, label in arcs_of(word.deps)
                if head.isdecimal()
            }
            for at, (word, start) in enumerate(zip(self.words, self.starts, strict=True))
        }
        pronouns = {
            (antecedent, self.parents[word]): word
            for word, own in arcs.items()
            for antecedent, label in own.items()
            if label == REF
        }
        for antecedent in {antecedent for antecedent, _ in pronouns}:
            for head in list(own := arcs[antecedent]):
                above = (pronouns.get((antecedent, at)) for at in self._ancestors(head))
                pronoun = next(filter(None, above), None)
                # In "the place where", the antecedent has a relation of its own.
                if pronoun and (head != self.parents[pronoun] or self._keeps(pronoun, own)):
                    arcs[pronoun].setdefault(head, own.pop(head))
        return {at: own for at, own in arcs.items() if self._keeps(at, own) or REF in own.values()}

    def _keeps(self, word: int, arcs: dict[int, str]) -> bool:
        """Whether the word's arc in the tree is among them."""
        label = arcs.get(self.parents[word], "")
        return universal_relation(label) == self.relations[word] and self.words[word].head != "_"


@lru_cache(1 << 12)
def _case(feats: str) -> str:
    return found[1].lower() if (found := _CASE.search(feats)) else ""


def _slots(context: Context) -> dict[str, str]:
    """Of those that a label can hold. A word may have several markers, as in "from behind"."""
    _, markers, case = context
    slots = {"{case}": case}
    for kind, own in zip(("form", "lemma"), zip(*markers, strict=True), strict=False):
        slots |= {f"{{{kind}}}": own[0], f"{{last {kind}}}": own[-1], f"{{{kind}s}}": "_".join(own)}
    return {slot: value for slot, value in slots.items() if _PIECE.fullmatch(value)}


@lru_cache(1 << 14)
def label_of(template: str, context: Context) -> str:
    """A slot with nothing to fill it is left out."""
    relation, slots = context[0], _slots(context)
    slots |= zip(OF_TREE, (relation, universal_relation(relation)), strict=True)
    pieces = (slots.get(piece) if piece[0] == "{" else piece for piece in template.split(":"))
    label = ":".join(filter(None, pieces))
    return label if _LABEL.fullmatch(label) else relation


def templates_for(label: str, context: Context) -> Iterator[str]:
    """Such as `{relation}:{lemma}:{case}`."""
    if not _LABEL.fullmatch(label):
        return
    relation, slots = context[0], _slots(context)
    starts = (relation, OF_TREE[0]), (universal_relation(relation), OF_TREE[1])
    for start, written in (*starts, (universal_relation(label),) * 2):
        if f"{label}:".startswith(f"{start}:"):
            pieces = label[len(start) :].split(":")[1:]
            choices = ([s for s, value in slots.items() if value == p] or [p] for p in pieces)
            yield from map(":".join, product([written], *choices))
