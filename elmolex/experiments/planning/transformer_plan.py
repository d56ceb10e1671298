"""What a transformer adds to a system's jobs: its segmenter, and transfer through one model."""

from pathlib import Path
from typing import Any

from elmolex.experiments.config.systems import Recipe
from elmolex.experiments.planning.system_plan import SystemPlan, UDPipeParts
from elmolex.experiments.planning.treebank import Treebank
from elmolex.experiments.stages import networks, transformer
from elmolex.experiments.stages.networks import Corpus
from elmolex.experiments.stages.segmenter import Segmenter
from elmolex.experiments.stages.udpipe import UDPipeTokenizer
from elmolex.treebanks.catalogue import MIXED
from elmolex.treebanks.routes import Route

_SPELLING = ("word", "characters", "ngrams", "lexicon")


class TransformerPlan(SystemPlan):
    def udpipe(self, treebank: Treebank, needs_tagger: bool = True) -> UDPipeParts:
        if lender := self._lender(treebank):
            return self.udpipe(lender, needs_tagger)
        if not self._has_no_tokenizer(treebank):
            return super().udpipe(treebank, needs_tagger)
        # Another language's tokenizer would split multiword tokens that this one does not have.
        mix = self._mix(treebank)
        return self._train_udpipe(mix, MIXED)._replace(tokenizer=self._rule_based_tokenizer(mix))

    def _networks(self, treebank: Treebank) -> dict[str, Any]:
        return super()._networks(treebank) | {"transformer": self._transformer(treebank)}

    def _provenance(self, treebank: Treebank) -> dict[str, Any]:
        added: dict[str, Any] = {}
        if self._starts_multilingual(treebank):
            added["sources"] = [source.code for source in self._sources(treebank)]
        return super()._provenance(treebank) | added

    def _training(self, recipe: Recipe, *corpora: tuple[Treebank, Path]) -> dict[str, Any]:
        fields = super()._training(recipe, *corpora)
        if recipe.features.transformer:
            fields["transformer"] = self._transformer(corpora[0][0])
        return fields

    def _transformer(self, treebank: Treebank) -> Path:
        check = transformer.CheckTransformer(settings=self.system.transformer)
        return self._start_model(treebank) or self._jobs.shared(check, "encoder")

    def _segmenter(self, treebank: Treebank, recipe: Recipe) -> Path | None:
        transfer = self.system.transfer.multilingual
        if treebank.files.udpipe_model:
            return None
        if lender := self._lender(treebank):
            return self._segmenter(lender, recipe)
        borrows = not (treebank.trainable or self._has_no_tokenizer(treebank))
        if not (transfer and self._is_multilingual(treebank)) or borrows:
            return super()._segmenter(treebank, recipe)
        if not recipe.features.transformer:
            return super()._segmenter(treebank, recipe)
        # What skimming is sure of in some languages need not hold in another.
        recipe = recipe.changed(features={"transformer": {"on_demand": False}})
        stage = Segmenter(**self._on_mix(recipe, treebank), for_other_languages=True)
        multilingual = self._jobs.shared(stage, MIXED)
        if not treebank.trainable:
            return multilingual
        adapting = recipe.changed(training={"max_epochs": transfer.adaptation_epochs})
        fields = self._training(adapting, (treebank, self.corpus(treebank)))
        return self._jobs.shared(Segmenter(**fields, continue_from=multilingual), treebank.code)

    def _is_multilingual(self, treebank: Treebank) -> bool:
        return bool(self.system.transfer.multilingual) and treebank.route == Route.TRANSFER

    def _starts_multilingual(self, treebank: Treebank) -> bool:
        settings = self.system.transfer.multilingual
        if not settings or treebank.files.start_from or treebank.route == Route.TRANSFER:
            return False
        small = treebank.train_sentences < settings.start_below
        return small and len(self._treebanks.mixable) >= settings.start_sources

    def _has_no_tokenizer(self, treebank: Treebank) -> bool:
        named = treebank.files.udpipe_model or self._treebanks.given(treebank.code).udpipe_from
        return self._is_multilingual(treebank) and not (treebank.trainable or named)

    def _lender(self, treebank: Treebank) -> Treebank | None:
        """A test set with no training file takes the whole model of a treebank in its language."""
        given = self._treebanks.given(treebank.code)
        if not self._is_multilingual(treebank) or treebank.files.train or given.sources:
            return None
        lender = self._treebanks.lender_to(treebank)
        return lender and treebank.borrow(lender)

    def _sources(self, treebank: Treebank) -> list[Treebank]:
        if not (self._is_multilingual(treebank) or self._starts_multilingual(treebank)):
            return super()._sources(treebank)
        if lender := self._lender(treebank):
            return [lender]
        return list(map(treebank.borrow, self._treebanks.multilingual_sources(treebank)))

    def _mix(self, treebank: Treebank) -> Path:
        assert self.system.transfer.multilingual
        stage = transformer.MixLanguages(
            corpora=tuple(map(self.corpus, self._sources(treebank))),
            words=self.system.transfer.multilingual.words,
            seed=self._config.seed,
        )
        return self._jobs.shared(stage, MIXED)

    def _rule_based_tokenizer(self, corpus: Path) -> Path:
        stage = UDPipeTokenizer(corpus=corpus, options={"model": "generic"})
        return self._jobs.shared(stage, MIXED)

    def _on_mix(self, recipe: Recipe, treebank: Treebank) -> dict[str, Any]:
        """The spellings of the sources would only mislead in another language."""
        return {
            "recipe": recipe.changed(features=dict.fromkeys(_SPELLING), companion=0),
            "corpora": (Corpus(folder=self._mix(treebank)),),
            "transformer": self._transformer(treebank),
            "seed": self.seed,
            "device": self._device,
        }

    def _multilingual_parser(self, treebank: Treebank, recipe: Recipe) -> Path:
        transfer = self.system.transfer
        assert transfer.multilingual
        recipe = recipe.changed(**transfer.multilingual.parser)
        epochs = transfer.max_epochs or recipe.training.max_epochs
        fields = self._on_mix(recipe.changed(training={"max_epochs": epochs}), treebank)
        stage = networks.TransferParser(**fields, misspelt=transfer.multilingual.misspelt)
        return self._jobs.shared(stage, MIXED)

    def _start_parser(self, treebank: Treebank, recipe: Recipe) -> Path | None:
        if self._starts_multilingual(treebank):
            return self._multilingual_parser(treebank, recipe)
        return super()._start_parser(treebank, recipe)

    def _transfer_parser(self, treebank: Treebank, recipe: Recipe) -> Path:
        transfer = self.system.transfer
        if not transfer.multilingual:
            return super()._transfer_parser(treebank, recipe)
        multilingual = self._multilingual_parser(treebank, recipe)
        if not treebank.trainable:
            return multilingual
        adapting = recipe.changed(**transfer.multilingual.parser).changed(
            features={"word": None},
            training={"max_epochs": transfer.multilingual.adaptation_epochs},
        )
        fields = self._training(adapting, (treebank, self.corpus(treebank)))
        stage = networks.Parser(**fields, continue_from=multilingual)
        return self._jobs.shared(stage, treebank.code)
