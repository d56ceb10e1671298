"""The enhanced graph: the finished tree with fuller labels, and further arcs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from elmolex.formats.cells import TAGS, copy_annotated
from elmolex.formats.enhanced import is_enhanced
from elmolex.formats.sentence import Row
from elmolex.formats.styles import OWN_STYLE
from elmolex.formats.ud_rules import is_root
from elmolex.pipeline.neural.batch import Arrays, Batch, integers
from elmolex.pipeline.neural.ensemble import Scores, log_softmax
from elmolex.pipeline.neural.heads.enhanced_arcs import (
    OF_TREE,
    REF,
    ROOT,
    Candidate,
    Context,
    Paths,
    Trees,
    label_of,
    templates_for,
)
from elmolex.pipeline.neural.parts import Head, Request, Setup, register_head
from elmolex.pipeline.neural.vocabulary import Vocabulary
from elmolex.store.network_settings import EnhancedHeadSettings

_PATHS, _TEMPLATES = "head.enhanced.paths", "head.enhanced.templates"
_OF_WORDS = ("parents", "relations", "tags", "markers")
_OF_ARCS = ("words", "heads", "sources", "paths")
_NO_ARC = 0
_LONGEST_PATH = 6
_LEAST_YIELD = 0.02
"""A path that is an arc less often than this costs time, and would never be chosen."""
_FEWEST_USES = 2
"""Of a template. A label that occurs once is mostly a slip."""


@register_head("enhanced")
class EnhancedHead(Head):
    """It chooses a template for each arc of the tree, and a template or none for each candidate.

    No arc of the tree goes, but for a relative pronoun's, which hangs on a word above it. So every
    graph is connected. It learns from gold trees and tags, and its dev figure is on those.
    """

    Settings = EnhancedHeadSettings
    metric, turn = "DEPS", 3
    sample_query = {name: integers([0] * 5) for name in _OF_WORDS} | {
        name: integers([0, 0]) for name in _OF_ARCS
    }

    def __init__(self, name: str, settings: EnhancedHeadSettings, setup: Setup) -> None:
        super().__init__(name, settings, setup)
        self.styles, stored = setup.state.enhanced_styles, setup.state.vocabularies
        if setup.examples:
            _learn(stored, Trees([one for one in setup.examples if one.style in self.styles]))
        self.paths, self.templates = Vocabulary(stored[_PATHS]), Vocabulary(stored[_TEMPLATES])
        self.relations = setup.column("head.enhanced.relations", "deprel")
        self.tags = setup.column("head.enhanced.tags", "upos")
        self.markers = setup.vocabulary("markers", lambda e: Trees([e]).markers.values(), 3)
        self._trie = Paths.of(self.paths.items)
        self._of_tree = np.flatnonzero([one.startswith(OF_TREE) for one in self.templates.items])
        unmarked = (label_of(one, ("a:b", (), "c")) for one in self.templates.items)
        self._grows = np.array([label != "a:b" for label in unmarked])
        """Which templates change a relation even without a marker."""
        self._giving = lru_cache(None)(self._templates_giving)

    @classmethod
    def build(cls, name: str, settings: EnhancedHeadSettings, setup: Setup) -> Sequence[Head]:
        """Only for a network with a treebank whose DEPS say more than its trees."""
        state = setup.state
        found = {(one.style, one.is_gold) for one in setup.examples if is_enhanced(one.words)}
        if state.enhanced_styles or any(is_gold or style == OWN_STYLE for style, is_gold in found):
            state.enhanced_styles = sorted({*state.enhanced_styles, *dict(found)})
        return [cls(name, settings, setup)] if state.enhanced_styles else []

    def has_gold(self, words: Sequence[Row]) -> list[bool]:
        return [word.deps != "_" for word in words]

    def _query(self, trees: Trees, further: Sequence[Candidate]) -> Arrays:
        """The tree's arcs come first, with the path 0."""
        words, parents = np.arange(1, len(trees.words)), integers(trees.parents)
        markers = np.zeros_like(parents)
        markers[list(trees.markers)] = self.markers.numbers(trees.markers.values())
        relations = integers(self.relations.numbers([word.deprel for word in trees.words]))
        tags = integers(self.tags.numbers([word.upos for word in trees.words]))
        others = integers(chain.from_iterable(further)).reshape(-1, len(_OF_ARCS)).T
        arcs = np.hstack([[words, parents[1:], words, 0 * words], others])
        values = parents, relations, tags, markers, *arcs
        return dict(zip(_OF_WORDS + _OF_ARCS, values, strict=True))

    def _templates_giving(self, label: str | None, context: Context, in_tree: bool) -> list[bool]:
        return [label is None and not in_tree] + [
            label_of(one, context) == label and (one.startswith(OF_TREE) or not in_tree)
            for one in self.templates.items
        ]

    def targets(self, batch: Batch) -> Arrays:
        """Every template that gives the right label is right. With none, an arc teaches nothing."""
        trees = Trees(batch.examples)
        gold, query = trees.gold(), self._query(trees, trees.candidates(self._trie))
        learnt = [one.style in self.styles for one in batch.examples for _ in one.words]
        right = np.zeros((len(query["words"]), len(self.templates)), bool)
        arcs = zip(*(query[name].tolist() for name in _OF_ARCS), strict=True)
        for row, (word, head, source, path) in enumerate(arcs):
            if word in gold and learnt[word - 1]:
                context = trees.context(word, source)
                right[row] = self._giving(gold[word].get(head), context, not path)
        kept = right.any(1)
        return query | {name: query[name][kept] for name in _OF_ARCS} | {"right": right[kept]}

    def _predict(self, batch: Batch, scores: Scores) -> list[str]:
        """Each word's DEPS."""
        trees, templates = Trees(batch.examples), self.templates.items
        words, further = trees.words, trees.candidates(self._trie)
        table, count = scores.follow_up(**self._query(trees, further)), len(batch.words)
        chosen = self._of_tree[table[:count, 1:][:, self._of_tree].argmax(1)]
        context, labels = trees.context, [word.deprel for word in batch.words]
        for at in trees.marked.union((np.flatnonzero(self._grows[chosen]) + 1).tolist()):
            labels[at - 1] = label_of(templates[chosen[at - 1]], context(at, at))
        deps = [f"{word.head}:{label}" for word, label in zip(batch.words, labels, strict=True)]

        arcs: dict[int, dict[int, str]] = {}

        def arcs_at(word: int) -> dict[int, str]:
            return arcs.setdefault(word, {trees.parents[word]: labels[word - 1]})

        taken = np.flatnonzero(log_softmax(table[count:])[:, _NO_ARC] < np.log(0.5))
        antecedents: dict[int, int] = {}
        best = table[count + taken, 1:].argmax(1)
        for row, one in zip(taken.tolist(), best.tolist(), strict=True):
            word, head, source, _ = further[row]
            label = label_of(templates[one], context(word, source))
            if is_root(label) != (head == ROOT) or trees.relations[word] == "goeswith":
                continue
            if label != REF:
                arcs_at(word)[head] = label
            elif head == trees.parents[source]:
                antecedents.setdefault(word, head)
        for pronoun, antecedent in antecedents.items():
            roles, arcs[pronoun] = arcs_at(pronoun), {antecedent: REF}
            roles.pop(antecedent, None)
            roles.pop(trees.parents[antecedent], None)
            if antecedent in antecedents:
                arcs[pronoun] |= roles
            elif trees.relations[pronoun] == "advmod":
                # In "the place where", the antecedent may have a relation of its own.
                arcs[antecedent] = roles | arcs_at(antecedent)
            else:
                arcs_at(antecedent).update(roles)
        for word, own in arcs.items():
            deps[word - 1] = "|".join([f"{words[at].id}:{own[at]}" for at in sorted(own)])
        return deps

    def decode(self, batch: Batch, scores: Scores, request: Request) -> None:
        """DEPS that a word has already stay."""
        if not (request.enhanced and any(one.style in self.styles for one in batch.examples)):
            return
        start = 0
        for example in batch.examples if request.keep.tags else ():
            end = start + len(example.words)
            copy_annotated(request.given[start:end], example.words, TAGS)
            start = end
        predicted = iter(self._predict(batch, scores))
        for example in batch.examples:
            is_wanted = example.style in self.styles
            for word, deps in zip(example.words, predicted, strict=False):
                if is_wanted and word.deps == "_":
                    word.deps = deps

    def dev_score(self, batch: Batch, scores: Scores) -> float:
        predicted = self._predict(batch, scores)
        return sum(word.deps == deps for word, deps in zip(batch.words, predicted, strict=True))


def _learn(stored: dict[str, list[str]], trees: Trees) -> None:
    """Extend the paths and the templates."""
    gold, parents = trees.gold(), trees.parents
    further = ((word, head) for word, own in gold.items() for head in own if head != parents[word])
    uses = Counter(trees.path(word, head) for word, head in further)
    paths = [path for path in uses if 0 < len(path.split()) <= _LONGEST_PATH]
    candidates = [one for one in trees.candidates(Paths.of(paths)) if one[0] in gold]
    tries = Counter(paths[number - 1] for *_, number in candidates)
    kept = {path for path, count in tries.items() if uses[path] >= _LEAST_YIELD * count}
    stored[_PATHS] = sorted(kept.union(stored.get(_PATHS, ())))

    arcs = [(word, parents[word], word) for word in gold]
    arcs += (arc[:3] for arc in candidates if paths[arc[3] - 1] in kept)
    labels = Counter(
        (gold[word][head], trees.context(word, source), head == parents[word])
        for word, head, source in arcs
        if head in gold[word]
    )
    templates = _covering(labels, set(trees.markers.values()))
    stored[_TEMPLATES] = sorted({OF_TREE[0], *stored.get(_TEMPLATES, ()), *templates})


def _covering(labels: Counter[tuple[str, Context, bool]], markers: set[str]) -> Iterator[str]:
    """Few templates that give nearly all the labels, chosen greedily: so they are general ones.

    None spells out a marker, which it would write into sentences that have another.
    """
    giving = defaultdict(set)
    for case in labels:
        label, context, in_tree = case
        for template in templates_for(label, context):
            may_start = template.startswith(OF_TREE) or not in_tree
            if may_start and markers.isdisjoint(re.split("[:_]", template)[1:]):
                giving[template].add(case)
    while giving:
        best = max(giving, key=lambda one: sum(map(labels.__getitem__, giving[one])))
        if sum(map(labels.__getitem__, covered := giving.pop(best))) < _FEWEST_USES:
            return
        yield best
        for cases in giving.values():
            cases -= covered
