"""The jobs that train one system, for any treebank."""

from collections.abc import Iterator
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import Config
from elmolex.experiments.config.systems import Recipe, System
from elmolex.experiments.planning.corpora import Corpora
from elmolex.experiments.planning.jobs import Jobs
from elmolex.experiments.planning.treebank import Treebank
from elmolex.experiments.planning.treebanks import Treebanks
from elmolex.experiments.stages import data, networks, udpipe
from elmolex.experiments.stages.assembly import AssembleModel
from elmolex.experiments.stages.base import TrainingStage
from elmolex.experiments.stages.folds import EstimateEpochs, PredictedTags
from elmolex.experiments.stages.networks import Corpus, Fold
from elmolex.experiments.stages.segmenter import Segmenter
from elmolex.segmentation import word2vec
from elmolex.store.folder import LEXICON, MANIFEST, UDPIPE, VECTORS, Manifest
from elmolex.treebanks.catalogue import MIXED
from elmolex.treebanks.routes import Route


class UDPipeParts(NamedTuple):
    tokenizer: Path
    tagger: Path
    parser: Path | None


class SystemPlan:
    """With one seed."""

    def __init__(
        self, name: str, system: System, seed: int, treebanks: Treebanks, jobs: Jobs, config: Config
    ) -> None:
        self.name, self.system = name, system
        self.label = name if seed == config.seed else f"{name}@seed{seed}"
        self.has_first_seed = seed == (config.seeds or (seed,))[0]
        self._treebanks, self._jobs, self._config = treebanks, jobs, config
        self.seed, self._device = seed, config.device

    def suits(self, treebank: Treebank) -> bool:
        return self._has_lexicon(treebank) or not self.system.needs_lexicon

    def reads(self, treebank: Treebank) -> set[str]:
        """The keys of `data` that make a difference to its model, and that a catalogue may fill."""
        system = self.system
        recipes = filter(None, (self._parser_recipe, system.tagger if system.has_tagger else None))
        features = [recipe.features for recipe in recipes]
        borrows = not (system.transfer.multilingual or system.teacher)
        used = {
            "lexicon": any(one.lexicon for one in features),
            "vectors": treebank.trainable and any(one.word for one in features),
            "udpipe_model": True,
            "sources": borrows and self._parser_recipe,
            "udpipe_from": borrows and not (treebank.trainable or treebank.files.udpipe_model),
        }
        return {key for key, is_used in used.items() if is_used}

    def model(self, treebank: Treebank) -> AssembleModel:
        """The job that joins the parts; those that make them are planned on the way."""
        system = self.system
        parts = None if system.joint else self.udpipe(treebank)
        manifest = Manifest(
            system=self.name,
            treebank=treebank.code,
            language=treebank.language,
            beam=system.udpipe.beam,
            tags_only=system.tags_only,
            xpos_tags=self._xpos_tags(treebank),
            settings=system.model_dump(mode="json"),
            provenance=self._provenance(treebank),
        )
        adds_xpos = manifest.xpos_tags is not None and treebank.files.train
        stage = AssembleModel(
            manifest=manifest,
            **self._segmentation(treebank),
            udpipe_tagger=parts and parts.tagger,
            udpipe_parser=parts and parts.parser,
            split_waw=system.split_waw and treebank.language == "ar",
            round_weights=system.round_weights,
            xpos_from=self.corpus(treebank) if adds_xpos else None,
            **self._networks(self._lender(treebank) or treebank),
        )
        earlier = sorted(self._jobs.leading_to(*stage.inputs()))
        jobs = tuple(job for job in earlier if isinstance(self._jobs.by_output[job], TrainingStage))
        return stage.model_copy(update={"jobs": jobs})

    def _lender(self, treebank: Treebank) -> Treebank | None:
        """A test set with no training file takes the networks of a treebank in its language."""
        given = self._treebanks.given(treebank.code)
        if not self.system.joint or treebank.files.train or given.sources or given.lexicon:
            return None
        lender = self._treebanks.lender_to(treebank)
        return lender and treebank.borrow(lender)

    def _xpos_tags(self, treebank: Treebank) -> tuple[str, ...] | None:
        """What the model may write beside its training set's tags. `None` sets no limit."""
        if self.system.joint and (start := treebank.start_manifest):
            return start.xpos_tags if start.language == treebank.language else ()
        tagged_by_named_model = treebank.files.udpipe_model and not self.system.joint
        borrows = treebank.route == Route.TRANSFER and not tagged_by_named_model
        return () if borrows or self._related(treebank) else None

    def _related(self, treebank: Treebank) -> list[Treebank]:
        wanted = self.system.related_words and treebank.route != Route.TRANSFER
        return list(map(treebank.borrow, self._treebanks.related_to(treebank))) if wanted else []

    def _related_corpora(self, treebank: Treebank, lexicon: Path | None) -> Iterator[Corpus]:
        related = self._related(treebank)
        for other in related:
            share = self.system.related_words / len(related) / max(1, other.train_words)
            limit = ceil(share * other.train_sentences) if share < 1 else None
            yield Corpus(folder=self.corpus(other), lexicon=lexicon, limit=limit, style=other.code)

    @property
    def _parser_recipe(self) -> Recipe | None:
        return None if self.system.tags_only else self.system.parser

    def _provenance(self, treebank: Treebank) -> dict[str, Any]:
        transfers = self._parser_recipe and treebank.route == Route.TRANSFER
        inherited = treebank.inherited_sentences if self.system.joint else 0
        start = treebank.start_manifest if self.system.joint else None
        lender, related = self._lender(treebank), self._related(treebank)
        return {
            **({"pretrained": start.pretrained} if start and start.pretrained else {}),
            **({"related": [other.code for other in related]} if related else {}),
            **({"model_of": lender.code} if lender else {}),
            "seed": self.seed,
            "route": treebank.route.value,
            "train_sentences": treebank.train_sentences + inherited,
            "sources": [source.code for source in self._sources(treebank)] if transfers else [],
        }

    def corpus(self, treebank: Treebank) -> Path:
        return Corpora(self._jobs, self._config.seed).training(treebank)

    def borrows_for(self, treebank: Treebank) -> bool:
        """Whether other treebanks are trained on for this one."""
        return bool(self._provenance(treebank)["sources"])

    def _start_model(self, treebank: Treebank, part: str | None = None) -> Path | None:
        """The copy of the model that training starts from, if there is one and it holds `part`."""
        folder, manifest = treebank.files.start_from, treebank.start_manifest
        if not (folder and manifest and self.system.joint) or (part and not manifest.holds(part)):
            return None
        if bool(manifest.transformer) != self.system.reads_transformer:
            fitting = "best" if manifest.transformer else "fast"
            raise ElmolexError(f"{folder}: the system to go on training it is {fitting}")
        return self._jobs.shared(data.CheckStartModel(manifest=folder / MANIFEST), treebank.code)

    def _lexicon(self, treebank: Treebank) -> Path | None:
        if not treebank.files.lexicon:
            return self._start_model(treebank, LEXICON)
        stage = data.CompileLexicon(
            source=treebank.files.lexicon,
            encoding=treebank.resource_encoding,
            corpus=self.corpus(treebank) if treebank.files.train else None,
            may_be_empty=bool(self._jobs.maker(treebank.files.lexicon)),
        )
        return self._jobs.add(stage, f"stages/{stage.rule}/{treebank.code}")

    def _vectors(self, treebank: Treebank) -> Path | None:
        if not treebank.files.vectors:
            return self._start_model(treebank, VECTORS)
        stage = data.CompileVectors(
            source=treebank.files.vectors,
            encoding=treebank.resource_encoding,
            corpus=self.corpus(treebank),
            limit=self.system.max_vectors,
        )
        return self._jobs.shared(stage, treebank.code)

    def udpipe(self, treebank: Treebank, needs_tagger: bool = True) -> UDPipeParts:
        files, parses = treebank.files, self.system.udpipe_parses
        if files.udpipe_model:
            check = udpipe.CheckUDPipeModel(
                source=files.udpipe_model, needs_parser=parses, needs_tagger=needs_tagger
            )
            named = self._jobs.shared(check, treebank.code)
            return UDPipeParts(named, named, named if parses else None)
        if treebank.trainable:
            parts = self._train_udpipe(self.corpus(treebank), treebank.code)
            inherited = self._start_model(treebank, UDPIPE) if _inherits(treebank) else None
            return parts._replace(tokenizer=inherited or parts.tokenizer)
        if lender := self._tokenizer_lender(treebank):
            return self.udpipe(lender, needs_tagger)
        return self._train_udpipe(self._mix_of_sentences(treebank), MIXED)

    def _tokenizer_lender(self, treebank: Treebank) -> Treebank | None:
        if (code := treebank.files.udpipe_from or MIXED) == MIXED:
            return None
        return self._borrowed(treebank, (code,), "udpipe_from")[0]

    def _borrowed(self, treebank: Treebank, names: tuple[str, ...], key: str) -> list[Treebank]:
        sources = self._treebanks.sources(names, f"data.{treebank.code}.{key}")
        return list(map(treebank.borrow, sources))

    def _mix_of_sentences(self, treebank: Treebank) -> Path:
        lenders = self._borrowed(treebank, (MIXED,), "udpipe_from")
        mix = data.MixTreebanks(
            corpora=tuple(map(self.corpus, lenders)),
            sentences=self.system.transfer.mixed_udpipe_sentences,
            seed=self._config.seed,
        )
        return self._jobs.shared(mix, MIXED)

    def _segmentation(self, treebank: Treebank) -> dict[str, Any]:
        """Where a model's sentences and words come from: a segmenter, or else UDPipe."""
        start, recipe = self._start_model(treebank), self.system.segmenter
        if start and _inherits(treebank) and not treebank.files.udpipe_model:
            tokenizer = self._start_model(treebank, UDPIPE)
            if tokenizer or recipe:
                return {"boundaries": start, "udpipe_tokenizer": tokenizer}
        if recipe and (segmenter := self._segmenter(treebank, recipe)):
            return {"segmenter": segmenter}
        return {"udpipe_tokenizer": self.udpipe(treebank, not self.system.joint).tokenizer}

    def _segmenter(self, treebank: Treebank, recipe: Recipe) -> Path | None:
        """Its own, a lender's or the mix's, as with UDPipe. `None` if a UDPipe model is named."""
        if treebank.files.udpipe_model:
            return None
        if not treebank.trainable and (lender := self._tokenizer_lender(treebank)):
            return self._segmenter(lender, recipe)
        own = treebank.trainable
        corpus = self.corpus(treebank) if own else self._mix_of_sentences(treebank)
        fields = self._training(recipe, (treebank, corpus))
        stage = Segmenter(**fields, for_other_languages=not own)
        return self._jobs.shared(stage, treebank.code if own else MIXED)

    def _train_udpipe(self, corpus: Path, label: str) -> UDPipeParts:
        options, shared = self.system.udpipe, self._jobs.shared
        tokenizer = shared(udpipe.UDPipeTokenizer(corpus=corpus, options=options.tokenizer), label)
        tagger = shared(udpipe.UDPipeTagger(corpus=corpus, options=options.tagger), label)
        if not self.system.udpipe_parses:
            return UDPipeParts(tokenizer, tagger, None)
        forms = None
        if settings := self.system.word2vec:
            word2vec.require_extra()
            forms = shared(udpipe.Word2Vec(corpus=corpus, settings=settings, seed=self.seed), label)
        parser = udpipe.UDPipeParser(
            corpus=corpus, options=options.parser, tagger=tagger, form_embeddings=forms
        )
        return UDPipeParts(tokenizer, tagger, shared(parser, label))

    def _networks(self, treebank: Treebank) -> dict[str, Any]:
        """The tagger and the parser, and the resources that they read when parsing."""
        train = self._transfer_parser if treebank.route == Route.TRANSFER else self._parser
        parser = train(treebank, self._parser_recipe) if self._parser_recipe else None
        tagger = self._tagger(treebank) if self.system.has_tagger and treebank.trainable else None
        stages = [self._jobs.by_output[path] for path in (tagger, parser) if path]
        trained = [stage for stage in stages if isinstance(stage, networks.TrainNetwork)]
        reads_lexicon = any(stage.recipe.features.lexicon for stage in trained)
        looks_up = self._knows_only_other_languages(treebank) and bool(treebank.files.lexicon)
        return {
            "looks_up": looks_up,
            "tagger": tagger,
            "parser": parser,
            "lexicon": self._lexicon(treebank) if reads_lexicon or looks_up else None,
            "vectors": next((stage.vectors for stage in trained if stage.vectors), None),
        }

    def _knows_only_other_languages(self, treebank: Treebank) -> bool:
        if not self.system.joint or treebank.route != Route.TRANSFER or treebank.trainable:
            return False
        languages = {source.language for source in self._sources(treebank)}
        return bool(languages) and treebank.language not in languages

    def _has_lexicon(self, treebank: Treebank) -> bool:
        return bool(treebank.files.lexicon or self._start_model(treebank, LEXICON))

    def uses_all(self, treebank: Treebank) -> bool:
        """Whether the parser also trains on the tenth that stands in for a dev set."""
        return treebank.divisible and not (treebank.files.dev or self.system.hold_out)

    def _training(self, recipe: Recipe, *corpora: tuple[Treebank, Path]) -> dict[str, Any]:
        """The fields that every network's job has. With no lexicon, that feature is left out."""
        if not any(self._has_lexicon(treebank) for treebank, _ in corpora):
            recipe = recipe.changed(features={"lexicon": None})
        features, heads = recipe.features, recipe.heads
        reads_vectors = (features.word or features.elmo) and not heads.boundaries
        return {
            "recipe": recipe,
            "seed": self.seed,
            "device": self._device,
            "corpora": tuple(
                Corpus(
                    folder=folder,
                    lexicon=self._lexicon(treebank) if features.lexicon else None,
                    whole=self.uses_all(treebank) and bool(heads.tree or heads.boundaries),
                )
                for treebank, folder in corpora
            ),
            "vectors": self._vectors(corpora[0][0]) if reads_vectors else None,
        }

    def _language_model(self, treebank: Treebank, recipe: Recipe) -> Path:
        extra_text = None
        if treebank.files.raw_text:
            check = data.CheckRawText(
                source=treebank.files.raw_text, encoding=treebank.files.encoding
            )
            parts = self.udpipe(treebank)
            segment = udpipe.SegmentRawText(
                source=treebank.files.raw_text,
                encoding=treebank.files.encoding,
                checked=self._jobs.add(check, f"stages/{check.rule}/{treebank.code}"),
                tokenizer=parts.tokenizer,
                tagger=parts.tagger,
                scored=treebank.scored_in_any_way,
            )
            extra_text = self._jobs.shared(segment, treebank.code)
        fields = self._training(recipe, (treebank, self.corpus(treebank)))
        return self._jobs.shared(
            networks.LanguageModel(**fields, extra_text=extra_text), treebank.code
        )

    def _tagger(self, treebank: Treebank, fold: Fold | None = None) -> Path:
        assert self.system.tagger is not None
        fields = self._training(self.system.tagger, (treebank, self.corpus(treebank)))
        stage = networks.TaggerFold(**fields, fold=fold) if fold else networks.Tagger(**fields)
        return self._jobs.shared(stage, _label(treebank, fold))

    def _udpipe_tagger_fold(self, treebank: Treebank, fold: Fold) -> Path:
        stage = udpipe.UDPipeTaggerFold(
            corpus=self.corpus(treebank),
            options=self.system.udpipe.tagger,
            fold=fold.index,
            folds=fold.count,
            seed=self._config.seed,
        )
        return self._jobs.shared(stage, _label(treebank, fold))

    def _parser_corpus(self, treebank: Treebank) -> Path:
        """With cross-fold tags, for a parser that reads tags."""
        if self.system.joint or not treebank.divisible:
            return self.corpus(treebank)
        by_udpipe = self.system.tags_from == "udpipe"
        train_fold = self._udpipe_tagger_fold if by_udpipe else self._tagger
        stage = PredictedTags(
            corpus=self.corpus(treebank),
            folds=tuple(train_fold(treebank, fold) for fold in _folds(self.system.tag_folds)),
            tagger=self.udpipe(treebank).tagger if by_udpipe else self._tagger(treebank),
            by_udpipe=by_udpipe,
            seed=self._config.seed if by_udpipe else self.seed,
        )
        return self._jobs.shared(stage, treebank.code)

    def _start_parser(self, treebank: Treebank, recipe: Recipe) -> Path | None:
        return self._start_model(treebank)

    def _parser(self, treebank: Treebank, recipe: Recipe) -> Path:
        fields = self._training(recipe, (treebank, self._parser_corpus(treebank)))
        fields["corpora"] += (*self._related_corpora(treebank, fields["corpora"][0].lexicon),)
        fields["continue_from"] = self._start_parser(treebank, recipe)
        model = None if fields["continue_from"] else self.system.language_model
        if model and recipe.features.elmo:
            fields["elmo"] = self._language_model(treebank, model)
        if model and self.system.lm_init:
            fields["lm_init"] = self._language_model(treebank, _shaped_like(recipe, model))
        if treebank.route == Route.FOLDS and self.system.epoch_folds and treebank.divisible:
            if cap := self.system.fold_max_epochs:
                fields["recipe"] = fields["recipe"].changed(training={"max_epochs": cap})
            folds = tuple(
                self._jobs.shared(networks.ParserFold(**fields, fold=fold), _label(treebank, fold))
                for fold in _folds(self.system.epoch_folds)
            )
            estimate = EstimateEpochs(folds=folds)
            fields["epoch_estimate"] = self._jobs.shared(estimate, treebank.code)
        return self._jobs.shared(networks.Parser(**fields), treebank.code)

    def _sources(self, treebank: Treebank) -> list[Treebank]:
        return self._borrowed(treebank, treebank.files.sources or (), "sources")

    def _transfer_parser(self, treebank: Treebank, recipe: Recipe) -> Path:
        transfer, sources = self.system.transfer, self._sources(treebank)
        if self.system.joint:
            # It reads no tags, so it needs the characters, and the target's own sentences help.
            features: dict[str, Any] = {}
            if treebank.trainable:
                sources.append(treebank)
        elif recipe.features.tags:
            # XPOS tags belong to one treebank, so they are as little use to a target as forms are.
            features = {"characters": None, "tags": {"columns": ["upos"]}}
        else:
            raise ElmolexError(f"{treebank.code}: transfer needs parser.features.tags")
        recipe = recipe.changed(
            features={"word": None, "elmo": False, **features},
            training={"max_epochs": transfer.max_epochs or recipe.training.max_epochs},
        )
        tagged = self.corpus if transfer.source_tags == "gold" else self._parser_corpus
        fields = self._training(recipe, *((source, tagged(source)) for source in sources))
        label = "+".join(source.code for source in sources)
        if treebank.files.sources == (MIXED,):
            label, limit = MIXED, {"limit": transfer.mixed_sentences}
            fields["corpora"] = tuple(one.model_copy(update=limit) for one in fields["corpora"])
        return self._jobs.shared(networks.TransferParser(**fields), label)


def _inherits(treebank: Treebank) -> bool:
    """Whether its start model has seen enough of the language to go on segmenting it."""
    return treebank.inherited_sentences >= treebank.train_sentences


def _folds(count: int) -> list[Fold]:
    return [Fold(index=index, count=count) for index in range(count)]


def _label(treebank: Treebank, fold: Fold | None) -> str:
    return f"{treebank.code}-fold{fold.index + 1}" if fold else treebank.code


def _shaped_like(parser: Recipe, language_model: Recipe) -> Recipe:
    """A language model with the parser's inputs and encoder, whose weights the parser can take."""
    shape = parser.changed(features={"lexicon": None, "elmo": False})
    return language_model.model_copy(update={"features": shape.features, "encoder": shape.encoder})
