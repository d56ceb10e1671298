"""What a transformer adds to a system's jobs: its segmenter, and transfer through one model."""

from pathlib import Path
from typing import Any

from elmolex.config.systems import Recipe
from elmolex.planning.system_plan import SystemPlan, UDPipeParts
from elmolex.segmentation.settings import Refinement
from elmolex.stages import networks, transformer
from elmolex.stages.networks import Corpus
from elmolex.stages.udpipe import UDPipeTokenizer
from elmolex.treebanks.catalogue import MIXED
from elmolex.treebanks.routes import Route
from elmolex.treebanks.treebank import Treebank

_SPELLING = ("word", "characters", "ngrams", "lexicon")


class TransformerPlan(SystemPlan):
    def udpipe(self, treebank: Treebank) -> UDPipeParts:
        if lender := self._lender(treebank):
            return self.udpipe(lender)
        if not self._has_no_tokenizer(treebank):
            return super().udpipe(treebank)
        # Another language's tokenizer would split multiword tokens that this one does not have.
        mix = self._mix(treebank)
        return self._train_udpipe(mix, MIXED)._replace(tokenizer=self._rule_based_tokenizer(mix))

    def _networks(self, treebank: Treebank) -> dict[str, Any]:
        added = {"transformer": self._transformer(treebank), "boundaries": self._choice(treebank)}
        return super()._networks(treebank) | added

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

    def _choice(self, treebank: Treebank) -> Path | None:
        """The job that holds the segmenter and says what it is used for."""
        tokenizer = self.udpipe(treebank).tokenizer
        if tokenizer == self._start_model(treebank):
            return tokenizer
        if not (recipe := self.system.segmenter):
            return None
        allowed = Refinement(words=True, sentences=True)
        if self._is_multilingual(treebank):
            unseen = self._has_no_tokenizer(treebank)
            allowed = Refinement(words=unseen, sentences=True, dictionary=unseen)
            corpus, label = self._mix(treebank), MIXED
            tokenizer, fields = self._rule_based_tokenizer(corpus), self._on_mix(recipe, treebank)
        elif treebank.trainable:
            corpus, label = self.corpus(treebank), treebank.code
            fields = self._training(recipe, (treebank, corpus)) | {"vectors": None}
        else:
            return None
        stage = transformer.ChooseBoundaries(
            corpus=corpus,
            tokenizer=tokenizer,
            segmenter=self._jobs.shared(transformer.Segmenter(**fields), label),
            transformer=self._transformer(treebank),
            allowed=allowed,
            device=self._device,
        )
        return self._jobs.shared(stage, label)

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
        return self._treebanks.lender_to(treebank)

    def _sources(self, treebank: Treebank) -> list[Treebank]:
        if not (self._is_multilingual(treebank) or self._starts_multilingual(treebank)):
            return super()._sources(treebank)
        lender = self._lender(treebank)
        return [lender] if lender else self._treebanks.multilingual_sources(treebank)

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
            "recipe": recipe.changed(features=dict.fromkeys(_SPELLING)),
            "corpora": (Corpus(folder=self._mix(treebank)),),
            "transformer": self._transformer(treebank),
            "seed": self._seed,
            "device": self._device,
        }

    def _multilingual_parser(self, treebank: Treebank, recipe: Recipe) -> Path:
        epochs = self.system.transfer.max_epochs or recipe.training.max_epochs
        fields = self._on_mix(recipe.changed(training={"max_epochs": epochs}), treebank)
        return self._jobs.shared(networks.TransferParser(**fields), MIXED)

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
        adapting = recipe.changed(
            features={"word": None},
            training={"max_epochs": transfer.multilingual.adaptation_epochs},
        )
        fields = self._training(adapting, (treebank, self.corpus(treebank)))
        stage = networks.Parser(**fields, continue_from=multilingual)
        return self._jobs.shared(stage, treebank.code)
