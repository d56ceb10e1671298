"""Reading a score file. docs/formats.md describes all its keys."""

from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from elmolex.config.experiment import Name
from elmolex.corpus.files import read_json
from elmolex.errors import ElmolexError
from elmolex.strict import validated
from elmolex.training.history import History

FORMAT_VERSION = 1
METRIC_KEYS = {
    "test": "metrics",
    "test-gold-segmentation": "gold_segmentation_metrics",
    "dev": "dev_metrics",
    "dev-gold-segmentation": "dev_gold_segmentation_metrics",
}
"""Each kind of prediction, with the key of its scores."""
MAIN_METRICS = ("Words", "UPOS", "UAS", "LAS", "MLAS", "BLEX")
Metrics = dict[str, float]


class Curve(BaseModel):
    """How a network learnt, with a value for each epoch."""

    best_epoch: int
    loss: list[float]
    dev: dict[str, list[float | None]]
    """`None` after an epoch that was not evaluated."""

    @classmethod
    def of(cls, history: History) -> Self:
        epochs = history.epochs
        dev = {
            name: [round(one.dev[name], 2) if one.dev else None for one in epochs]
            for name in history.best_dev
        }
        loss = [round(epoch.loss, 3) for epoch in epochs]
        return cls(best_epoch=history.best_epoch, loss=loss, dev=dev)


class ScoreFile(BaseModel):
    """The keys that reports read."""

    model_config = ConfigDict(allow_inf_nan=False)

    format_version: int
    experiment: str
    system: Name
    treebank: Name
    test_set: Name | None = None
    seed: int = 1
    route: str = ""
    train_sentences: int = 0
    model_of: str | None = None
    metrics: Metrics | None = None
    gold_segmentation_metrics: Metrics | None = None
    dev_metrics: Metrics | None = None
    dev_gold_segmentation_metrics: Metrics | None = None
    words_per_cpu_second: float | None = None
    training_cpu_seconds: float | None = None
    training_cpu_seconds_by_rule: dict[str, float] = {}
    epoch_seconds_by_rule: dict[str, float] = {}
    hardware: list[str] = []
    learning_curves: dict[str, Curve] = {}
    data_checksums: dict[str, str] = {}
    settings: dict[str, Any] = {}

    @property
    def scored_set(self) -> str:
        return self.test_set or self.treebank

    @property
    def name(self) -> str:
        return "@".join(dict.fromkeys((self.treebank, self.scored_set)))

    @property
    def by_kind(self) -> dict[str, Metrics]:
        """The first is the headline: raw text, of the test set if there is one."""
        return {kind: found for kind, key in METRIC_KEYS.items() if (found := getattr(self, key))}

    @property
    def split(self) -> str:
        return next(iter(self.by_kind))

    @property
    def headline(self) -> Metrics:
        return self.by_kind[self.split]

    @property
    def takes_seed(self) -> bool:
        """UDPipe's own training always gives the same model."""
        return bool(self.learning_curves or self.settings.get("word2vec"))

    @property
    def is_pretrained(self) -> bool:
        return "check_transformer" in self.training_cpu_seconds_by_rule


def read_score(path: Path) -> ScoreFile:
    stored = read_json(path)
    version = stored.get("format_version") if isinstance(stored, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ElmolexError(
            f"{path}: has format version {version}, which is newer than the {FORMAT_VERSION} "
            "that this ELMoLex reads; upgrade ELMoLex"
        )
    score = validated(ScoreFile, stored, path)
    if not score.by_kind:
        raise ElmolexError(f"{path}: holds no scores")
    if "UPOS" not in score.headline:
        raise ElmolexError(f"{path}: {METRIC_KEYS[score.split]} lacks UPOS")
    ranked = {"LAS", "MLAS", "BLEX"}
    if 0 < len(lacking := ranked - score.headline.keys()) < len(ranked):
        raise ElmolexError(f"{path}: {METRIC_KEYS[score.split]} lacks {min(lacking)}")
    return score
