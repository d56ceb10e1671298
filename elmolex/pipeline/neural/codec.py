"""A network's features and heads, as its settings name them. An ensemble's members share them."""

from collections.abc import Collection, Iterator
from copy import copy
from typing import Any, TypeVar, cast

from elmolex.errors import ElmolexError
from elmolex.lexicon.vectors import Vectors
from elmolex.pipeline.neural.batch import Arrays, Batch, integers, under

# Importing these registers them.
from elmolex.pipeline.neural.features import context, lexicon, spelling, words  # noqa: F401
from elmolex.pipeline.neural.heads import enhanced, lemmas, next_word, segments, tags, tree  # noqa: F401
from elmolex.pipeline.neural.parts import FEATURES, HEADS, Feature, Part, Registry, Setup
from elmolex.pipeline.neural.plugins import origins_of
from elmolex.store.network import Description
from elmolex.store.network_settings import Extensible, NetworkSettings

_STYLES = "styles"
_Part = TypeVar("_Part", bound=Part)


class Codec:
    def __init__(self, setup: Setup) -> None:
        self.settings, self.state = setup.settings, setup.state
        self.language_model = setup.language_model
        self.features = _built(FEATURES, self.settings.features, setup)
        self.heads = _built(HEADS, self.settings.heads, setup)
        self.styles = None
        """The treebanks after the first, which has number 0."""
        if _STYLES in self.state.vocabularies or any(one.style for one in setup.examples):
            self.styles = setup.vocabulary(_STYLES, lambda one: filter(None, [one.style]))

    @classmethod
    def of(
        cls, stored: Description, vectors: Vectors | None, transformer: context.TextEncoder | None
    ) -> "Codec":
        inner = cls.of(stored.language_model, vectors, None) if stored.language_model else None
        return cls(Setup(stored.settings, stored.state, (), vectors, transformer, inner))

    def description(self) -> Description:
        return Description(
            settings=self.settings,
            state=self.state,
            origins=origins_of(self.settings),
            language_model=self.language_model.description() if self.language_model else None,
        )

    def features_of(self, member: NetworkSettings) -> dict[str, Feature]:
        """Those that a member reads, each with the sizes that it has there."""
        found = {}
        for name, settings in _switched_on(FEATURES, member.features):
            found[name] = feature = copy(self.features[name])
            feature.settings = settings
        return found

    def inputs(self, batch: Batch, training: bool = False, skip: Collection[str] = ()) -> Arrays:
        inputs = under("layout", batch.layout)
        if self.styles:
            inputs[_STYLES] = integers(self.styles.numbers(one.style for one in batch.examples))
        for name, feature in self.features.items():
            if name not in skip:
                encode = feature.encode_for_training if training else feature.encode
                inputs |= under(f"features.{name}", encode(batch))
        return inputs


def _switched_on(registry: Registry[Any], group: Extensible) -> Iterator[tuple[str, Any]]:
    """In the order of the settings' fields, and then users' parts."""
    for name, settings in group:
        if name in group.added:
            yield name, registry[name].Settings.model_validate({} if settings is True else settings)
        elif name in registry and settings:
            yield name, settings


def _built(registry: Registry[_Part], group: Extensible, setup: Setup) -> dict[str, _Part]:
    parts: dict[str, _Part] = {}
    for key, settings in _switched_on(registry, group):
        for part in registry[key].build(key, settings, setup):
            if parts.setdefault(part.name, cast(_Part, part)) is not part:
                raise ElmolexError(f"the network already has a {registry.kind} '{part.name}'")
    return parts
