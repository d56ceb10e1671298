"""Strings numbered for an embedding table or a softmax."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from elmolex.network.batch import Example

UNKNOWN = 0


class Vocabulary:
    """Numbers start at 1. No string is reserved, so `<unk>` and `_` are ordinary words."""

    def __init__(self, items: Sequence[str]) -> None:
        self.items = items
        self._numbers = {item: number for number, item in enumerate(items, 1)}

    def __len__(self) -> int:
        return len(self.items) + 1

    def numbers(self, items: Iterable[str]) -> list[int]:
        return [self._numbers.get(item, UNKNOWN) for item in items]

    def known(self, items: Iterable[str]) -> list[int]:
        return list(filter(None, map(self._numbers.get, items)))


class Vocabularies:
    """A network's vocabularies: the stored ones, extended by what the training examples hold."""

    def __init__(self, stored: dict[str, list[str]], examples: Sequence[Example] = ()) -> None:
        self.stored = stored
        self.examples = examples

    def get(
        self,
        name: str,
        items_of: Callable[[Example], Iterable[str]],
        min_count: int = 1,
        limit: int | None = None,
        new_first: bool = False,
    ) -> Vocabulary:
        """The commonest come first. Stored items keep their numbers, unless `new_first`."""
        if self.examples:
            counts = Counter(item for example in self.examples for item in items_of(example))
            new = [item for item, n in counts.most_common(limit) if n >= min_count]
            old = self.stored.get(name, [])
            self.stored[name] = list(dict.fromkeys(new + old if new_first else old + new))
        return Vocabulary(self.stored[name])

    def column(self, name: str, column: str) -> Vocabulary:
        return self.get(name, lambda example: (getattr(word, column) for word in example.words))


def lower_forms(example: Example) -> list[str]:
    return [word.form.lower() for word in example.words]
