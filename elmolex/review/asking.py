"""Asking a network that tags and parses about sentences. It sees only their words."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from elmolex.formats.addresses import is_address
from elmolex.formats.sentence import Row
from elmolex.lexicon.lexicon import Lexicon
from elmolex.pipeline.neural.batch import Array, Batch, Example, integers
from elmolex.pipeline.neural.ensemble import Scores, log_softmax
from elmolex.pipeline.neural.heads.decoding import best_trees
from elmolex.pipeline.neural.heads.tags import TagHead
from elmolex.pipeline.neural.heads.tree import TreeHead
from elmolex.pipeline.neural.predictor import Predictor
from elmolex.review.choices import Choice, WordChoices, arc_marginals

_LEAST_PROBABILITY = 1e-15


def ask(
    network: Predictor, lexicon: Lexicon, word_lists: Sequence[Sequence[Row]]
) -> list[list[WordChoices]]:
    """The choices of each sentence's words."""

    def shown(form: str) -> str:
        return (is_address(form) and network.stand_in) or form

    # A given head only says which arc's relation is asked about.
    examples = [
        Example([Row(word.id, shown(word.form), head=word.head) for word in words], lexicon)
        for words in word_lists
    ]
    found: dict[int, WordChoices] = {}
    for batch, scores in network.score(examples):
        found.update(zip(map(id, batch.words), _choices(network, scores, batch), strict=True))
    return [[found[id(word)] for word in example.words] for example in examples]


def _choices(
    network: Predictor, scores: Mapping[str, Scores], batch: Batch
) -> Iterator[WordChoices]:
    tree, tagger = network.heads["tree"], network.heads["upos"]
    assert isinstance(tree, TreeHead)
    assert isinstance(tagger, TagHead)
    heads = list(_heads(scores["tree"].values, batch.lengths))
    best = [choice.best for choice in heads]
    given = [
        b if word.head == "_" else word.head for word, b in zip(batch.words, best, strict=True)
    ]
    tags = (Choice(tagger.classes, row) for row in log_softmax(scores["upos"].values.astype(float)))
    relations, of_best = (_relations(tree, batch, scores["tree"], one) for one in (given, best))
    return map(WordChoices, heads, relations, tags, of_best)


def _heads(scores: Array, lengths: list[int]) -> Iterator[Choice]:
    for arcs in np.split(scores.astype(float), np.cumsum(lengths)[:-1]):
        ids = list(map(str, range(len(arcs) + 1)))
        rows = np.log(arc_marginals(arcs[:, : len(ids)]) + _LEAST_PROBABILITY)
        for row, head in zip(rows, best_trees(rows, [len(rows)]), strict=True):
            yield Choice(ids, row, str(head))


def _relations(tree: TreeHead, batch: Batch, scores: Scores, heads: list[str]) -> Iterator[Choice]:
    root = Choice([tree.root_label], np.zeros(1))
    rows = log_softmax(tree.label_scores(batch, scores, integers(map(int, heads))).astype(float))
    for head, row in zip(heads, rows, strict=True):
        yield root if head == "0" else Choice(tree.labels, row)
