"""Reading and writing a score file. docs/formats.md describes all its keys."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from elmolex.errors import ElmolexError
from elmolex.evaluation import stored_settings
from elmolex.evaluation.alignment import ENHANCED_METRICS
from elmolex.evaluation.breakdown import StoredErrors
from elmolex.evaluation.counts import SentenceCounts, f1
from elmolex.evaluation.extraction import Extraction, Opinions
from elmolex.evaluation.negation import Negation
from elmolex.experiments.config.experiment import Name
from elmolex.formats.files import read_json, written_whole
from elmolex.store.upgrades import MALFORMED, SCORE_FORMAT, refuse_newer, upgraded_score
from elmolex.strict import validated
from elmolex.training.history import History

GOLD_SEGMENTATION = "-gold-segmentation"
CV = "cv"
"""The split that is all folds of a cross-validation together."""
METRIC_KEYS = {
    "test": "metrics",
    "test-gold-segmentation": "gold_segmentation_metrics",
    "cv": "cv_metrics",
    "cv-gold-segmentation": "cv_gold_segmentation_metrics",
    "dev": "dev_metrics",
    "dev-gold-segmentation": "dev_gold_segmentation_metrics",
}
"""Each kind of prediction, with the key of its scores."""
MAIN_METRICS = ("Words", "UPOS", "UAS", "LAS", "MLAS", "BLEX", *ENHANCED_METRICS)
NETWORK_RULES = {"tagger", "parser", "transfer_parser", "student_parser"}
Metrics = dict[str, float]
Difference = Literal["settings", "data", "code"]
_MOST_SOURCES_NAMED = 6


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


class FoldScores(BaseModel):
    share: float
    """Of the treebank's own training sentences: under 1 for a learning curve."""
    train_sentences: int
    """The annotated ones of the treebank's own that this comes to."""
    metrics: dict[str, float]
    gold_segmentation_metrics: dict[str, float]


class CrossValidation(BaseModel):
    folds: list[FoldScores] = Field(min_length=2)
    learning_curve: list[FoldScores] = []


class Choice(BaseModel):
    """How a sweep's trials did."""

    metric: str
    dev: list[float] = Field(min_length=1)
    """For each trial, its mean over the seeds."""

    @property
    def chosen(self) -> int:
        """The first of the best."""
        return self.dev.index(max(self.dev))


class External(BaseModel):
    """How someone else's system was run."""

    input: Literal["text", "words"]
    kind: Literal["command", "predictions"]


class ScoreFile(BaseModel):
    """The keys that reports read. One that is `null` is as good as absent."""

    model_config = ConfigDict(allow_inf_nan=False)

    format_version: int
    experiment: str
    system: Name
    treebank: Name
    test_set: Name | None = None
    group: Name | None = None
    """Of test sets, which the leaderboard ranks on their own too."""
    seed: int = 1
    failure: str | None = None
    """Why there are no scores."""
    route: str = ""
    train_sentences: int = 0
    """Those that the system really trained on."""
    seen: dict[str, float] = {}
    """By split, the percentage of the scored words in sentences that the model was trained on."""
    unchecked: list[str] = []
    """Models that were handed in, and whose training sentences cannot be checked."""
    model_of: str | None = None
    metrics: Metrics | None = None
    gold_segmentation_metrics: Metrics | None = None
    cv_metrics: Metrics | None = None
    cv_gold_segmentation_metrics: Metrics | None = None
    cross_validation: CrossValidation | None = None
    by_training_size: list[FoldScores] = []
    """A learning curve without folds, on the headline's split."""
    sweep: list[dict[str, Any]] = []
    """Each trial's values, by dotted key."""
    choice: Choice | None = None
    dev_metrics: Metrics | None = None
    dev_gold_segmentation_metrics: Metrics | None = None
    events: Extraction | None = None
    negation: Negation | None = None
    opinions: Opinions | None = None
    words_per_cpu_second: float | None = None
    timed: Literal["process"] | None = None
    """Without it, the speed leaves out start-up. Only speeds that agree in it can be compared."""
    training_cpu_seconds: float | None = None
    training_cpu_seconds_by_rule: dict[str, float] = {}
    epoch_seconds_by_rule: dict[str, float] = {}
    hardware: list[str] = []
    learning_curves: dict[str, Curve] = {}
    data_checksums: dict[str, str] = {}
    outside_resources: dict[str, str] = {}
    settings: dict[str, Any] = {}
    sources: list[str] = []
    related: list[str] = []
    teacher: dict[str, Any] | None = None
    baseline: Name | None = None
    release: str | None = None
    precision: str | None = None
    pretrained: list[str] = []
    commit: str | None = None
    code: str | None = None
    modules: dict[str, str] = {}
    """By each stage module that led to the score, a fingerprint that ignores comments."""
    external: External | None = None
    team: str | None = None
    """The name of an upload's folder, of which `system` keeps only what is safe in a path."""
    seeded: bool = False
    """UDPipe always trains the same model. An external system needs `{seed}` to vary."""
    sentence_counts: dict[str, SentenceCounts] = {}
    errors: dict[str, StoredErrors] = {}
    # No file holds these: the upgrade on reading gives them.
    has_network: bool = False
    joint: bool = False
    """Whether its parser predicts the tags too."""
    unread: list[str] = []
    """The files in `data_checksums` that played no part."""
    whole_code: list[str] = []
    """In place of `modules`, fingerprints of the whole package."""

    @model_validator(mode="before")
    @classmethod
    def _upgraded(cls, given: Any) -> Any:
        """Validation names what is wrong with a file that cannot be upgraded."""
        with suppress(*MALFORMED):
            return upgraded_score(given)
        return given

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
    def kind(self) -> str:
        """The kind of prediction that the headline scores are of."""
        if self.failure:
            given_words = self.external is not None and self.external.input == "words"
            return "test" + GOLD_SEGMENTATION * given_words
        return next(kind for kind, key in METRIC_KEYS.items() if getattr(self, key))

    @property
    def split(self) -> str:
        return self.kind.removesuffix(GOLD_SEGMENTATION)

    @property
    def from_gold_words(self) -> bool:
        """Whether the system was given the gold words and sentences, and never saw raw text."""
        return self.kind.endswith(GOLD_SEGMENTATION)

    @property
    def headline(self) -> Metrics:
        return self.by_kind.get(self.kind, {})

    @property
    def headline_counts(self) -> SentenceCounts | None:
        return self.sentence_counts.get(self.kind)

    @property
    def learning_curve(self) -> list[list[FoldScores]]:
        """By share of the training set, the smallest first: its model's scores, or its folds'."""
        found = self.cross_validation
        points = [*found.learning_curve, *found.folds] if found else self.by_training_size
        shares = sorted({one.share for one in points})
        return [[one for one in points if one.share == share] for share in shares]

    @property
    def curve_split(self) -> str:
        return CV if self.cross_validation else self.split

    @property
    def label(self) -> str:
        """The system's name, marked if its scores are not from raw text."""
        return f"{self.system} (gold words)" if self.from_gold_words else self.system

    @property
    def is_upload(self) -> bool:
        """Whether the predictions were made elsewhere, and only scored here."""
        return self.external is not None and self.external.kind == "predictions"

    @property
    def learnt_from_sources(self) -> bool:
        """The one source of a borrowed model is its lender."""
        return bool(self.sources) and not self.model_of

    @property
    def sources_label(self) -> str:
        """The transfer sources by name if they are few, and else their number."""
        few = 0 < len(self.sources) <= _MOST_SOURCES_NAMED
        return ", ".join(self.sources) if few else f"{len(self.sources)} treebanks"

    @property
    def route_label(self) -> str:
        """The stored name `folds` would read as cross-validated, which such a score is not."""
        return "external" if self.external else {"folds": "no-dev"}.get(self.route, self.route)

    @property
    def gold_file(self) -> str:
        """Its name in `data_checksums`, if it is named as in a UD release."""
        return f"{self.scored_set}-ud-{self.split}.conllu"

    def has_data_of(self, other: Self) -> bool | None:
        """Whether the two headline scores are on the same gold file; `None` if that is unknown."""
        if self.split != other.split:
            return False
        if (mine := self.headline_counts) and (theirs := other.headline_counts):
            return mine.gold == theirs.gold
        files, others = self.data_checksums, other.data_checksums
        if self.gold_file in files and other.gold_file in others:
            return files[self.gold_file] == others[other.gold_file]
        # Under other names the gold file cannot be told from the rest, so all must agree.
        if (
            files
            and others
            and (files.items() <= others.items() or others.items() <= files.items())
        ):
            return True
        differs = any(others.get(name, checksum) != checksum for name, checksum in files.items())
        return False if differs else None

    def differs_from(self, other: Self) -> Difference | None:
        """Why two seeds on one test set are not of one state of the experiment."""
        if self.other_settings(other):
            return "settings"
        if self.failure or other.failure:
            return None
        if self.has_other_data(other):
            return "data"
        edited = self.whole_code and other.whole_code and self.whole_code != other.whole_code
        return "code" if edited or self.has_other_code(other) else None

    def other_settings(self, other: Self) -> list[str]:
        """The keys in which one system's settings differ, on any two treebanks and seeds."""
        if (self.settings, self.external, self.sweep) == (
            other.settings,
            other.external,
            other.sweep,
        ):
            return []
        unused: tuple[str, ...] = ()
        if self.name != other.name:
            unused += stored_settings.OF_THE_TREEBANK
        if not (self.learnt_from_sources and other.learnt_from_sources):
            unused += stored_settings.OF_THE_MULTILINGUAL_MODEL
        mine, theirs = (stored_settings.flattened(one.settings) for one in (self, other))
        keys = [key for key in mine | theirs if mine.get(key) != theirs.get(key)]
        # Each treebank makes its own choice, so what must agree is what it was made from.
        swept = tuple(f"{key}." for values in self.sweep for key in values)
        keys = [key for key in keys if not f"{key}.".startswith(swept)]
        keys += ["sweep"] * (self.sweep != other.sweep)
        keys += ["external"] * (self.external != other.external)
        return sorted(key for key in keys if not key.startswith(unused))

    def has_other_code(self, other: Self) -> bool:
        """By `modules` alone, so never where neither file has them, nor for parses handed in."""
        if self.is_upload and other.is_upload:
            return False
        mine, theirs = self.modules, other.modules
        return bool(mine) != bool(theirs) or any(mine[m] != theirs[m] for m in mine.keys() & theirs)

    def has_other_data(self, other: Self) -> bool:
        """Whether one system was trained or scored on other files, on one test set."""
        if self.has_data_of(other) is False:
            return True
        return bool(self.data_checksums and other.data_checksums) and self._read != other._read

    @property
    def treebank_files(self) -> set[str]:
        """The checksums of those that were read."""
        return {one for name, one in self.data_checksums.items() if name not in self.unread}

    @property
    def _read(self) -> set[str]:
        # Each seed has an upload of its own.
        return self.treebank_files.union(() if self.is_upload else self.outside_resources.values())


def read_score(path: Path) -> ScoreFile:
    refuse_newer(stored := read_json(path), SCORE_FORMAT, path)
    return _checked(stored, path)


def write_score(path: Path, record: Mapping[str, Any]) -> None:
    """Write a record of plain values in today's format, if it can be read back."""
    stored = {"format_version": SCORE_FORMAT, **record}
    _checked(stored, path)
    with written_whole(path) as partial:
        partial.write_bytes((json.dumps(stored, indent=2) + "\n").encode())


def _checked(stored: object, path: Path) -> ScoreFile:
    score = validated(ScoreFile, stored, path)
    if score.failure:
        if score.by_kind:
            raise ElmolexError(f"{path}: holds both scores and a failure")
        return score
    if not score.by_kind:
        raise ElmolexError(f"{path}: holds no scores")
    if score.choice and len(score.choice.dev) != len(score.sweep):
        raise ElmolexError(f"{path}: choice.dev must have a score for each trial of the sweep")
    if "UPOS" not in score.headline:
        raise ElmolexError(f"{path}: {METRIC_KEYS[score.kind]} lacks UPOS")
    ranked = {"LAS", "MLAS", "BLEX"}
    if 0 < len(lacking := ranked - score.headline.keys()) < len(ranked):
        raise ElmolexError(f"{path}: {METRIC_KEYS[score.kind]} lacks {min(lacking)}")
    if score.external and score.external.input == "words" and (score.metrics or score.dev_metrics):
        raise ElmolexError(f"{path}: a system that starts from gold words has no raw-text scores")
    for kind, counts in score.sentence_counts.items():
        for metric in counts.right:
            stated = score.by_kind.get(kind, {}).get(metric)
            if stated is None or abs(f1(counts.of(metric).sum(axis=0)) - stated) > 0.0051:
                raise ElmolexError(f"{path}: sentence_counts do not add up to the {kind} {metric}")
    return score
