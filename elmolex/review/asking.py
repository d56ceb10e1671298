"""Asking a network that tags and parses about sentences. It sees only their words."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from elmolex.formats.sentence import Row
from elmolex.lexicon.lexicon import Lexicon
from elmolex.network.batch import Batch, Example
from elmolex.network.heads.tags import TagHead
from elmolex.network.heads.tree import TreeHead, TreeScores
from elmolex.network.network import Network
from elmolex.network.prediction import addresses_as_names
from elmolex.review.choices import Choice, WordChoices, arc_marginals

_LEAST_PROBABILITY = 1e-15


@torch.no_grad()
def ask(
    network: Network, lexicon: Lexicon, word_lists: Sequence[Sequence[Row]]
) -> list[list[WordChoices]]:
    """The choices of each sentence's words."""
    # A given head only says which arc's relation is asked about.
    examples = [
        Example([Row(word.id, word.form, head=word.head) for word in words], lexicon)
        for words in word_lists
    ]
    found: dict[int, WordChoices] = {}
    with addresses_as_names(network.heads, examples):
        for batch, states in network._encode_all(examples):
            found.update(zip(map(id, batch.words), _choices(network, states, batch), strict=True))
    return [[found[id(word)] for word in example.words] for example in examples]


def _choices(network: Network, states: Mapping[str, Tensor], batch: Batch) -> Iterator[WordChoices]:
    tree, tagger = network.heads["tree"], network.heads["upos"]
    assert isinstance(tree, TreeHead)
    assert isinstance(tagger, TagHead)
    scores = tree.scores(states[tree.reads], batch)
    heads = list(_heads(scores))
    best = [choice.best for choice in heads]
    given = [
        b if word.head == "_" else word.head for word, b in zip(batch.words, best, strict=True)
    ]
    tags = (
        Choice(tagger.classes, np.fromiter(row.values(), float))
        for row in tagger.log_probabilities(states[tagger.reads])
    )
    relations, of_best = (_relations(tree, scores, chosen) for chosen in (given, best))
    return map(WordChoices, heads, relations, tags, of_best)


def _heads(scores: TreeScores) -> Iterator[Choice]:
    lengths = scores.batch.lengths
    for length, arcs in zip(lengths, scores.arcs.cpu().double().split(lengths), strict=True):
        ids = list(map(str, range(length + 1)))
        for row in np.log(arc_marginals(arcs[:, : length + 1].numpy()) + _LEAST_PROBABILITY):
            yield Choice(ids, row)


def _relations(tree: TreeHead, scores: TreeScores, heads: list[str]) -> Iterator[Choice]:
    root = Choice([tree.root_label], np.zeros(1))
    rows = scores.labels(scores.batch.tensor(list(map(int, heads)))).cpu().double().log_softmax(1)
    for head, row in zip(heads, rows.numpy(), strict=True):
        yield root if head == "0" else Choice(tree.labels, row)
