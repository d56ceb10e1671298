"""What a network is made of. A feature or head that is `None` is switched off."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    field_validator,
    model_validator,
)

from elmolex.strict import Strict

Dropout = Annotated[float, Field(ge=0, lt=1)]
TagColumn = Literal["upos", "xpos", "feats"]
LOCAL = "local:"
_ENOUGH_ALONE = ("transformer", "word", "characters", "ngrams", "tags", "elmo", "cues")


class WordSettings(Strict):
    size: PositiveInt = 300
    min_count: PositiveInt = 2
    """Rarer words get their pretrained vector, or the unknown word's."""
    dropout: Dropout = 0.0
    """How often a frequent word is treated as a rare one in training."""


class CharacterSettings(Strict):
    kind: Literal["cnn", "lstm"] = "cnn"
    embedding_size: PositiveInt = 100
    size: Annotated[int, Field(ge=2, multiple_of=2)] = 100
    """CNN filters, or the LSTM's two directions together."""
    window: PositiveInt = 3


class NgramSettings(Strict):
    size: PositiveInt = 128
    longest: PositiveInt = 5
    """Of a word's prefixes and suffixes."""
    inner: tuple[PositiveInt, ...] = (3,)
    """The lengths of the n-grams inside it."""
    vocabulary_size: PositiveInt = 30_000
    dropout: Dropout = 0.2
    """Of each n-gram."""


class CueSettings(Strict):
    """For a segmenter: a unit's shape and spacing, and what the training data says of it."""

    size: PositiveInt = 48


class TagSettings(Strict):
    columns: Annotated[tuple[TagColumn, ...], Field(min_length=1)] = ("upos", "xpos")
    size: PositiveInt = 100


class LexiconSettings(Strict):
    kind: Literal["attention", "embedded", "n-hot", "analyses"] = "attention"
    """Attention over the features of form + UPOS; the form's UPOS tags; all that it may be."""
    size: PositiveInt = 100


class TransformerSettings(Strict):
    """A pretrained encoder, which a system's networks share."""

    model: Annotated[str, Field(min_length=1)] = "FacebookAI/xlm-roberta-base"
    """A name on the Hugging Face hub, or a folder. A model stores a folder as `local:NAME`."""
    revision: str | None = None
    layers: tuple[NonNegativeInt, ...] = ()
    """Those whose states are averaged; by default the middle third. 0 is the embeddings."""
    int8: bool = True
    """Where the CPU has VNNI."""
    int8_with_avx2: bool = False
    """Also where it has only AVX2. A model that was stored without the key keeps its output."""

    @field_validator("model")
    @classmethod
    def _folder_in_full(cls, model: str) -> str:
        path = Path(model).expanduser()
        return str(path.absolute()) if path.is_dir() or model[0] in "./~" else model

    @property
    def folder(self) -> Path | None:
        return Path(self.model) if Path(self.model).is_absolute() else None

    @property
    def name(self) -> str:
        return self.folder.name if self.folder else self.model.removeprefix(LOCAL)


class TransformerFeatureSettings(Strict):
    size: PositiveInt = 256
    dropout: Dropout = 0.2
    spacing: bool = False
    """The transformer reads the words spaced as in the text, not each set apart."""
    fine_tune: bool = False
    on_demand: bool = False
    """A segmenter first skims the text without the transformer, which reads only where in doubt."""


class Extensible(Strict):
    """Features or heads. Any other key names a user's part, which `check_parts` looks up."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _name_nearest_key(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        kept = {k: v for k, v in given.items() if k in cls.model_fields or not is_off(v)}
        built_in = FeatureSettings.model_fields.keys() | HeadSettings.model_fields.keys()
        if foreign := sorted((kept.keys() & built_in) - cls.model_fields.keys()):
            own = ", ".join(cls.model_fields)
            raise ValueError(f"this network cannot have {foreign[0]}; it can have {own}")
        # A user's part that is off stays, so that a mistyped name is still refused.
        return {
            key: value if key in kept else None
            for key, value in given.items()
            if key in kept or key not in built_in
        }

    @property
    def added(self) -> dict[str, Any]:
        """The users' parts that are on, with their settings as they were given."""
        return {name: one for name, one in (self.model_extra or {}).items() if one is not None}

    def with_added(self, parts: dict[str, Any]) -> Self:
        """With just these parts of users."""
        return self.model_validate(
            {key: getattr(self, key) for key in type(self).model_fields} | parts
        )


def is_off(given: object) -> bool:
    return str(given).lower() in ("none", "null", "false", "off")


class FeatureSettings(Extensible):
    """The network joins them in this order."""

    transformer: TransformerFeatureSettings | None = None
    cues: CueSettings | None = None
    word: WordSettings | None = None
    characters: CharacterSettings | None = None
    ngrams: NgramSettings | None = None
    tags: TagSettings | None = None
    lexicon: LexiconSettings | None = None
    elmo: bool = False
    combine: Literal["concatenate", "sum"] = "concatenate"
    """`sum` adds up the features of equal size, and concatenates the sums."""
    dropout: Dropout = 0.33
    """Of a word's whole vector, for each feature."""
    unit_dropout: Dropout = 0.0

    @field_validator(
        "transformer", "word", "characters", "ngrams", "tags", "lexicon", "cues", mode="before"
    )
    @classmethod
    def _switch(cls, given: object) -> object:
        return None if is_off(given) else given

    @field_validator("elmo", mode="before")
    @classmethod
    def _noneis_off(cls, given: object) -> object:
        return cls._switch(given) or False

    @model_validator(mode="after")
    def _has_a_feature(self) -> Self:
        if not (self.added or any(value for name, value in self if name in _ENOUGH_ALONE)):
            raise ValueError(f"one of these must be on: {', '.join(_ENOUGH_ALONE)}")
        return self


class EncoderSettings(Strict):
    layers: PositiveInt = 3
    size: PositiveInt = 512
    """The state of each direction."""
    recurrent_dropout: Dropout = 0.33
    dropout: Dropout = 0.33
    residual: bool = False


class ClassifierSettings(Strict):
    size: PositiveInt = 400
    layer: Literal["last", "first"] = "last"
    """`first` adds the word's spelling and analyses, and leaves the upper layers to the tree."""
    smoothing: Dropout = 0.0


class TagHeadSettings(ClassifierSettings):
    columns: Annotated[tuple[TagColumn, ...], Field(min_length=1)] = ("upos", "xpos", "feats")
    factored: bool = False
    """Classes share the weights of their parts, such as `Case=Nom`, which helps the rare ones."""


class TreeHeadSettings(Strict):
    arc_size: PositiveInt = 512
    label_size: PositiveInt = 128
    labels: Literal["biaffine", "sum"] = "biaffine"
    """`sum` is a hidden layer over dependent, head and distance, at a tenth of the cost."""
    distances: bool = False
    """Each word also scores how far away, and on which side, its head is."""
    whole_tree: bool = False
    """The loss spares wrong heads that the search for a tree would rule out anyway."""
    ud_rules: bool = False
    """Trees and tags keep those of UD's rules that the training data keeps."""


class EnhancedHeadSettings(Strict):
    size: PositiveInt = 32


class NextWordSettings(Strict):
    vocabulary_size: PositiveInt = 20_000
    bptt: PositiveInt = 10
    """How many steps the gradient goes back; the state itself is carried on."""


class BoundarySettings(Strict):
    size: PositiveInt = 64


class HeadSettings(Extensible):
    tags: TagHeadSettings | None = None
    lemmas: bool = False
    """One more head like those of `tags`."""
    tree: TreeHeadSettings | None = None
    enhanced: EnhancedHeadSettings | None = None
    """Enhanced dependencies, if the training data has any."""
    next_word: NextWordSettings | None = None
    """Makes the network a language model, whose two directions never meet."""
    boundaries: BoundarySettings | bool = False
    """Makes the network a segmenter, whose words are the units of running text.

    In a stored network, `true` is the head that refines UDPipe's boundaries.
    """
    dropout: Dropout = 0.33

    @property
    def joint(self) -> bool:
        return bool(self.tags and self.tree)


class NetworkSettings(Strict):
    features: FeatureSettings
    encoder: EncoderSettings = EncoderSettings()
    heads: HeadSettings
    others: "dict[str, NetworkSettings]" = {}
    """The further members of its ensemble, by name. They have its heads and no other features."""
    companion: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """The say in predictions of the members that lack its transformer. With 0, all are equal."""

    @property
    def has_added_parts(self) -> bool:
        return bool(self.features.added or self.heads.added)

    @property
    def members(self) -> "list[NetworkSettings]":
        """The networks of its ensemble, which learn apart and predict together."""
        return [self, *self.others.values()]

    def member_weights(self, companion: float) -> tuple[float, ...]:
        reads = [bool(one.features.transformer) for one in self.members]
        if not companion or len(set(reads)) == 1:
            return (1 / len(reads),) * len(reads)
        return tuple((1 - companion if one else companion) / reads.count(one) for one in reads)

    def with_dropout(self, factor: float) -> Self:
        return self.model_validate(_scaled(self.model_dump(), factor))


def _scaled(value: Any, factor: float, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _scaled(one, factor, name) for name, one in value.items()}
    return value * factor if key.endswith("dropout") and isinstance(value, float) else value
