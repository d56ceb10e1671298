import random

import pytest
import torch

from elmolex.training.batching import epoch_batches
from elmolex.training.loop import train
from elmolex.training.settings import TrainingSettings
from tests.network import builders


@pytest.mark.parametrize(
    ("make", "metric", "averaging"), [(builders.parser, "LAS", 0), (builders.tagger, "UPOS", 0.9)]
)
def test_a_network_learns_and_keeps_its_best_weights(make, metric, averaging):
    network, data = make(randomise=False, size=24), builders.examples("train")[:8]
    settings = TrainingSettings(
        max_epochs=25, min_batches=4, learning_rate=0.02, averaging=averaging
    )
    history = train(network, data, data, settings, 1)
    assert network.evaluate(data)[1] == history.epochs[history.best_epoch - 1].dev
    assert network.evaluate(data)[1][metric] > 70


def test_stalls_reload_the_best_weights_decay_the_rate_and_end_training(monkeypatch):
    network, data = builders.tagger(), builders.examples()[:2]
    merits, seen = iter([1, 2, 0, 0, 3, 0, 0, 0, 0]), []

    def evaluate(_):
        seen.append(network.heads["upos"].output.bias.clone())
        return next(merits), {}

    monkeypatch.setattr(network, "evaluate", evaluate)
    settings = TrainingSettings(patience=2, max_decays=3, learning_rate=0.04, decay=0.5)
    history = train(network, data, data, settings, 1)
    assert [epoch.learning_rate for epoch in history.epochs] == [0.04] * 4 + [0.02] * 3 + [0.01] * 2
    assert history.best_epoch == 5 and torch.equal(network.heads["upos"].output.bias, seen[4])
    # Adam's first step after a reload moves no weight further than the rate.
    assert (seen[7] - seen[4]).abs().max() <= 0.01001


@pytest.mark.parametrize(
    ("sentences", "batch", "epochs"),
    [(2499, 8, 80), (2500, 16, 60), (9999, 32, 40), (10_000, 64, 20), (40_000, 128, 15)],
)
def test_sizes_follow_the_treebank(sentences, batch, epochs):
    settings = TrainingSettings(max_epochs=None)
    assert (settings.batch_size_for(sentences), settings.epochs_for(sentences)) == (batch, epochs)


@pytest.mark.parametrize(("at_least", "passes"), [(1, 1), (5, 2)])
def test_an_epoch_uses_every_sentence_equally(at_least, passes):
    data = builders.examples()
    batches = epoch_batches(data, 8, at_least, random.Random(1))
    assert sorted(id(e) for batch in batches for e in batch) == sorted([*map(id, data)] * passes)
