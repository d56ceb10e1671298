"""Judging an English parser by EPE's "in vitro" task: an opinion's holder and target are found.

A log-linear model chooses, for each given expression, a span of the sentence or none.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from elmolex.evaluation.counts import Array
from elmolex.evaluation.extraction import Extraction, Opinions
from elmolex.evaluation.opinion_corpus import OpinionSentence, read_opinions
from elmolex.experiments.stages.downstream import ScoreDownstream
from elmolex.formats.sentence import Row
from elmolex.pipeline.pipeline import Pipeline

_ROLES = ("holders", "targets")
_LONGEST_SPAN, _PENALTY, _STEPS, _MARGIN = 8, 1.0, 100, 4


class ScoreOpinions(ScoreDownstream):
    task = "opinions"

    def score(self, pipeline: Pipeline, folder: Path) -> Opinions:
        train, test = read_opinions(*self.train), read_opinions(*self.test)
        pipeline.annotate([words for words, _ in train + test])
        full, baseline = (find_roles(train, test, syntax) for syntax in (True, False))
        f1 = {role: full[role].f1 for role in _ROLES}
        return Opinions(**f1, with_syntax=full, without_syntax=baseline)


def find_roles(
    train: Sequence[OpinionSentence], test: Sequence[OpinionSentence], syntax: bool
) -> dict[str, Extraction]:
    """A span counts by the share of its words that the other side has too."""
    columns: dict[object, int] = defaultdict(count().__next__)
    learnt, scored = (_Candidates(corpus, columns, syntax) for corpus in (train, test))
    learnt.features.resize((len(learnt.spans), len(columns)))
    found = {}
    for role in _ROLES:
        scores = scored.features @ learnt.fit(role)
        gold, chosen = defaultdict[tuple[int, ...], set[frozenset[int]]](set), {}
        for (sentence, opinion), start, own in zip(
            scored.opinions, scored.starts, np.split(scores, scored.starts[1:]), strict=True
        ):
            # The corpus repeats an expression for each of its targets, as in "good food and wine".
            key = sentence, *sorted(opinion.expression)
            spans = scored.spans[start : start + len(own)]
            gold[key].add(frozenset(getattr(opinion, role)))
            chosen[key] = _chosen(test[sentence][0], spans, own, syntax)
        counts = np.zeros((len(test), 4))
        for key, answer in chosen.items():
            counts[key[0]] += (*_covered(gold[key], answer), *_covered(answer, gold[key]))
        found[role] = Extraction.of(counts.tolist())
    return found


def _chosen(words: list[Row], spans: list[range], scores: Array, syntax: bool) -> list[range]:
    """The best span, and with syntax the likely ones that are conjoined with it."""
    best, *others = (spans[i] for i in np.argsort(-scores) if scores[i] > scores.max() - _MARGIN)
    pairs = [{i, int(word.head) - 1} for i, word in enumerate(words) if word.deprel == "conj"]
    chosen = [best]
    for span in others if syntax else ():
        is_conjunct = any(pair.intersection(best) and pair.intersection(span) for pair in pairs)
        if is_conjunct and not set(span).intersection(chain(*chosen)):
            chosen.append(span)
    return chosen


def _covered(spans: Iterable[Collection[int]], by: Iterable[Collection[int]]) -> tuple[int, float]:
    places = set(chain(*by))
    shares = [len(places.intersection(span)) / len(span) for span in spans if span]
    return len(shares), sum(shares)


class _Candidates:
    """A row of features for each span of each opinion. An opinion's first span is empty."""

    def __init__(self, corpus: Sequence[OpinionSentence], columns: dict[object, int], syntax: bool):
        self.opinions = [(i, one) for i, (_, opinions) in enumerate(corpus) for one in opinions]
        self.spans, self.starts, cells, ends = list[range](), list[int](), list[int](), [0]
        for sentence, opinion in self.opinions:
            self.starts.append(len(self.spans))
            for span, features in _described(corpus[sentence][0], opinion.expression, syntax):
                cells += map(columns.__getitem__, features)
                self.spans.append(span)
                ends.append(len(cells))
        shape = len(self.spans), len(columns)
        self.features = csr_array((np.ones(len(cells)), cells, ends), shape)

    def fit(self, role: str) -> Array:
        """The weights that make likeliest the span which is most like the gold one."""
        from scipy.optimize import minimize  # too slow for planning

        sizes, right = np.diff([*self.starts, len(self.spans)]), np.zeros(len(self.spans))
        for (_, opinion), start, size in zip(self.opinions, self.starts, sizes, strict=True):
            gold, spans = getattr(opinion, role), self.spans[start : start + size]
            alike = [len(gold.intersection(one)) / (len(gold) + len(one) + 1e-9) for one in spans]
            right[start + np.argmax(alike)] = 1

        def loss(weights: Array) -> tuple[Any, Array]:
            scores = self.features @ weights
            scores -= np.logaddexp.reduceat(scores, self.starts).repeat(sizes)
            gradient = (np.exp(scores) - right) @ self.features + _PENALTY * weights
            return _PENALTY * weights @ weights / 2 - scores @ right, gradient

        zero = np.zeros(self.features.shape[1])
        return minimize(loss, zero, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x


def _described(
    words: list[Row], expression: set[int], syntax: bool
) -> Iterator[tuple[range, list[object]]]:
    """No span, then each one outside the expression, with its features."""
    tags, lemmas = [w.upos for w in words] + [""], [w.lemma.lower() for w in words] + [""]
    left, right = min(expression), max(expression)
    kind = [tags[left], tags[right], lemmas[left], lemmas[right], (tags[left - 1], tags[right + 1])]
    kind += [lemmas[left - 1], lemmas[right + 1], ""]
    if syntax:
        heads, children, paths, relations = _tree(words, expression)
        kind.append(relations)
    yield range(0), [("none", *one) for one in enumerate(kind)]
    for first in range(len(words)):
        for last in range(first, min(first + _LONGEST_SPAN, len(words))):
            if last in expression:
                break
            span, before = range(first, last + 1), last < left
            gap = tags[last + 1 : left] if before else tags[right + 1 : first]
            near = before, len(gap).bit_length()
            own: list[object] = [len(span), (*tags[first : last + 1],), lemmas[first], lemmas[last]]
            own += [(tags[first - 1], tags[first]), (tags[last], tags[last + 1])]
            own += [lemmas[first - 1], lemmas[last + 1], (before, *gap[:4]), (near, tags[last])]
            own += [(before, gap.count("NOUN")), (before, gap.count("PUNCT"))]
            own += [(near, one) for one in kind[:5]]
            cut = []
            if syntax:
                tops = [place for place in span if heads[place] not in span]
                top = min(tops, key=lambda place: len(paths[place]))
                path = paths[top]
                own += [len(tops), path, len(path), path[:2], path[-2:], (path, tags[top])]
                own += [(path, tags[right]), (path, lemmas[right]), lemmas[top], words[top].deprel]
                cut = [
                    (words[child].deprel, child in span, child in expression)
                    for place in span
                    for child in children[place]
                ]
            yield span, [*enumerate(own), *cut]


def _tree(
    words: list[Row], expression: set[int]
) -> tuple[list[int], dict[int, list[int]], dict[int, tuple[str, ...]], str]:
    """Each word's head, children and path of relations from the expression, and its relation."""
    heads, children = [int(word.head) - 1 for word in words], defaultdict(list)
    for place, head in enumerate(heads):
        children[head].append(place)
    reached = sorted(expression)
    paths = dict.fromkeys(reached, tuple[str, ...]())
    for place in reached:
        steps = [(child, f">{words[child].deprel}") for child in children[place]]
        for other, step in [*steps, (heads[place], f"<{words[place].deprel}")]:
            if other >= 0 and other not in paths:
                paths[other] = (*paths[place], step)
                reached.append(other)
    top = next(place for place in reached if heads[place] not in expression)
    return heads, children, paths, words[top].deprel
