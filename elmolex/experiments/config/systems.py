"""A system's settings: a preset with the user's overrides."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from elmolex.errors import ElmolexError, unknown_name
from elmolex.segmentation.settings import UDPipeSettings, Word2VecSettings
from elmolex.store.network_settings import NetworkSettings, TransformerSettings
from elmolex.strict import Strict, validated
from elmolex.training.distillation import DistillationSettings
from elmolex.training.settings import Fraction, TrainingSettings

Folds = Annotated[int, Field(ge=2, le=10)]


class Recipe(NetworkSettings):
    """A network and how to train it."""

    training: TrainingSettings = TrainingSettings()

    def changed(self, **overrides: Any) -> "Recipe":
        return validated(Recipe, merged(self.model_dump(), overrides), f"parser with {overrides}")


class MultilingualSettings(Strict):
    words: PositiveInt = 1100
    """From each treebank."""
    misspelt: Fraction = 0.0
    """The share of the sentences in which the parser reads misspelt words."""
    parser: dict[str, Any] = {}
    """Changes to the system's `parser`, for this model and for adapting it."""
    adaptation_epochs: PositiveInt = 30
    """On a target's own sentences."""
    start_below: NonNegativeInt = 500
    """A treebank with fewer sentences starts from it, if `start_sources` treebanks are at hand."""
    start_sources: PositiveInt = 10


class TransferSettings(Strict):
    source_tags: Literal["predicted", "gold"] = "predicted"
    max_epochs: PositiveInt | None = None
    """Replaces the parser's, for sources that are much larger than a treebank."""
    mixed_sentences: PositiveInt = 300
    mixed_udpipe_sentences: PositiveInt = 200
    multilingual: MultilingualSettings | None = None
    """One model for all targets, in place of one for each set of sources."""


class System(Strict):
    """Without a `parser`, a system is UDPipe alone."""

    udpipe: UDPipeSettings = UDPipeSettings()
    word2vec: Word2VecSettings | None = None
    """Trained on the treebank, as the start of UDPipe's form embeddings."""
    supplied_tokenization: bool = False
    """Start from a test set's `tokenization` file, where it has one."""
    needs_lexicon: bool = False
    """Leave the system out for a treebank that has none."""
    tags_only: bool = False
    """Train no parser: the output has the tags of `tags_from`, and no tree."""
    split_waw: bool = False
    transformer: TransformerSettings = TransformerSettings()
    segmenter: Recipe | None = None
    language_model: Recipe | None = None
    tagger: Recipe | None = None
    parser: Recipe | None = None
    tags_from: Literal["tagger", "udpipe"] = "tagger"
    tag_folds: Folds = 5
    epoch_folds: Folds | None = 5
    """With no dev set; `None` skips the estimate and trains for `max_epochs`."""
    hold_out: bool = True
    """With no dev set: whether a tenth of the sentences selects and scores the parser."""
    fold_max_epochs: PositiveInt | None = None
    """Replaces the parser's in those folds, which multiply the cost of an epoch."""
    lm_init: bool = False
    transfer: TransferSettings = TransferSettings()
    max_vectors: PositiveInt = 300_000
    related_words: NonNegativeInt = 0
    """The most that the parser takes from the run's other treebanks of the same language."""
    teacher: Annotated[str, Field(min_length=1)] | None = None
    """Another system, or a model, which labels a treebank's `raw_text` for this one to learn."""
    distillation: DistillationSettings = DistillationSettings()
    round_weights: bool = False
    """Store the networks' matrices in 8 bits."""

    @field_validator("segmenter")
    @classmethod
    def _has_cues_and_a_sized_head(cls, recipe: Recipe | None) -> Recipe | None:
        """Spacing is among the cues, so no segmenter can do without them."""
        if recipe and recipe.heads.boundaries is True:
            recipe = recipe.changed(heads={"boundaries": {}})
        return recipe and recipe.changed(features={"cues": {}})

    @property
    def joint(self) -> bool:
        """Whether the parser predicts the tags and lemmas too, in place of reading them."""
        return bool(self.parser and self.parser.heads.tags)

    @property
    def udpipe_parses(self) -> bool:
        return not (self.parser or self.tags_only)

    @property
    def has_tagger(self) -> bool:
        """Whether a network of its own replaces UDPipe's tags."""
        wanted = self.tags_from == "tagger" and not (self.joint or self.udpipe_parses)
        return wanted and bool(self.tagger or self.parser)

    @property
    def reads_transformer(self) -> bool:
        recipes = self.segmenter, self.tagger, self.parser
        return any(recipe and recipe.features.transformer for recipe in recipes)

    @model_validator(mode="after")
    def _transformer_fits(self) -> Self:
        model, parser, segmenter = self.language_model, self.parser, self.segmenter
        if model and (model.features.transformer or (self.lm_init and self.reads_transformer)):
            raise ValueError("a transformer would show a language model the word that it predicts")
        if self.transfer.multilingual and not (
            parser and parser.features.transformer and self.joint
        ):
            raise ValueError(
                "transfer.multilingual needs a parser with features.transformer and heads.tags"
            )
        if parser and self.transfer.multilingual:
            changed = merged(parser.model_dump(), self.transfer.multilingual.parser)
            validated(Recipe, changed, "transfer.multilingual.parser")
        if any(recipe and recipe.heads.boundaries for recipe in (model, self.tagger, parser)):
            raise ValueError("only the segmenter can have heads.boundaries")
        for recipe in filter(None, (self.tagger, parser, model)):
            transformer = recipe.features.transformer
            if recipe.features.cues or (transformer and transformer.on_demand):
                raise ValueError("only the segmenter can have features.cues or on_demand")
        if segmenter is None:
            return self
        features, heads = segmenter.features, segmenter.heads
        if not (parser and segmenter.training.schedule == "linear"):
            raise ValueError("segmenter needs a parser, and training.schedule: linear")
        if features.tags or features.lexicon or features.elmo:
            raise ValueError("segmenter.features cannot be tags, lexicon or elmo")
        if not heads.boundaries or heads.tags or heads.tree or heads.next_word:
            raise ValueError("segmenter.heads needs boundaries, and can have no other")
        return self

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        unselected = self.parser and self.joint and self.parser.training.schedule == "linear"
        if not self.hold_out and (self.epoch_folds or not unselected):
            raise ValueError(
                "hold_out: false needs epoch_folds: null, and a parser that predicts its own "
                "tags and has training.schedule: linear"
            )
        if self.teacher and (self.reads_transformer or not unselected or self.language_model):
            raise ValueError("only a system like fast can have a teacher")
        if self.related_words and not self.joint:
            raise ValueError("related_words needs a parser that predicts its own tags")
        if self.parser is None:
            return self
        features, model = self.parser.features, self.language_model
        if not self.parser.heads.tree or self.parser.heads.next_word:
            raise ValueError("parser.heads needs tree, and cannot have next_word")
        if (features.elmo or self.lm_init) and not (model and model.heads.next_word):
            raise ValueError("elmo and lm_init need a language_model with heads.next_word")
        word = model.features.word if model else None
        if features.elmo and model and (not word or word.size != 2 * model.encoder.size):
            raise ValueError(
                "elmo mixes the word vector with the states, so "
                "language_model.features.word.size must be twice language_model.encoder.size"
            )
        if model and model.features.lexicon:
            raise ValueError("language_model cannot have features.lexicon")
        if model and model.features.elmo:
            raise ValueError("only the parser can use elmo")
        if self.lm_init and features.combine != "concatenate":
            raise ValueError("lm_init needs parser.features.combine: concatenate")
        if self.parser.heads.tags:
            attends = features.lexicon and features.lexicon.kind == "attention"
            if features.tags or attends or (features.elmo and model and model.features.tags):
                raise ValueError("a parser that predicts tags cannot have features that read them")
            if not self.parser.heads.lemmas or len(set(self.parser.heads.tags.columns)) < 3:
                raise ValueError("a parser that predicts tags must predict all three, and lemmas")
            if self.split_waw:
                raise ValueError("split_waw needs UDPipe's tagger, which this system does not have")
        return self

    @model_validator(mode="after")
    def _tagger_fits(self) -> Self:
        if self.tags_only and self.joint:
            raise ValueError("tags_only cannot be used where one network tags and parses")
        if not self.has_tagger:
            return self
        tagger = self.tagger
        if not (tagger and tagger.heads.tags) or tagger.features.tags or tagger.heads.tree:
            raise ValueError("tagger needs heads.tags, and neither features.tags nor heads.tree")
        if tagger.features.lexicon and tagger.features.lexicon.kind == "attention":
            raise ValueError("tagger.features.lexicon.kind cannot be attention")
        if tagger.features.elmo:
            raise ValueError("only the parser can use elmo")
        tags = self.parser.features.tags if self.parser else None
        read = {"upos", *(tags.columns if tags else ())}
        if missing := sorted(read - set(tagger.heads.tags.columns)):
            raise ValueError(f"the parser reads {missing[0]}, which the tagger does not predict")
        return self

    @model_validator(mode="after")
    def _word2vec_fits(self) -> Self:
        if self.word2vec and not self.udpipe_parses:
            raise ValueError("word2vec is for UDPipe's parser, which this system does not use")
        if self.word2vec and {"embedding_form", "embedding_form_file"} & self.udpipe.parser.keys():
            raise ValueError("word2vec sets UDPipe's embedding_form and embedding_form_file")
        return self


@cache
def presets() -> dict[str, dict[str, Any]]:
    return yaml.safe_load(Path(__file__).with_name("presets.yaml").read_bytes())


def resolve_system(
    name: str, overrides: Mapping[str, Mapping[str, Any]], udpipe: UDPipeSettings
) -> System:
    """A user's system takes the settings of its `preset`, overrides included, then its own."""
    layers: list[dict[str, Any]] = []
    current, seen = name, [name]
    while True:
        if current not in presets() and current not in overrides:
            raise ElmolexError(unknown_name("system", current, [*presets(), *overrides]))
        layers.insert(0, dict(overrides.get(current, {})))
        if current in presets():
            break
        if "preset" not in layers[0]:
            hint = unknown_name("system", current, presets())
            raise ElmolexError(f"settings: {hint} A system of your own must name its `preset`.")
        current = str(layers[0].pop("preset"))
        if current in seen:
            raise ElmolexError(f"settings.{name}: its presets go round in a circle")
        seen.append(current)
    values = merged(presets()[current], {"udpipe": udpipe.model_dump()})
    for layer in layers:
        values = merged(values, layer)
    return validated(System, values, f"settings.{name}")


def merged(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in overrides.items():
        if isinstance(value, Mapping) and isinstance(result.get(key), Mapping):
            result[key] = merged(result[key], value)
        elif value is not True or not isinstance(result.get(key), Mapping):
            # `lexicon: true` leaves on a feature that is on.
            result[key] = value
    return result
