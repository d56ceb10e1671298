"""The one training loop: Adam, selection on held-out data, and decay when that stalls."""

import logging
import math
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from elmolex.errors import ElmolexError
from elmolex.network.batch import Example
from elmolex.network.network import Network
from elmolex.training.averaging import WeightAverage
from elmolex.training.batching import epoch_batches
from elmolex.training.settings import TrainingSettings

log = logging.getLogger(__name__)
_SECONDS_BETWEEN_REPORTS = 120


@dataclass(frozen=True)
class Epoch:
    number: int
    loss: float
    dev: dict[str, float]
    learning_rate: float
    seconds: float


@dataclass(frozen=True)
class History:
    best_epoch: int
    epochs: list[Epoch]


def train(
    network: Network,
    examples: Sequence[Example],
    dev: Sequence[Example],
    settings: TrainingSettings,
    seed: int,
) -> History:
    """Leave `network` with the weights that did best on `dev`."""
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    rate = settings.learning_rate
    optimizer = torch.optim.Adam(weights, rate, settings.betas, fused=True)
    average = WeightAverage(weights, settings.averaging)
    generator = random.Random(seed)
    size, last = settings.batch_size_for(len(examples)), settings.epochs_for(len(examples))
    epochs: list[Epoch] = []
    best_merit, best_epoch, best_weights = -math.inf, 0, {}
    stalled = decays = 0
    while len(epochs) < last and decays < settings.max_decays:
        started, number = time.monotonic(), len(epochs) + 1
        batches = epoch_batches(examples, size, settings.min_batches, generator)
        loss = _run_epoch(network, batches, optimizer, average, settings.clip)
        with average.applied():
            merit, figures = network.evaluate(dev)
            stalled += 1
            if merit > best_merit:
                best_merit, best_epoch, stalled = merit, number, 0
                best_weights = {name: value.clone() for name, value in network.state_dict().items()}
        epochs.append(Epoch(number, loss, figures, rate, time.monotonic() - started))
        log.info(
            "epoch %d/%d: loss %.3f, dev %s (best: epoch %d), %.0f s",
            number, last, loss, ", ".join(f"{name} {value:.2f}" for name, value in figures.items()),
            best_epoch, epochs[-1].seconds,
        )  # fmt: skip
        if stalled == settings.patience:
            network.load_state_dict(best_weights)
            average.restart()
            stalled, decays, rate = 0, decays + 1, rate * settings.decay
            optimizer = torch.optim.Adam(weights, rate, settings.betas, fused=True)
    network.load_state_dict(best_weights)
    network.eval()
    return History(best_epoch, epochs)


def _run_epoch(
    network: Network,
    batches: Sequence[Sequence[Example]],
    optimizer: torch.optim.Optimizer,
    average: WeightAverage,
    clip: float,
) -> float:
    network.train()
    total, reported = 0.0, time.monotonic()
    # Dividing by a constant, not by each batch's own words, gives every word the same weight.
    mean_words = sum(len(example.words) for batch in batches for example in batch) / len(batches)
    for done, examples in enumerate(batches, 1):
        loss = network.loss(network.batch(examples)) / mean_words
        total += loss.item()
        if not math.isfinite(total):
            raise ElmolexError("training diverged: lower training.learning_rate")
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), clip)
        optimizer.step()
        optimizer.zero_grad()
        average.update()
        if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            log.info("batch %d/%d", done, len(batches))
            reported = time.monotonic()
    return total / len(batches)
