"""What a network is made of. A feature or head that is `None` is switched off."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from elmolex.strict import Strict

Dropout = Annotated[float, Field(ge=0, lt=1)]
TagColumn = Literal["upos", "xpos", "feats"]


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


class TagSettings(Strict):
    columns: Annotated[tuple[TagColumn, ...], Field(min_length=1)] = ("upos", "xpos")
    size: PositiveInt = 100


class LexiconSettings(Strict):
    kind: Literal["attention", "embedded", "n-hot"] = "attention"
    """Attention over the features of form + UPOS, or the form's possible UPOS tags."""
    size: PositiveInt = 100


class FeatureSettings(Strict):
    word: WordSettings | None = None
    characters: CharacterSettings | None = None
    tags: TagSettings | None = None
    lexicon: LexiconSettings | None = None
    elmo: bool = False
    combine: Literal["concatenate", "sum"] = "concatenate"
    """`sum` adds up the features of equal size, and concatenates the sums."""
    dropout: Dropout = 0.33
    """Of a word's whole vector, for each feature."""
    unit_dropout: Dropout = 0.0

    @field_validator("word", "characters", "tags", "lexicon", mode="before")
    @classmethod
    def _switch(cls, given: object) -> object:
        return None if str(given).lower() in ("none", "null", "false", "off") else given

    @field_validator("elmo", mode="before")
    @classmethod
    def _none_is_off(cls, given: object) -> object:
        return cls._switch(given) or False

    @model_validator(mode="after")
    def _has_a_feature(self) -> Self:
        if not (self.word or self.characters or self.tags or self.elmo):
            raise ValueError("one of word, characters, tags and elmo must be on")
        return self


class EncoderSettings(Strict):
    layers: PositiveInt = 3
    size: PositiveInt = 512
    """The state of each direction."""
    recurrent_dropout: Dropout = 0.33
    dropout: Dropout = 0.33
    residual: bool = False


class TagHeadSettings(Strict):
    columns: Annotated[tuple[TagColumn, ...], Field(min_length=1)] = ("upos", "xpos", "feats")
    size: PositiveInt = 400
    layer: Literal["last", "first"] = "last"
    """`first` adds the character vector, and leaves the upper layers to the tree."""


class TreeHeadSettings(Strict):
    arc_size: PositiveInt = 512
    label_size: PositiveInt = 128


class NextWordSettings(Strict):
    vocabulary_size: PositiveInt = 20_000
    bptt: PositiveInt = 10
    """How many steps the gradient goes back; the state itself is carried on."""


class HeadSettings(Strict):
    tags: TagHeadSettings | None = None
    lemmas: bool = False
    """One more head like those of `tags`."""
    tree: TreeHeadSettings | None = None
    next_word: NextWordSettings | None = None
    """Makes the network a language model, whose two directions never meet."""
    dropout: Dropout = 0.33


class NetworkSettings(Strict):
    features: FeatureSettings
    encoder: EncoderSettings = EncoderSettings()
    heads: HeadSettings
