"""The one training loop: a falling rate, selection on held-out data, and checkpoints."""

import logging
import math
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

import torch

from elmolex.errors import ElmolexError
from elmolex.network.ensemble import Ensemble
from elmolex.pipeline.neural.batch import Example
from elmolex.progress import MILESTONE, report_progress
from elmolex.training.batching import epoch_batches
from elmolex.training.checkpoint import Checkpoint, Snapshot, Tensors
from elmolex.training.history import Epoch, History
from elmolex.training.optimiser import Optimiser
from elmolex.training.settings import TrainingSettings

log = logging.getLogger(__name__)
_SECONDS_BETWEEN_REPORTS = 120
_MOST_SKIPPED = 100


def train(
    network: Ensemble,
    examples: Sequence[Example],
    dev: Sequence[Example],
    settings: TrainingSettings,
    seed: int,
    checkpoint: Checkpoint | None = None,
    report: Callable[[History], object] = lambda history: None,
    vary: Callable[[random.Random], Sequence[Example]] | None = None,
) -> History:
    """Leave `network` with the weights that did best on `dev`, or with no `dev` the last.

    `vary` draws each epoch's examples, if they are not always `examples`.
    """
    last = settings.epochs_for(len(examples), sum(len(example.words) for example in examples))
    training = _Training(network, settings, History(last), checkpoint)
    # Drawing the finished epochs' batches again brings the generator to where it stood.
    generator = random.Random(seed)

    def draw() -> list[list[Example]]:
        return epoch_batches(vary(generator) if vary else examples, settings, generator)

    for _ in training.history.epochs:
        draw()
    while not training.finished:
        report(training.history)
        training.run_epoch(draw(), dev)
    network.load_state_dict(training.best_weights)
    return training.history


@dataclass
class _Position:
    rate: float
    best_score: float = -math.inf
    stalled: int = 0
    decays: int = 0
    batches: int = 0
    """Those done in this epoch; `loss` is their sum."""
    loss: float = 0.0
    skipped: int = 0
    """Those of them whose loss overflowed."""


class _Training:
    def __init__(
        self,
        network: Ensemble,
        settings: TrainingSettings,
        history: History,
        checkpoint: Checkpoint | None,
    ) -> None:
        self._network, self._settings, self._checkpoint = network, settings, checkpoint
        self._optimiser = Optimiser(network, settings)
        self._at = _Position(settings.learning_rate)
        self.history = history
        self.best_weights: Tensors = {}
        if checkpoint and (snapshot := checkpoint.load()):
            self._restore(snapshot)
            epoch = len(self.history.epochs) + 1
            log.info(
                "resuming in epoch %d, after batch %d", epoch, self._at.batches, extra=MILESTONE
            )

    @property
    def finished(self) -> bool:
        used_up = len(self.history.epochs) >= self.history.max_epochs
        return used_up or self._at.decays >= self._settings.max_decays

    def run_epoch(self, batches: Sequence[Sequence[Example]], dev: Sequence[Example]) -> None:
        at, settings, history = self._at, self._settings, self.history
        started, number, last = time.monotonic(), len(history.epochs) + 1, history.max_epochs
        progress = ((number - (i - 0.5) / len(batches)) / last for i in range(len(batches), 0, -1))
        rates = [at.rate * settings.rate_factor(point) for point in progress]
        loss, figures = self._learn(batches, rates), self._select(number, dev)
        seconds = time.monotonic() - started
        history.epochs.append(Epoch(number, loss, figures, rates[-1], seconds))
        scores = ", ".join(f"{name} {value:.2f}" for name, value in figures.items())
        scores = scores and f", dev {scores} (best: epoch {history.best_epoch})"
        log.info("epoch %d/%d: loss %.3f%s, %.0f s", number, last, loss, scores, seconds)
        shown = [name for name in ("LAS", "UPOS", *figures) if name in figures][:1]
        report_progress(number, last, "".join(f"dev {name} {figures[name]:.2f}" for name in shown))
        if at.stalled == settings.patience and settings.schedule == "plateau":
            self._network.load_state_dict(self.best_weights)
            self._optimiser.restart()
            at.stalled, at.decays, at.rate = 0, at.decays + 1, at.rate * settings.decay

    def _learn(self, batches: Sequence[Sequence[Example]], rates: Sequence[float]) -> float:
        at, network, reported = self._at, self._network.train(), time.monotonic()
        # Dividing by a constant, not by each batch's own words, gives every word the same weight.
        mean_words = sum(len(one.words) for batch in batches for one in batch) / len(batches)
        may_skip = min(len(batches) // 2, _MOST_SKIPPED) if self._optimiser.skips_overflows else 0
        while at.batches < len(batches):
            with self._optimiser.mixed_precision():
                loss = network.loss(batches[at.batches]) / mean_words
            self._optimiser.step(loss, rates[at.batches])
            if math.isfinite(value := loss.item()):
                at.loss += value
            elif at.skipped < may_skip:
                at.skipped += 1
            else:
                raise ElmolexError("training diverged: lower training.learning_rate")
            at.batches += 1
            under_way = (at.batches - 0.5) / len(batches)
            report_progress(len(self.history.epochs) + under_way, self.history.max_epochs)
            if self._checkpoint and self._checkpoint.due:
                self._checkpoint.save(self._snapshot())
            if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                log.info("batch %d/%d", at.batches, len(batches))
                reported = time.monotonic()
        if at.skipped:
            log.warning("%d of %d batches overflowed, and were skipped", at.skipped, len(batches))
        mean = at.loss / (len(batches) - at.skipped)
        at.batches, at.loss, at.skipped = 0, 0.0, 0
        return mean

    def _select(self, number: int, dev: Sequence[Example]) -> dict[str, float]:
        at, last = self._at, self.history.max_epochs
        figures: dict[str, float] = {}
        if dev and self._settings.evaluates_after(number, last):
            with self._optimiser.average.applied():
                dev_score, figures = self._network.evaluate(dev)
                at.stalled += 1
                if dev_score > at.best_score:
                    at.best_score, at.stalled = dev_score, 0
                    self._keep(number)
        elif number == last:
            with self._optimiser.average.applied():
                self._keep(number)
        return figures

    def _keep(self, number: int) -> None:
        self.history.best_epoch = number
        self.best_weights = {name: one.clone() for name, one in self._network.state_dict().items()}

    def _snapshot(self) -> Snapshot:
        tensors, values = self._optimiser.snapshot()
        generators = {"cpu": torch.get_rng_state()}
        if (device := self._network.device).type == "cuda":
            generators["cuda"] = torch.cuda.get_rng_state(device)
        weights = {"weights": self._network.state_dict(), "best": self.best_weights}
        position = {"at": asdict(self._at), "history": asdict(self.history)}
        return Snapshot(tensors | weights | {"random": generators}, values | position)

    def _restore(self, snapshot: Snapshot) -> None:
        tensors, values = snapshot
        self._network.load_state_dict(tensors["weights"])
        self._optimiser.restore(snapshot)
        self.best_weights = tensors.get("best", {})
        self._at, self.history = _Position(**values["at"]), History.from_dict(values["history"])
        torch.set_rng_state(tensors["random"]["cpu"])
        if (device := self._network.device).type == "cuda" and "cuda" in tensors["random"]:
            torch.cuda.set_rng_state(tensors["random"]["cuda"], device)
