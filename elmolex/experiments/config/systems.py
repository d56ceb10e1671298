"""A system's settings: a preset with the user's overrides."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    BeforeValidator,
    Field,
    JsonValue,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)

from elmolex.errors import ElmolexError, unknown_name
from elmolex.experiments.config.merging import ONE_OR_SEVERAL, merged
from elmolex.experiments.config.networks import (
    JointSettings,
    LanguageModelSettings,
    ParserSettings,
    Recipe,
    SegmenterSettings,
    TaggerSettings,
    parser_settings,
)
from elmolex.pipeline.neural.plugins import Plugin, check_parts, load_plugins
from elmolex.segmentation.settings import UDPipeSettings, Word2VecSettings
from elmolex.store.network_settings import TransformerSettings
from elmolex.store.old_settings import REMOVED, changed_and_removed, upgraded_settings
from elmolex.strict import Strict, validated
from elmolex.training.distillation import DistillationSettings
from elmolex.training.settings import Fraction

Folds = Annotated[int, Field(ge=2, le=10)]
Plugins = Annotated[tuple[Plugin, ...], ONE_OR_SEVERAL]
_SET_BY_WORD2VEC = {"embedding_form", "embedding_form_file"}


class MultilingualSettings(Strict):
    words: PositiveInt = 1100
    """From each treebank."""
    misspelt: Fraction = 0.0
    """The share of the sentences in which the parser reads misspelt words."""
    parser: dict[str, JsonValue] = {}
    """Changes to the system's `parser`, for this model and for adapting it."""
    adaptation_epochs: PositiveInt = 30
    """On a target's own sentences."""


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
    segmenter: SegmenterSettings | None = None
    language_model: LanguageModelSettings | None = None
    tagger: TaggerSettings | None = None
    parser: Annotated[ParserSettings | JointSettings | None, BeforeValidator(parser_settings)] = (
        None
    )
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
    plugins: Plugins = ()
    """Python files or modules that register features and heads of your own."""

    @property
    def joint(self) -> bool:
        """Whether the parser predicts the tags and lemmas too, in place of reading them."""
        return isinstance(self.parser, JointSettings)

    @property
    def udpipe_parses(self) -> bool:
        return not (self.parser or self.tags_only)

    @property
    def _takes_tagger(self) -> bool:
        return self.tags_from == "tagger" and not (self.joint or self.udpipe_parses)

    @property
    def tagger_recipe(self) -> Recipe | None:
        """If a network of its own replaces UDPipe's tags."""
        return self.tagger.recipe if self.tagger and self._takes_tagger else None

    @property
    def parser_recipe(self) -> Recipe | None:
        return self.parser.recipe if self.parser and not self.tags_only else None

    @property
    def reads_transformer(self) -> bool:
        return any(
            one and one.features.transformer for one in (self.segmenter, self.tagger, self.parser)
        )

    @model_validator(mode="after")
    def _suits_its_parser(self) -> Self:
        joint = self.parser if isinstance(self.parser, JointSettings) else None
        linear = joint and joint.training.schedule == "linear"
        needs = {
            "segmenter needs a parser": (self.segmenter, self.parser),
            "related_words needs a parser that predicts its own tags": (self.related_words, joint),
            "split_waw and tags_only cannot be used where one network tags and parses": (
                self.split_waw or self.tags_only,
                not joint,
            ),
            "transfer.multilingual needs a parser with features.transformer and heads.tags": (
                self.transfer.multilingual,
                joint and joint.features.transformer,
            ),
            "hold_out: false needs epoch_folds: null, and a parser that predicts its own "
            "tags and has training.schedule: linear": (
                not self.hold_out,
                linear and not self.epoch_folds,
            ),
            "only a system like fast can have a teacher": (
                self.teacher,
                linear and not (self.reads_transformer or self.language_model),
            ),
            "word2vec is for UDPipe's parser, and sets its embedding_form and its file": (
                self.word2vec,
                self.udpipe_parses and not _SET_BY_WORD2VEC & self.udpipe.parser.keys(),
            ),
        }
        for message, (is_asked, is_met) in needs.items():
            if is_asked and not is_met:
                raise ValueError(message)
        return self

    @model_validator(mode="after")
    def _language_model_fits(self) -> Self:
        parser, model = self.parser, self.language_model
        if not (parser and (parser.features.elmo or self.lm_init)):
            return self
        if not model:
            raise ValueError("elmo and lm_init need a language_model")
        word = model.features.word
        if parser.features.elmo and (not word or word.size != 2 * model.encoder.size):
            raise ValueError(
                "elmo mixes the word vector with the states, so "
                "language_model.features.word.size must be twice language_model.encoder.size"
            )
        if parser.features.elmo and self.joint and model.features.tags:
            raise ValueError("a parser that predicts tags needs language_model.features.tags: none")
        is_plain = not (self.reads_transformer or parser.ensemble)
        if self.lm_init and not (is_plain and parser.features.combine == "concatenate"):
            raise ValueError(
                "lm_init needs no transformer, no ensemble and parser.features.combine: concatenate"
            )
        return self

    @model_validator(mode="after")
    def _tagger_fits(self) -> Self:
        if not (self._takes_tagger and (self.tagger or self.parser)):
            return self
        tags = self.parser.features.tags if isinstance(self.parser, ParserSettings) else None
        predicted = self.tagger.heads.tags.columns if self.tagger else ()
        if missing := sorted({"upos", *(tags.columns if tags else ())}.difference(predicted)):
            raise ValueError(
                f"the parser reads {missing[0]}, which no tagger predicts: "
                "add it to tagger.heads.tags.columns, or set tags_from: udpipe"
            )
        return self


@cache
def presets() -> dict[str, dict[str, Any]]:
    return yaml.load(Path(__file__).with_name("presets.yaml").read_bytes(), yaml.CSafeLoader)


def resolve_system(
    name: str, overrides: Mapping[str, Mapping[str, Any]], udpipe: UDPipeSettings
) -> System:
    return system_of(name, *layers_of(name, overrides), udpipe)


def layers_of(
    name: str, overrides: Mapping[str, Mapping[str, Any]]
) -> tuple[str, list[dict[str, Any]]]:
    """A user's system takes the settings of its `preset`, overrides included, then its own."""
    layers: list[dict[str, Any]] = []
    current, seen = name, [name]
    while True:
        if current not in presets() and current not in overrides:
            raise ElmolexError(unknown_name("system", current, [*presets(), *overrides]))
        layers.insert(0, dict(overrides.get(current, {})))
        if current in presets():
            return current, layers
        if "preset" not in layers[0]:
            hint = unknown_name("system", current, presets())
            raise ElmolexError(f"settings: {hint} A system of your own must name its `preset`.")
        current = str(layers[0].pop("preset"))
        if current in seen:
            raise ElmolexError(f"settings.{name}: its presets go round in a circle")
        seen.append(current)


def system_of(
    name: str, preset: str, layers: Iterable[Mapping[str, Any]], udpipe: UDPipeSettings
) -> System:
    values = merged(presets()[preset], {"udpipe": udpipe.model_dump()})
    for layer in layers:
        values = merged(values, layer)
    for key in changed_and_removed(values):
        raise ElmolexError(f"settings.{name}.{key}: is now always {REMOVED[key]}; take the key out")
    # So the settings in any model or score file can be pasted into a config.
    system = validated(System, upgraded_settings(values), f"settings.{name}")
    _check_added_parts(system, f"settings.{name}")
    return system


def _check_added_parts(system: System, source: str) -> None:
    """Not in a validator, as the settings in a model or a score file must cause no import."""
    load_plugins(system.plugins)
    networks = {
        key: getattr(system, key) for key in ("segmenter", "language_model", "tagger", "parser")
    }
    if system.parser and (mix := system.transfer.multilingual):
        key, values = "transfer.multilingual.parser", merged(system.parser.model_dump(), mix.parser)
        networks[key] = validated(JointSettings, values, f"{source}: {key}")
    for key, network in networks.items():
        try:
            for member in network.recipe.by_member().values() if network else ():
                check_parts(member)
        except ValueError as error:
            raise ElmolexError(f"{source}: {key}.{error}") from None
