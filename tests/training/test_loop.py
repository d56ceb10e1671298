import random

import pytest
import torch

from elmolex.training.batching import epoch_batches
from elmolex.training.loop import train
from elmolex.training.settings import TrainingSettings
from tests.network import builders


@pytest.mark.parametrize("averaging", [0, 0.9])
def test_a_network_learns_and_keeps_its_best_weights(averaging):
    features = {"word": builders.WORD, "characters": builders.CNN, "dropout": 0}
    heads = {**builders.TAG_HEADS, **builders.TREE, "lemmas": True, "dropout": 0}
    network = builders.build(features, heads, randomise=False, size=24, layers=1)
    data = builders.examples("train")[:8]
    settings = TrainingSettings(
        max_epochs=25, min_batches=5, learning_rate=0.02, averaging=averaging
    )
    history = train(network, data, data, settings, 1)
    figures = network.evaluate(data)[1]
    assert figures == history.epochs[history.best_epoch - 1].dev
    assert len(figures) == 5 and min(figures.values()) > 90


def test_stalls_reload_the_best_weights_decay_the_rate_and_end_training(monkeypatch):
    network, data = builders.tagger(), builders.examples()[:2]
    scores, seen = iter([1, 2, 0, 0, 3, 0, 0, 0, 0]), []

    def evaluate(_):
        seen.append(builders.head_module(network, "upos").output.bias.clone())
        return next(scores), {}

    monkeypatch.setattr(network, "evaluate", evaluate)
    settings = TrainingSettings(patience=2, max_decays=3, learning_rate=0.04, decay=0.5)
    history = train(network, data, data, settings, 1)
    assert [epoch.learning_rate for epoch in history.epochs] == [0.04] * 4 + [0.02] * 3 + [0.01] * 2
    assert history.best_epoch == 5 and torch.equal(
        builders.head_module(network, "upos").output.bias, seen[4]
    )
    # Adam's first step after a reload moves no weight further than the rate.
    assert (seen[7] - seen[4]).abs().max() <= 0.01001


@pytest.mark.parametrize(
    ("sentences", "batch", "epochs"),
    [(2499, 8, 80), (2500, 16, 60), (9999, 32, 40), (10_000, 64, 20), (40_000, 128, 15)],
)
def test_sizes_follow_the_treebank(sentences, batch, epochs):
    settings = TrainingSettings(max_epochs=None)
    assert (settings.batch_size_for(sentences), settings.epochs_for(sentences, 1)) == (
        batch,
        epochs,
    )


@pytest.mark.parametrize(("at_least", "passes"), [(1, 1), (5, 2)])
def test_an_epoch_uses_every_sentence_equally(at_least, passes):
    data = builders.examples()
    batches = epoch_batches(data, TrainingSettings(min_batches=at_least), random.Random(1))
    assert sorted(id(e) for batch in batches for e in batch) == sorted([*map(id, data)] * passes)


def test_the_linear_schedule_warms_up_falls_and_runs_to_its_end():
    data = builders.examples()[:2]
    settings = TrainingSettings(schedule="linear", max_epochs=25, patience=1, max_decays=1)
    rates = [e.learning_rate for e in train(builders.tagger(), data, data, settings, 1).epochs]
    assert len(rates) == 25 and rates[1] == pytest.approx(0.001)
    assert rates[0] < rates[1] and rates[1:] == sorted(rates[1:], reverse=True) and rates[-1] < 3e-5
