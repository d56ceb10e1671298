"""The settings of each kind of network, with only the features and heads that can work there."""

import re
from contextlib import suppress
from typing import Annotated, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from elmolex.errors import ElmolexError
from elmolex.experiments.config.merging import merged
from elmolex.store import network_settings as parts
from elmolex.store.network_settings import Dropout, Extensible, NetworkSettings, TagColumn, is_off
from elmolex.store.old_settings import leaves
from elmolex.strict import Strict, validated
from elmolex.training.settings import Fraction, TrainingSettings

_Part = TypeVar("_Part")
Switched = Annotated[_Part | None, BeforeValidator(lambda v: None if is_off(v) else v)]
Switch = Annotated[bool, BeforeValidator(lambda given: not is_off(given) and given)]
FIRST = ""
"""The name of an ensemble's first member."""
_COMPANION: JsonValue = {"features": {"transformer": None, "elmo": False}}
_MAY_DIFFER = re.compile(r"(\w+\.)?(size|dropout)|characters\.\w+|combine|elmo|unit_dropout")
"""Among the members' features. The rest decides what they are given, which they share."""


def _named_members(given: object) -> object:
    """A number of members differ only in their seeds."""
    if type(given) is int and given > 0:
        return {str(number): {} for number in range(2, given + 1)}
    if isinstance(given, dict):
        return {str(k): {} if v is True else v for k, v in given.items() if not is_off(v)}
    return {} if is_off(given) else given


Members = Annotated[
    dict[
        Annotated[str, Field(pattern=r"^\w+$")],
        dict[Literal["features", "encoder", "training"], JsonValue],
    ],
    BeforeValidator(_named_members),
]
"""Those after the first, each with what it changes."""


class Recipe(NetworkSettings):
    """A network of any kind and how to train it, as a job takes them."""

    training: TrainingSettings = TrainingSettings()
    ensemble: Members = {}

    @property
    def alone(self) -> "Recipe":
        return self.model_copy(update={"ensemble": {}, "companion": 0.0})

    def by_member(self) -> "dict[str, Recipe]":
        """A feature that the first has lost is off in all, and a member with none is left out."""
        first, changes = self.alone.model_dump(), self.model_dump()["ensemble"]
        if self.companion and self.features.transformer:
            changes = merged({"companion": _COMPANION}, changes)
        lost = {"features": {name: None for name, one in first["features"].items() if is_off(one)}}
        members = {FIRST: self.alone}
        for name, own in changes.items():
            with suppress(ValueError):
                members[name] = Recipe.model_validate(merged(merged(first, own), lost))
        return members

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


class _Ensemble(_Network):
    ensemble: Members = {}

    @model_validator(mode="after")
    def _members_fit(self) -> Self:
        first = self.model_dump(exclude={"ensemble"})
        features, shared = first["features"], dict(leaves(first["features"]))
        for name, changes in self.model_dump()["ensemble"].items():
            try:
                member = validated(type(self), merged(first, changes), f"ensemble.{name}")
            except ElmolexError as error:
                raise ValueError(str(error)) from None
            for key, value in leaves(member.model_dump()["features"]):
                place = f"ensemble.{name}: features.{key}"
                if value and is_off(features.get(key.partition(".")[0])):
                    raise ValueError(f"{place}: a member has only features that the first has")
                if value != shared.get(key) and not _MAY_DIFFER.fullmatch(key):
                    raise ValueError(f"{place}: must be the same in all members")
        if shared.get("transformer.fine_tune"):
            _, *others = self.recipe.by_member().values()
            if any(one.features.transformer for one in others):
                raise ValueError("ensemble: only the first member can read a tuned transformer")
        return self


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


class SegmenterSettings(_Ensemble):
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


class TaggerSettings(_Ensemble):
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


class ParserSettings(_Ensemble):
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


class JointSettings(_Ensemble):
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
