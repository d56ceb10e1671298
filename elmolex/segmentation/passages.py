"""Paragraphs and lines that wait to be segmented, so that a network gets many at once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from elmolex.formats.sentence import Sentence
from elmolex.segmentation.udpipe import Segmented

Segmenter = Callable[[Sequence[str]], list[Segmented]]
"""The result for one text does not depend on the others."""


class Passage(NamedTuple):
    text: str
    segmenter: Segmenter
    build: Callable[[Segmented], list[Sentence]]


Reading = Iterable[Passage | Sentence]
"""A document's passages in order, among any sentences that need no segmenter."""


def segmented(items: Sequence[Passage | Sentence]) -> Iterator[list[Sentence]]:
    """The sentences of each item. Each segmenter is called once."""
    texts: dict[Segmenter, list[str]] = {}
    for item in items:
        if isinstance(item, Passage):
            texts.setdefault(item.segmenter, []).append(item.text)
    found = {segmenter: iter(segmenter(own)) for segmenter, own in texts.items()}
    for item in items:
        yield item.build(next(found[item.segmenter])) if isinstance(item, Passage) else [item]


def sentences_of(reading: Reading) -> Iterator[Sentence]:
    """One passage at a time, for a segmenter that gains nothing by more."""
    return (sentence for item in reading for sentence in next(segmented([item])))
