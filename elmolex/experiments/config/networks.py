"""The settings of each kind of network, with only the features and heads that can work there."""

from typing import Annotated, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from elmolex.experiments.config.merging import merged
from elmolex.store import network_settings as parts
from elmolex.store.network_settings import Dropout, Extensible, NetworkSettings, TagColumn, is_off
from elmolex.strict import Strict, validated
from elmolex.training.settings import Fraction, TrainingSettings

_Part = TypeVar("_Part")
Switched = Annotated[_Part | None, BeforeValidator(lambda v: None if is_off(v) else v)]
Switch = Annotated[bool, BeforeValidator(lambda given: not is_off(given) and given)]


class Recipe(NetworkSettings):
    """A network of any kind and how to train it, as a job takes them."""

    training: TrainingSettings = TrainingSettings()

    def changed(self, **overrides: JsonValue) -> "Recipe":
        return validated(Recipe, merged(self.model_dump(), overrides), f"parser with {overrides}")

    def without(self, *features: str) -> "Recipe":
        return self.changed(features=dict.fromkeys(features))

    def for_epochs(self, epochs: int | None) -> "Recipe":
        """`None` leaves them as they are."""
        return self.changed(training={"max_epochs": epochs}) if epochs else self


class _Network(Strict):
    encoder: parts.EncoderSettings = parts.EncoderSettings()
    training: TrainingSettings = TrainingSettings()

    @property
    def recipe(self) -> Recipe:
        return Recipe.model_validate(self.model_dump())


class _Features(Extensible):
    word: Switched[parts.WordSettings] = None
    characters: Switched[parts.CharacterSettings] = None
    ngrams: Switched[parts.NgramSettings] = None
    combine: Literal["concatenate", "sum"] = "concatenate"
    """`sum` adds up the features of equal size, and concatenates the sums."""
    dropout: Dropout = 0.33
    """Of a word's whole vector, for each feature."""
    unit_dropout: Dropout = 0.0

    @model_validator(mode="after")
    def _has_a_feature(self) -> Self:
        parts.FeatureSettings.model_validate(self.model_dump())
        return self


class _Heads(Extensible):
    dropout: Dropout = 0.33


class SegmenterFeatures(_Features):
    transformer: Switched[parts.TransformerFeatureSettings] = None
    cues: Annotated[parts.CueSettings, BeforeValidator(lambda v: {} if is_off(v) else v)] = (
        parts.CueSettings()
    )
    """Spacing is among them, so no segmenter can do without them."""


class SegmenterHeads(_Heads):
    boundaries: Annotated[parts.BoundarySettings, BeforeValidator(lambda v: {} if v is True else v)]


class LinearTraining(TrainingSettings):
    schedule: Literal["linear"] = "linear"


class SegmenterSettings(_Network):
    features: SegmenterFeatures
    heads: SegmenterHeads
    training: LinearTraining = LinearTraining()


class LanguageModelFeatures(_Features):
    tags: Switched[parts.TagSettings] = None


class LanguageModelHeads(_Heads):
    next_word: parts.NextWordSettings


class LanguageModelSettings(_Network):
    features: LanguageModelFeatures
    heads: LanguageModelHeads


class WordTransformer(parts.TransformerFeatureSettings):
    on_demand: Literal[False] = False


class UntaggedLexicon(parts.LexiconSettings):
    """`attention` needs a word's tag."""

    kind: Literal["embedded", "n-hot", "analyses"] = "analyses"


class TaggerFeatures(_Features):
    transformer: Switched[WordTransformer] = None
    lexicon: Switched[UntaggedLexicon] = None


class TaggerHeads(_Heads):
    tags: parts.TagHeadSettings
    lemmas: bool = False


class TaggerSettings(_Network):
    features: TaggerFeatures
    heads: TaggerHeads
    companion: Fraction = 0.0


class ParserFeatures(_Features):
    transformer: Switched[WordTransformer] = None
    tags: Switched[parts.TagSettings] = None
    lexicon: Switched[parts.LexiconSettings] = None
    elmo: Switch = False


class ParserHeads(_Heads):
    tree: parts.TreeHeadSettings


class ParserSettings(_Network):
    """A parser that is given its tags."""

    features: ParserFeatures
    heads: ParserHeads
    companion: Fraction = 0.0


class JointFeatures(TaggerFeatures):
    elmo: Switch = False


class AllTags(parts.TagHeadSettings):
    columns: Annotated[
        tuple[TagColumn, ...],
        AfterValidator(lambda v: tuple(dict.fromkeys(v))),
        Field(min_length=3),
    ] = ("upos", "xpos", "feats")


class JointHeads(ParserHeads):
    tags: AllTags
    lemmas: Literal[True] = True
    enhanced: Switched[parts.EnhancedHeadSettings] = None


class JointSettings(_Network):
    """A parser that predicts the tags and lemmas too."""

    features: JointFeatures
    heads: JointHeads
    companion: Fraction = 0.0


def parser_settings(given: object) -> object:
    """`heads.tags` tells the two kinds of parser apart."""
    if given is None or isinstance(given, _Network):
        return given
    heads = given.get("heads") if isinstance(given, dict) else None
    is_joint = isinstance(heads, dict) and not is_off(heads.get("tags"))
    return (JointSettings if is_joint else ParserSettings).model_validate(given)
