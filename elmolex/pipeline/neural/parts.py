"""Features and heads, on their NumPy side, and the registries in which settings find them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from pydantic import BaseModel

from elmolex.errors import ElmolexError
from elmolex.formats.sentence import Row
from elmolex.lexicon.vectors import Vectors
from elmolex.pipeline.keep import Keep
from elmolex.pipeline.neural.batch import Arrays, Batch, Example, distinct_forms, integers
from elmolex.pipeline.neural.ensemble import Scores
from elmolex.pipeline.neural.vocabulary import Vocabulary, tidy_items
from elmolex.store.network import State
from elmolex.store.network_settings import FeatureSettings, HeadSettings, NetworkSettings
from elmolex.strict import Strict

if TYPE_CHECKING:
    from elmolex.pipeline.neural.codec import Codec
    from elmolex.pipeline.neural.features.context import TextEncoder

ROW_OF_WORD = "row_of_word"
"""Among a feature's arrays if its module makes fewer vectors than there are words."""


@dataclass(frozen=True)
class Setup:
    """What a network's parts are made from. Given training examples, they extend the state."""

    settings: NetworkSettings
    state: State
    examples: Sequence[Example] = ()
    vectors: Vectors | None = None
    transformer: "TextEncoder | None" = None
    language_model: "Codec | None" = None

    def vocabulary(
        self,
        name: str,
        items_of: Callable[[Example], Iterable[str]],
        min_count: int = 1,
        limit: int | None = None,
    ) -> Vocabulary:
        """`limit` is on the new items, of which the commonest are taken."""
        stored = self.state.vocabularies
        if self.examples:
            counts = Counter(item for example in self.examples for item in items_of(example))
            new = tidy_items(name, (item for item, n in counts.items() if n >= min_count))
            new.sort(key=counts.__getitem__, reverse=True)
            stored[name] = sorted({*stored.get(name, ()), *new[:limit]})
        if name not in stored:
            raise ElmolexError(f"the model has no vocabulary '{name}', which a part of it asks for")
        return Vocabulary(stored[name])

    def column(self, name: str, column: str) -> Vocabulary:
        return self.vocabulary(name, lambda one: (getattr(word, column) for word in one.words))


class Part:
    Settings: ClassVar[type[BaseModel]] = Strict
    """What a config may say of it."""

    def __init__(self, name: str, settings: Any, setup: Setup) -> None:
        self.name, self.settings = name, settings

    @classmethod
    def build(cls, name: str, settings: Any, setup: Setup) -> Sequence["Part"]:
        """The parts that its key in the settings stands for."""
        return [cls(name, settings, setup)]


class Feature(Part):
    """Turns words into the arrays from which its module makes a vector for each."""

    def encode(self, batch: Batch) -> Arrays:
        """The arguments of its module's `forward`, by name."""
        raise NotImplementedError

    def encode_for_training(self, batch: Batch) -> Arrays:
        return self.encode(batch)


class FormFeature(Feature):
    """One that sees nothing but the form, so that each distinct form is read only once."""

    column: ClassVar[str] = "form"
    """What stands for the form."""

    def encode_forms(self, forms: Sequence[str]) -> Arrays:
        """They come shortest first."""
        raise NotImplementedError

    def encode(self, batch: Batch) -> Arrays:
        places = distinct_forms(batch.examples)
        rows = integers([places[word.form] for word in batch.words])
        return self.encode_forms(list(places)) | {ROW_OF_WORD: rows}


class Request(NamedTuple):
    """What the caller wants of a batch's annotation, and what the other heads make of it."""

    confidence: bool
    keep: Keep
    given: Sequence[Row]
    """The words as they came, if anything is to be kept."""
    heads: "Mapping[str, Head]"
    scores: Mapping[str, Scores]
    enhanced: bool


class Head(Part):
    """Turns annotation into its module's targets, and its module's scores into annotation."""

    turn: ClassVar[int] = 2
    """When it writes: tags and tree at 0, lemmas at 1, and then any that may read those.

    Those from 3 on see the tree as it stays.
    """
    sample_query: ClassVar[Arrays] = {}
    """What it might ask of its module's `follow_up`, for that to be traced into a graph."""

    @property
    def metric(self) -> str:
        """The name of its figure on a dev set."""
        return self.name

    @property
    def reads(self) -> str:
        """Which states its module is given; see `ClassifierSettings.layer`."""
        return getattr(self.settings, "layer", "last")

    def has_gold(self, words: Sequence[Row]) -> list[bool]:
        """Which words of a sentence are annotated for it. The loss and dev score skip the rest."""
        return [True] * len(words)

    def targets(self, batch: Batch) -> Arrays:
        """For its module's `loss`."""
        raise NotImplementedError

    def hard_targets(self, batch: Batch, places: list[int]) -> Arrays:
        """Further targets, for the words that its module's `hardest` has chosen."""
        return {}

    def decode(self, batch: Batch, scores: Scores, request: Request) -> None:
        """Write its prediction into the batch's words."""

    def dev_score(self, batch: Batch, scores: Scores) -> float:
        """What model selection maximises, summed over the batch's words."""
        raise NotImplementedError

    def figure(self, mean_score: float) -> float:
        """The value to report under the name `metric`."""
        return 100 * mean_score


_Class = TypeVar("_Class", bound=type[Part])
_Part = TypeVar("_Part", bound=Part)


class Registry(dict[str, type[_Part]], Generic[_Part]):
    """By their key under `features` or `heads`."""

    def __init__(self, kind: str, settings: type[BaseModel]) -> None:
        self.kind, self._keys = kind, settings.model_fields

    def register(self, name: str) -> Callable[[_Class], _Class]:
        def add(part: Any) -> Any:
            is_ours = part.__module__.startswith("elmolex.")
            if not name.isidentifier() or (name in self._keys and not is_ours):
                raise ElmolexError(f"a {self.kind} cannot be called '{name}'")
            if (owner := self.get(name, part).__module__) != part.__module__:
                raise ElmolexError(f"{owner} has already registered a {self.kind} '{name}'")
            self[name] = part
            return part

        return add


FEATURES = Registry[Feature]("feature", FeatureSettings)
HEADS = Registry[Head]("head", HeadSettings)
register_feature, register_head = FEATURES.register, HEADS.register
