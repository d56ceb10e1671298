"""Text that a teacher has labelled, kept on disk in blocks that are read as they are needed."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, count
from pathlib import Path
from random import Random
from typing import NamedTuple

from elmolex.formats.conllu import parse_conllu
from elmolex.formats.sentence import Sentence

_SENTENCES, _BLOCKS = "labelled.conllu", "blocks.json"
_BLOCK_WORDS = 1000


class _Block(NamedTuple):
    start: int
    size: int
    """Both in bytes."""
    words: int


class LabelledText:
    def __init__(self, folder: Path) -> None:
        self._path = folder / _SENTENCES
        self._blocks = list(map(_Block._make, json.loads((folder / _BLOCKS).read_bytes())))
        self.words = sum(block.words for block in self._blocks)

    @staticmethod
    def write(sentences: Iterable[Sentence], folder: Path) -> None:
        blocks: list[_Block] = []
        with (folder / _SENTENCES).open("wb") as stream:
            for sentence in sentences:
                is_full = not blocks or blocks[-1].words >= _BLOCK_WORDS
                start, size, words = _Block(stream.tell(), 0, 0) if is_full else blocks.pop()
                size += stream.write(sentence.to_conllu().encode())
                blocks.append(_Block(start, size, words + len(sentence.words)))
        (folder / _BLOCKS).write_text(json.dumps(blocks), encoding="utf-8")

    def portions(self, words: float, seed: int) -> Iterator[Iterator[Sentence]]:
        """Without end, about so many words at a time. None comes again before all have come."""
        generator, size = Random(seed), len(self._blocks)
        blocks = chain.from_iterable(generator.sample(self._blocks, size) for _ in count())
        owed = 0.0
        while True:
            taken = []
            owed += words
            while owed > 0:
                taken.append(next(blocks))
                owed -= taken[-1].words
            yield self._read(sorted(taken))

    def sample(self, words: int, seed: int) -> Iterator[Sentence]:
        return next(self.portions(min(words, self.words), seed))

    def _read(self, blocks: Iterable[_Block]) -> Iterator[Sentence]:
        with self._path.open("rb") as stream:
            for block in blocks:
                stream.seek(block.start)
                lines = stream.read(block.size).decode().split("\n")
                yield from parse_conllu(lines, str(self._path))
