from functools import cache
from itertools import product

import numpy as np
import pytest
import torch

from elmolex.network.heads.tree import log_chance_of_tree
from elmolex.pipeline.neural.heads.decoding import best_tree, best_trees


@cache
def all_trees(size):
    def reaches_root(heads, word):
        for _ in heads:
            word = word and heads[word - 1]
        return word == 0

    return [
        heads
        for heads in product(range(size + 1), repeat=size)
        if heads.count(0) == 1 and all(reaches_root(heads, w) for w in range(1, size + 1))
    ]


@pytest.mark.parametrize("size", range(1, 7))
def test_the_decoder_equals_brute_force(size):
    generator, trees, words = np.random.default_rng(size), all_trees(size), np.arange(size)
    table = np.array(trees)
    for trial in range(150):
        scores = generator.normal(size=(size, size + 1))
        scores[:, 0] += generator.choice([-3, 0, 3])
        if trial % 3 == 0:
            scores = scores.round()
        heads = best_tree(scores)
        assert tuple(heads) in trees
        assert scores[words, heads].sum() == pytest.approx(scores[words, table].sum(1).max())


def test_the_chance_of_a_tree_equals_brute_force_in_a_padded_batch():
    sizes = range(1, 6)
    choices = np.random.default_rng(0).dirichlet(np.ones(6), size=(5, 5))
    mask = torch.arange(5) < torch.tensor(sizes)[:, None]
    expected = [
        one[np.arange(size), np.array(all_trees(size))].prod(1).sum()
        for size, one in zip(sizes, choices, strict=True)
    ]
    chances = log_chance_of_tree(torch.tensor(choices) * mask[..., None], mask).exp()
    assert chances.tolist() == pytest.approx(expected)


def test_deeply_nested_cycles_need_no_recursion():
    size = 1500
    scores = np.full((size, size + 1), -5.0)
    scores[np.arange(size), np.arange(size)] = 1
    scores[0, 2] = 2
    assert best_tree(scores) == list(range(size))


def test_a_batch_gets_the_trees_that_its_sentences_get_alone():
    generator = np.random.default_rng(0)
    lengths = generator.integers(1, 10, size=400).tolist()
    padded = np.full((sum(lengths), 10), -np.inf)
    expected = []
    for size in lengths:
        scores = generator.normal(size=(size, size + 1))
        # Many should be trees already, and deep ones.
        np.fill_diagonal(scores, generator.choice([0, 3]))
        padded[len(expected) : len(expected) + size, : size + 1] = scores
        expected += best_tree(scores)
    assert best_trees(padded, lengths) == expected
