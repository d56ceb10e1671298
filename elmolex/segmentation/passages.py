"""Paragraphs and lines that wait to be segmented, so that a network gets many at once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple, TypeVar

from elmolex.formats.sentence import Sentence
from elmolex.segmentation.udpipe import Segmented

Segmenter = Callable[[Sequence[str]], list[Segmented]]
"""The result for one text does not depend on the others."""
Document = TypeVar("Document")

_CHARACTERS_AT_ONCE = 100_000
_CHARACTERS_IN_A_WORD = 5


class Passage(NamedTuple):
    text: str
    segmenter: Segmenter
    build: Callable[[Segmented], Iterable[Sentence]]


Reading = Iterable[Passage | Sentence]
"""A document's passages in order, among any sentences that need no segmenter."""
_Placed = tuple[tuple[int, Document], Passage | Sentence | None]


def segment_documents(
    readings: Iterable[tuple[Document, Reading]],
) -> Iterator[tuple[Document, Iterator[Sentence]]]:
    """Each document with its sentences, which must be taken before the next document is."""
    # The `None` gives an empty document its turn.
    placed = (
        ((number, document), item)
        for number, (document, reading) in enumerate(readings)
        for item in chain([None], reading)
    )
    found = chain.from_iterable(map(_segmented, _batches(placed)))
    for _, group in groupby(found, lambda pair: pair[0][0]):
        (_, document), _ = next(group)
        yield document, (sentence for _, sentence in group if sentence)  # noqa: B031


def sentences_of(reading: Reading) -> Iterator[Sentence]:
    for _, sentences in segment_documents([(None, reading)]):
        yield from sentences


def _batches(items: Iterable[_Placed[Document]]) -> Iterator[list[_Placed[Document]]]:
    batch, size = [], 0
    for place, item in items:
        batch.append((place, item))
        if isinstance(item, Passage):
            size += len(item.text)
        size += _CHARACTERS_IN_A_WORD * (len(item.rows) if isinstance(item, Sentence) else 1)
        if size >= _CHARACTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    yield batch


def _segmented(
    batch: Sequence[_Placed[Document]],
) -> Iterator[tuple[tuple[int, Document], Sentence | None]]:
    texts: dict[Segmenter, list[str]] = {}
    for _, item in batch:
        if isinstance(item, Passage):
            texts.setdefault(item.segmenter, []).append(item.text)
    found = {segmenter: iter(segmenter(own)) for segmenter, own in texts.items()}
    for place, item in batch:
        if isinstance(item, Passage):
            yield from ((place, sentence) for sentence in item.build(next(found[item.segmenter])))
        else:
            yield place, item
