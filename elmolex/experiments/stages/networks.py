"""The stages that train a network.

Planning imports this module, so torch is imported only once a job runs.
"""

import hashlib
import json
import logging
import os
import shutil
import sys
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from elmolex.errors import ElmolexError
from elmolex.experiments.config.networks import FIRST, Recipe
from elmolex.experiments.stages.base import (
    DEV,
    NETWORK,
    TRAIN,
    TRANSFORMER,
    TrainingStage,
    unfinished_folder,
)
from elmolex.experiments.stages.code import fingerprint
from elmolex.experiments.stages.data import CheckStartModel, source_of
from elmolex.experiments.stages.gpus import own_device
from elmolex.experiments.stages.overlap import EncodedFile
from elmolex.experiments.stages.provenance import JOB_RECORD, JobRecord
from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.formats.enhanced import is_enhanced
from elmolex.formats.files import sha256
from elmolex.formats.folds import sample, split_fold
from elmolex.formats.sentence import Row, Sentence
from elmolex.formats.styles import OWN_STYLE, mark_style, style_of
from elmolex.lexicon.lemma_list import pack_lemmas
from elmolex.lexicon.lexicon import Lexicon
from elmolex.lexicon.vectors import Vectors
from elmolex.network.transformer import Transformer
from elmolex.pipeline.neural.batch import Example
from elmolex.pipeline.neural.codec import Codec
from elmolex.pipeline.neural.parts import Setup
from elmolex.pipeline.neural.plugins import check_parts, load_plugins, source_files
from elmolex.pipeline.neural.vocabulary import tidied
from elmolex.store.encoders import located
from elmolex.store.folder import LEXICON, VECTORS
from elmolex.store.network import State
from elmolex.store.network_settings import NetworkSettings, TransformerSettings
from elmolex.store.trained_on import record_training
from elmolex.strict import Strict
from elmolex.training.history import History
from elmolex.training.settings import TrainingSettings
from elmolex.treebanks.routes import FEWEST_SENTENCES_TO_DIVIDE

if TYPE_CHECKING:
    import torch

    from elmolex.network.ensemble import Ensemble
    from elmolex.training.checkpoint import Checkpoint

log = logging.getLogger(__name__)
ESTIMATE = "epochs.json"
_CHECKPOINT_SECONDS = "120"
Pairs = list[tuple[Sentence, Lexicon]]
_NOT_STORED = {"training", "ensemble"}
_LAST_INPUTS_FIRST = ("lexicon", "tags", "ngrams", "characters", "word")


class Corpus(Strict):
    folder: Path
    lexicon: Path | None = None
    limit: int | None = None
    """At most so many training sentences."""
    whole: bool = False
    """Train on the held-out tenth too."""
    style: str = OWN_STYLE
    """For a related treebank, whose dev set selects nothing."""


class Fold(Strict):
    index: int
    count: int


class Lessons(NamedTuple):
    examples: list[Example]
    """Those from which the vocabularies are counted."""
    schedule: TrainingSettings
    draw: Callable[[Random], list[Example]] | None = None
    """Each epoch's examples, if they are not always the same."""


class TrainNetwork(TrainingStage):
    folds_include_dev: ClassVar[bool] = False
    corpora: tuple[Corpus, ...]
    recipe: Recipe
    seed: int
    member: str = FIRST
    """Its name in an ensemble. All members read the same data, which `seed` alone chooses."""
    vectors: Path | None = None
    transformer: Path | None = None
    lemmas: tuple[EncodedFile, ...] = ()
    """The files of a list of lemmas, which no network reads."""
    extra_text: Path | None = None
    elmo: Path | None = None
    lm_init: Path | None = None
    """The language model whose weights the network starts from."""
    continue_from: Path | None = None
    """A network of this job's kind, whose settings replace the recipe's."""
    device: str = "cpu"
    changes_language: bool = False
    """Whether the model that it continues is of another, whose graphs and list of lemmas go."""
    epoch_estimate: Path | None = None
    fold: Fold | None = None
    plugins: tuple[str, ...] = ()

    @property
    def own_seed(self) -> int:
        """For the weights, the dropout and the batches."""
        return zlib.crc32(f"{self.seed} {self.member}".encode()) if self.member else self.seed

    def named_files(self) -> list[Path]:
        """The source of its users' parts, so that an edit trains it again."""
        return source_files(self.plugins, self.recipe)

    def execute(self, output: Path, threads: int) -> None:
        from elmolex.training.checkpoint import Checkpoint

        load_plugins(self.plugins)
        kept = unfinished_folder(output)
        checkpoint = Checkpoint(kept / "checkpoint.safetensors", self._key(), _checkpoint_seconds())
        with self._recorded(output, threads, checkpoint.cpu_seconds) as folder:
            self._train(folder, threads, checkpoint, kept)
        shutil.rmtree(kept)

    def _key(self) -> str:
        """Stands for the code, every setting, and the contents of every input."""
        files = sorted(path for one in self.inputs() for path in (one, *one.rglob("[!.]*")))
        files += self.named_files()
        contents = [sha256(path) for path in files if path.is_file() and path.name != JOB_RECORD]
        parts = [fingerprint(type(self).__module__), self.model_dump_json(), *contents]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    def _train(self, output: Path, threads: int, checkpoint: "Checkpoint", kept: Path) -> None:
        from elmolex.network.runtime import prepare_for_training
        from elmolex.network.stored import save_network
        from elmolex.training.batching import annotated_for
        from elmolex.training.loop import train

        device = prepare_for_training(threads, self.own_seed, own_device(self.device))
        pairs = self._read()
        examples, dev = map(self._examples, pairs)
        lessons = self._lessons(annotated_for(self.recipe.heads, examples) if examples else [])
        examples, schedule = lessons.examples, lessons.schedule
        if not dev and len(examples) < FEWEST_SENTENCES_TO_DIVIDE:
            schedule = schedule.without_dev(len(examples))
        selection = f"; {len(pairs[1])} more choose the epoch" if pairs[1] else ""
        log.info("training on %d sentences%s", len(examples), selection)
        network = self._network(examples, device)
        report = partial(History.save, folder=kept)
        history = train(
            network, examples, dev, schedule, self.own_seed, checkpoint, report, lessons.draw
        )
        history.save(output)
        network.cpu()
        if self.recipe.heads.joint:
            record_training(network.state, (one.words for one in examples if one.is_gold))
        if not self.fold:
            save_network(network, output / NETWORK)
        if self.recipe.heads.tags and not self.recipe.heads.tree:
            network.predictor().annotate(dev)
            write_conllu(output / DEV, (sentence for sentence, _ in pairs[1]))

    def _lessons(self, gold: list[Example]) -> Lessons:
        from elmolex.training.names import with_common_names
        from elmolex.training.related import fading_related

        share, schedule = self.recipe.training.common_names, self._schedule()
        draw = with_common_names(gold, share) if share else None
        related = {corpus.style for corpus in self.corpora} - {OWN_STYLE}
        if related and any(one.style not in related for one in gold) and self.recipe.heads.joint:
            schedule, draw = fading_related(gold, related, schedule, draw or (lambda _: gold))
        return Lessons(gold, schedule, draw)

    def _schedule(self) -> TrainingSettings:
        schedule = self.recipe.training
        if self.epoch_estimate:
            cap = json.loads((self.epoch_estimate / ESTIMATE).read_bytes())["epochs"]
            schedule = schedule.model_copy(update={"max_epochs": cap})
        if self.continue_from:
            rate = schedule.continued_learning_rate
            schedule = schedule.model_copy(update={"learning_rate": rate})
        return schedule

    def _read(self) -> tuple[Pairs, Pairs]:
        """The sentences to train on and to select on, each with its language's lexicon."""
        train: Pairs = []
        dev: Pairs = []
        lexicons: dict[Path | None, Lexicon] = {}
        for corpus in self.corpora:
            lexicon = lexicons.get(corpus.lexicon) or lexicon_of(corpus)
            lexicons[corpus.lexicon] = lexicon
            own, held_out = (_read_compactly(corpus.folder / name) for name in (TRAIN, DEV))
            if corpus.whole:
                own, held_out = own + held_out, []
            if corpus.style:
                mark_style(own, corpus.style)
                if not any(is_enhanced(sentence.words) for sentence, _ in train):
                    # A treebank without graphs must not pay for those of its relatives.
                    own = [replace(s, rows=[replace(w, deps="_") for w in s.words]) for s in own]
                held_out = []
            train += [(sentence, lexicon) for sentence in sample(own, corpus.limit, self.seed)]
            dev += [(sentence, lexicon) for sentence in held_out]
        if self.extra_text:
            train += [(sentence, lexicon) for sentence in _read_compactly(self.extra_text / TRAIN)]
        if not self.fold:
            return train, dev
        whole = train + dev if self.folds_include_dev else train
        return split_fold(whole, self.fold.index, self.fold.count, self.seed)

    def _examples(self, pairs: Pairs) -> list[Example]:
        # Where other networks or UDPipe give the tags, those would mix the conventions anyway.
        styled = self.recipe.heads.joint
        return [
            Example(sentence.words, lexicon, style=style_of(sentence) if styled else OWN_STYLE)
            for sentence, lexicon in pairs
        ]

    def _own_words(self, examples: list[Example]) -> int:
        """Those that call for less dropout. Related treebanks fade out, so theirs do not count."""
        related = {corpus.style for corpus in self.corpora} - {OWN_STYLE}
        return sum(len(one.words) for one in examples if one.style not in related)

    def _network(self, examples: list[Example], device: "torch.device") -> "Ensemble":
        transformer = open_transformer(self.transformer, device) if self.transformer else None
        network = self._build(examples, transformer).to(device)
        if network.transformer and not self.continue_from:
            network.transformer.calibrate(examples)
        return network

    def _build(self, examples: list[Example], transformer: Transformer | None) -> "Ensemble":
        from elmolex.network.ensemble import Ensemble
        from elmolex.network.initialisation import (
            start_from_language_model,
            start_from_model,
            take_language_model,
        )
        from elmolex.network.stored import load_network
        from elmolex.training.rehearsal import note_blank_styles, rehearse, rehearse_graphs

        vectors = Vectors.load(self.vectors / VECTORS) if self.vectors else None
        model, elmo, start = (
            load_network(folder / NETWORK, vectors, transformer) if folder else None
            for folder in (self.continue_from, self.elmo, self.lm_init)
        )
        settings = NetworkSettings.model_validate(self.recipe.alone.model_dump(exclude=_NOT_STORED))
        number = [FIRST, *model.settings.others].index(self.member) if model else 0
        settings = check_parts(_continued(model.settings, number, settings) if model else settings)
        state = tidied(origin.state) if (origin := model or start) else State()
        state.member_weights = {}
        if self.changes_language:
            state.enhanced_styles, state.lemmas.listed = [], ""
        if self.lemmas:
            state.lemmas.listed = pack_lemmas(self.lemmas)
        if settings.heads.tags:
            note_blank_styles(state, examples, inherits=self._continues_a_named_model())
        pretrained = transformer.for_network(settings) if transformer else None
        inner = model.codec.language_model if model else elmo.codec if elmo else None
        codec = Codec(Setup(settings, state, examples, vectors, pretrained, inner))
        network = Ensemble(codec, self.recipe.training.dropout_for(self._own_words(examples)))
        if model:
            rehearse(model, examples)
            if state.enhanced_styles:
                rehearse_graphs(model, examples)
            elif "enhanced" in model.codec.heads:
                del model.networks[number].head_modules["enhanced"]
            start_from_model(network.networks[0], model.networks[number])
            return network
        if elmo:
            take_language_model(network.networks[0], elmo.networks[0])
        if start:
            start_from_language_model(network.networks[0], start.networks[0])
        return network

    def _continues_a_named_model(self) -> bool:
        if not self.continue_from:
            return False
        job = JobRecord.model_validate_json((self.continue_from / JOB_RECORD).read_bytes())
        return job.rule == CheckStartModel.rule


def _continued(model: NetworkSettings, member: int, wanted: NetworkSettings) -> NetworkSettings:
    """A model can take users' heads and `enhanced`, and inputs that come after all of its own."""
    features, own = model.features, model.members[member]
    missing = takewhile(lambda name: not getattr(features, name), _LAST_INPUTS_FIRST)
    built_in = {name: one for name in missing if (one := getattr(wanted.features, name))}
    added = {name: one for name, one in wanted.features.added.items() if name not in features.added}
    names = ", ".join([*built_in, *added])
    if built_in and (features.elmo or features.added):
        raise ElmolexError(f"{names} cannot be added to a model with elmo or a plugin's feature")
    if names and own.features.combine == "sum":
        raise ElmolexError(f"{names} cannot be added to a model with combine: sum")
    features = own.features.model_copy(update=built_in).with_added(own.features.added | added)
    heads = own.heads.with_added(wanted.heads.added | own.heads.added)
    heads = heads.model_copy(update={"enhanced": heads.enhanced or wanted.heads.enhanced})
    return NetworkSettings(features=features, encoder=own.encoder, heads=heads)


def _checkpoint_seconds() -> float:
    given = os.environ.get("ELMOLEX_CHECKPOINT_SECONDS") or _CHECKPOINT_SECONDS
    if not given.isdecimal():
        raise ElmolexError(f"ELMOLEX_CHECKPOINT_SECONDS must be a whole number, not '{given}'")
    return int(given)


def open_transformer(job: Path, device: "torch.device | str") -> Transformer:
    pinned = TransformerSettings.model_validate_json((job / TRANSFORMER).read_bytes())
    # On CUDA, training has its own mixed precision.
    return Transformer(located(pinned), device, True, "auto" if str(device) == "cpu" else "fp32")


def lexicon_of(corpus: Corpus) -> Lexicon:
    return Lexicon.load(corpus.lexicon / LEXICON) if corpus.lexicon else Lexicon()


def compacted(sentence: Sentence) -> Sentence:
    """With one copy of each string, a treebank takes a third of the memory."""
    return replace(sentence, rows=[Row(*map(sys.intern, row.columns)) for row in sentence.rows])


def _read_compactly(path: Path) -> list[Sentence]:
    return list(map(compacted, read_conllu(path)))


class LanguageModel(TrainNetwork):
    rule = "language_model"


class Tagger(TrainNetwork):
    rule = "tagger"


class TaggerFold(TrainNetwork):
    rule = "tagger_fold"


class Parser(TrainNetwork):
    rule = "parser"


class ParserFold(TrainNetwork):
    rule = "parser_fold"
    folds_include_dev = True


class TransferParser(TrainNetwork):
    rule = "transfer_parser"
    misspelt: float = 0.0
    lexicons: tuple[Path | None, ...] = ()
    """Of each source, if its one corpus is from `concatenate_sources`."""

    def _read(self) -> tuple[Pairs, Pairs]:
        if not self.lexicons:
            return super()._read()
        loaded = {p: Lexicon.load(p / LEXICON) if p else Lexicon() for p in set(self.lexicons)}
        train, dev = (
            [(sentence, loaded[self.lexicons[source_of(sentence)]]) for sentence, _ in pairs]
            for pairs in super()._read()
        )
        return train, dev

    def _own_words(self, examples: list[Example]) -> int:
        """None is of the language that it is for."""
        return 0

    def _lessons(self, gold: list[Example]) -> Lessons:
        from elmolex.training.misspelling import with_misspellings

        if not self.misspelt:
            return super()._lessons(gold)
        # One draw for all epochs, as the transformer must read each new spelling.
        varied = with_misspellings(gold, self.misspelt, Random(self.seed))
        lessons = super()._lessons(varied)
        return Lessons(gold, lessons.schedule, lessons.draw or (lambda generator: varied))
