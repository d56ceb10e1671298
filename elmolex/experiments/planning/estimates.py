"""What a job is expected to take, from its settings and the size of its data.

The constants are for one x86 core of about 2021. benchmarks/estimate_cost.py compares them with
the benchmark files of a run.
"""

import math
from pathlib import Path
from typing import NamedTuple

from elmolex.experiments.config.experiment import Config
from elmolex.experiments.planning.jobs import Jobs
from elmolex.experiments.planning.treebank import WORDS_IN_A_SENTENCE
from elmolex.experiments.stages import (
    assembly,
    data,
    downloads,
    external,
    prediction,
    reports,
    scores,
    tira,
    transformer,
    udpipe,
)
from elmolex.experiments.stages.base import Stage
from elmolex.experiments.stages.distillation import (
    SEGMENTER_WORDS,
    CollectLabels,
    StudentParser,
    StudentSegmenter,
)
from elmolex.experiments.stages.downstream import ScoreDownstream
from elmolex.experiments.stages.ensembles import JoinMembers
from elmolex.experiments.stages.held_out import ScoreHeldOut
from elmolex.experiments.stages.networks import TrainNetwork
from elmolex.experiments.stages.segmenter import Segmenter
from elmolex.experiments.stages.sharded_parsing import JoinShards, ParseShard, SplitText
from elmolex.store.folder import PARSER, TAGGER, read_manifest
from elmolex.store.network_settings import TransformerSettings
from elmolex.training.distillation import MOST_WORDS_IN_MEMORY

_START_SECONDS = 5
_EPOCHS_TO_CONVERGE = 200
_DOWNSTREAM = {
    "events": (255_000, 1200, 2000),
    "negation": (85_000, 120, 700),
    "opinions": (35_000, 30, 700),
}
"""The words of each task's corpus, and the seconds and megabytes that its system takes."""
_TIME_MARGIN, _MEMORY_MARGIN = 3, 1.5
_SNAKEMAKE_MB = 500
"""On a cluster, two Snakemake processes stand around each job."""
_FEWEST_MINUTES, _MOST_MINUTES = 10, 48 * 60
_WORDS_FOR_MORE_THREADS = (100_000, 400_000)


class Cost(NamedTuple):
    cpu_seconds: float
    megabytes: float


_UNKNOWN_TRAINING, _UNKNOWN_PARSING = Cost(3600, 4000), Cost(120, 4000)
"""For an external system."""


class Estimates:
    def __init__(self, jobs: Jobs, config: Config) -> None:
        self._jobs, self._config = jobs, config

    def threads(self, job: Path) -> int:
        """The same on a retry, as the weights depend on it."""
        if not isinstance(self._jobs.by_output[job], _RUN_A_NETWORK):
            return 1
        if self._config.threads != "auto":
            return self._config.threads
        return 2 ** sum(self.words(job) >= words for words in _WORDS_FOR_MORE_THREADS)

    def gpus(self, job: Path) -> int:
        return int(getattr(self._jobs.by_output[job], "device", "cpu") != "cpu")

    def megabytes(self, job: Path, attempt: int) -> int:
        first = self.cost(job).megabytes * _MEMORY_MARGIN + _SNAKEMAKE_MB
        return math.ceil(first) * 2 ** (attempt - 1)

    def minutes(self, job: Path, attempt: int) -> int:
        # Four threads are about twice as fast as one.
        expected = self.cost(job).cpu_seconds / math.sqrt(self.threads(job)) / 60
        first = max(_FEWEST_MINUTES, math.ceil(expected * _TIME_MARGIN))
        return min(_MOST_MINUTES, first * 2 ** (attempt - 1))

    def cost(self, job: Path) -> Cost:
        stage, words = self._jobs.by_output[job], self.words(job)
        seconds, megabytes = self._cost(stage, words)
        return Cost(_START_SECONDS + seconds, megabytes)

    def _cost(self, stage: Stage, words: float) -> Cost:
        # A large treebank's dev and test sets are each about an eighth of its training set.
        held_out = max(15_000, words / 8)
        match stage:
            case TrainNetwork():
                return _network(stage, words, held_out, self._transformer(stage.transformer))
            case JoinMembers():
                encoder, count = self._transformer(stage.transformer), len(stage.members)
                seconds = held_out * (encoder.cpu_seconds + count * 4e-4)
                megabytes = 1000 + 100 * count + 600 * bool(stage.vectors)
                return Cost(seconds, megabytes + encoder.megabytes)
            case udpipe.UDPipeTokenizer():
                width = int(stage.options.get("dimension", 24)) / 24
                seconds = stage.passes * (5 + held_out * 5e-5) * max(1, width**2)
                return Cost(seconds, 150 + words * 2e-3)
            case udpipe.UDPipeTagger() | udpipe.UDPipeTaggerFold():
                return Cost(stage.passes * words * 3.2e-4, 200 + words * 6e-3)
            case udpipe.UDPipeParser():
                return Cost(stage.passes * words * 2e-3, 200 + words * 4e-3)
            case transformer.CheckTransformer():
                return Cost(5, 400 + _reading(stage.settings).megabytes)
            case assembly.AssembleModel() if stage.parser and not stage.udpipe_tagger:
                return Cost(3, 700 + 300 * bool(stage.vectors))
            case prediction.Predict() | ScoreHeldOut():
                return self._parsing(stage.model, held_out)
            case ScoreDownstream():
                words, seconds, megabytes = _DOWNSTREAM[stage.task]
                parsing = self._parsing(stage.model, words)
                return Cost(parsing.cpu_seconds + seconds, parsing.megabytes + megabytes)
            case ParseShard():
                return self._parsing(stage.manifest.parent, words)
            case SplitText() | JoinShards():
                return Cost(words * 1e-6, 300)
            case CollectLabels():
                return Cost(words * 5e-5, 500)
            case external.ExternalTrain():
                return _UNKNOWN_TRAINING
            case external.ExternalParse():
                return _UNKNOWN_PARSING
            case tira.TiraRun():
                costs = [self._parsing(model, 40_000) for model in stage.models]
                return Cost(sum(c.cpu_seconds for c in costs), 2 * max(c.megabytes for c in costs))
            case scores.Score() | reports.AnalyseErrors():
                return Cost(held_out * 6e-4, 200 + held_out * 8e-3)
            case data.CompileLexicon():
                return Cost(30, 1500)
            case data.CompileVectors():
                return Cost(120, 700)
            case udpipe.SegmentRawText() | data.CheckRawText():
                return Cost(sum(path.stat().st_size for path, _ in stage.texts) * 3e-5, 1000)
            case downloads.DownloadVectors() | tira.TiraFolders() | tira.TiraScore():
                return Cost(60, 1000)
        return Cost(words * 3e-5, 300 + words * 1e-3)

    def _parsing(self, model: Path, words: float) -> Cost:
        if isinstance(parts := self._jobs.by_output.get(model), assembly.AssembleModel):
            has_tagger, has_parser = bool(parts.tagger), bool(parts.parser)
            encoder = self._transformer(parts.transformer)
        else:
            manifest = read_manifest(model)
            has_tagger, has_parser = manifest.holds(TAGGER), manifest.holds(PARSER)
            encoder = _reading(manifest.transformer)
        if encoder.megabytes:
            return Cost(words * 2 * encoder.cpu_seconds, 1000 + encoder.megabytes)
        return Cost(words * (1e-3 if has_tagger else 3e-4), 1500 if has_parser else 500)

    def _transformer(self, job: Path | None) -> Cost:
        check = self._jobs.by_output[job] if job else None
        if isinstance(check, data.CheckStartModel):
            return _reading(read_manifest(check.manifest.parent).transformer)
        return _reading(check.settings if isinstance(check, transformer.CheckTransformer) else None)

    def words(self, job: Path) -> float:
        """Those in the training data that a job reads or writes."""
        match stage := self._jobs.by_output[job]:
            case TrainNetwork():
                words = sum(self._limited(one.folder, one.limit) for one in stage.corpora)
                if isinstance(stage, StudentSegmenter):
                    words += min(self.words(stage.labelled), max(words, SEGMENTER_WORDS - words))
                if isinstance(stage, StudentParser):
                    words += self.words(stage.labelled.folder)
                words += self.words(stage.extra_text) if stage.extra_text else 0
                return words * (1 - 1 / stage.fold.count if stage.fold else 1)
            case JoinMembers():
                return self.words(stage.members[0])
            case udpipe.SegmentRawText():
                return sum(path.stat().st_size for path, _ in stage.texts) / 6
            case data.ConcatenateSources():
                return sum(self._limited(one.folder, stage.sentences) for one in stage.corpora)
            case data.MixTreebanks():
                return sum(self._limited(corpus, stage.sentences) for corpus in stage.corpora)
            case transformer.MixLanguages():
                return stage.words * len(stage.corpora)
            case prediction.Predict():
                return self._words_behind(stage.source)
            case scores.Score():
                return self._words_behind(stage.gold[0])
            case reports.AnalyseErrors() | external.ExternalParse():
                return self._words_behind(stage.gold)
            case external.ExternalTrain():
                return self._words_behind(stage.train)
        corpus = getattr(stage, "corpus", None)
        return self.words(corpus) if corpus else self._jobs.words.get(job, 0)

    def _words_behind(self, file: Path) -> float:
        return self.words(self._jobs.maker(file) or file)

    def _limited(self, corpus: Path, sentences: int | None) -> float:
        return min(self.words(corpus), (sentences or math.inf) * WORDS_IN_A_SENTENCE)


_RUN_A_NETWORK = (
    TrainNetwork,
    ParseShard,
    ScoreDownstream,
    prediction.Predict,
    tira.TiraRun,
    external.ExternalTrain,
    external.ExternalParse,
)


def _reading(settings: TransformerSettings | None) -> Cost:
    """Of one word. Planning does not load a transformer, so its name has to tell its size."""
    if not settings:
        return Cost(0, 0)
    return Cost(0.012, 2500) if "large" in Path(settings.model).name else Cost(0.0035, 1000)


def _network(stage: TrainNetwork, words: float, held_out: float, encoder: Cost) -> Cost:
    recipe, words, feature = stage.recipe, max(1, round(words)), stage.recipe.features.transformer
    schedule, size = recipe.training, recipe.encoder.layers * recipe.encoder.size**2
    if isinstance(stage, Segmenter):
        epochs, held_out, megabytes = stage.epochs(words), 0, 700 + words * 2e-3
        a_word = (6e-5 + 3.8e-9 * size) * (2 if feature and feature.on_demand else 1)
    else:
        epochs = min(_EPOCHS_TO_CONVERGE, schedule.epochs_for(words // WORDS_IN_A_SENTENCE, words))
        a_word = 2e-4 + 3.8e-9 * size
        held = min(words, 3 * MOST_WORDS_IN_MEMORY) if isinstance(stage, StudentParser) else words
        lexicons = [one.lexicon for one in stage.corpora] + [*getattr(stage, "lexicons", ())]
        megabytes = 700 + held * 1e-3 + size * 3e-3
        megabytes += 150 * sum(map(bool, lexicons)) + 600 * bool(stage.vectors)
    seconds = epochs * max(words, schedule.min_batches * 400) * a_word
    passes, copies = (3 * epochs, 4) if feature and feature.fine_tune else (1, 1)
    seconds += (words * passes + held_out) * encoder.cpu_seconds
    return Cost(seconds, megabytes + copies * encoder.megabytes)
