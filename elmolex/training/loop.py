"""The one training loop: Adam, a falling rate, and selection on held-out data."""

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
    """Leave `network` with the weights that did best on `dev`, or with no `dev` the last."""
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    rate = settings.learning_rate
    optimizer = _adam(network, settings)
    average = WeightAverage(weights, settings.averaging)
    scaler = torch.amp.GradScaler(enabled=network.device.type == "cuda")
    generator = random.Random(seed)
    last = settings.epochs_for(len(examples), sum(len(example.words) for example in examples))
    epochs: list[Epoch] = []
    best_merit, best_epoch, best_weights = -math.inf, 0, {}
    stalled = decays = 0
    while len(epochs) < last and decays < settings.max_decays:
        started, number = time.monotonic(), len(epochs) + 1
        batches = epoch_batches(examples, settings, generator)
        progress = ((number - (i - 0.5) / len(batches)) / last for i in range(len(batches), 0, -1))
        rates = [rate * settings.rate_factor(point) for point in progress]
        loss = _run_epoch(network, batches, rates, optimizer, scaler, average, settings.clip)
        figures: dict[str, float] = {}
        if dev and settings.evaluates_after(number, last):
            with average.applied():
                merit, figures = network.evaluate(dev)
                stalled += 1
                if merit > best_merit:
                    best_merit, best_epoch, stalled = merit, number, 0
                    best_weights = _copied(network)
        elif number == last:
            with average.applied():
                best_epoch, best_weights = number, _copied(network)
        epochs.append(Epoch(number, loss, figures, rates[-1], time.monotonic() - started))
        scores = ", ".join(f"{name} {value:.2f}" for name, value in figures.items())
        scores = scores and f", dev {scores} (best: epoch {best_epoch})"
        log.info("epoch %d/%d: loss %.3f%s, %.0f s", number, last, loss, scores, epochs[-1].seconds)
        if stalled == settings.patience and settings.schedule == "plateau":
            network.load_state_dict(best_weights)
            average.restart()
            stalled, decays, rate = 0, decays + 1, rate * settings.decay
            optimizer = _adam(network, settings)
    network.load_state_dict(best_weights)
    network.eval()
    return History(best_epoch, epochs)


def _copied(network: Network) -> dict[str, torch.Tensor]:
    return {name: value.clone() for name, value in network.state_dict().items()}


def _adam(network: Network, settings: TrainingSettings) -> torch.optim.Optimizer:
    """Each group's `share` is its part of the learning rate."""
    tuned = dict.fromkeys(network.transformer.tuned if network.transformer else ())
    own = [w for w in network.parameters() if w.requires_grad and w not in tuned]
    share = settings.transformer_learning_rate / settings.learning_rate
    groups = [{"params": own, "share": 1.0}, {"params": list(tuned), "share": share}]
    return torch.optim.AdamW(
        groups, betas=settings.betas, weight_decay=settings.weight_decay, fused=True
    )


def _run_epoch(
    network: Network,
    batches: Sequence[Sequence[Example]],
    rates: Sequence[float],
    optimizer: torch.optim.Optimizer,
    scaler: torch.amp.GradScaler,
    average: WeightAverage,
    clip: float,
) -> float:
    network.train()
    total, reported = 0.0, time.monotonic()
    # Dividing by a constant, not by each batch's own words, gives every word the same weight.
    mean_words = sum(len(example.words) for batch in batches for example in batch) / len(batches)
    for done, (examples, rate) in enumerate(zip(batches, rates, strict=True), 1):
        for group in optimizer.param_groups:
            group["lr"] = rate * group["share"]
        with torch.autocast(network.device.type, torch.float16, enabled=scaler.is_enabled()):
            loss = network.loss(network.batch(examples)) / mean_words
        total += loss.item()
        if not math.isfinite(total):
            raise ElmolexError("training diverged: lower training.learning_rate")
        scaler.scale(loss).backward()
        scaler.unscale_(optimizer)
        torch.nn.utils.clip_grad_norm_(network.parameters(), clip)
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
        average.update()
        if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            log.info("batch %d/%d", done, len(batches))
            reported = time.monotonic()
    return total / len(batches)
