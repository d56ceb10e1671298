"""Pretrained word vectors, read from fastText's text format."""

import json
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from elmolex.corpus.files import RESOURCE_OPTION, read_lines
from elmolex.errors import ElmolexError, error_at


@dataclass(frozen=True)
class Vectors:
    rows: dict[str, int]
    table: NDArray[np.float16]

    @property
    def size(self) -> int:
        return int(self.table.shape[1])

    def find(self, form: str) -> int | None:
        return self.rows.get(form, self.rows.get(form.lower()))

    def save(self, path: Path) -> None:
        words = np.frombuffer(json.dumps(list(self.rows)).encode(), dtype=np.uint8)
        save_file({"table": self.table, "words": words}, path)

    @classmethod
    def load(cls, path: Path) -> "Vectors":
        stored = load_file(path)
        words = json.loads(stored["words"].tobytes())
        return cls({word: row for row, word in enumerate(words)}, stored["table"])


def read_vec(path: Path, limit: int, also: Container[str] = (), encoding: str = "utf-8") -> Vectors:
    """Keep the file's first `limit` words, which are its most frequent, and those in `also`."""
    kept: dict[str, NDArray[np.float16]] = {}
    size, announced, count = 0, None, 0
    for number, line in enumerate(read_lines(path, encoding, RESOURCE_OPTION), 1):
        # Only a space or a tab ends the word: fastText's words may hold other blanks.
        word, _, rest = line.replace("\t", " ").strip(" ").partition(" ")
        if not word:
            continue
        if not size and word.isdecimal() and rest.strip().isdecimal():
            announced, size = int(word), int(rest)
            continue
        count += 1
        if word not in kept and (count <= limit or word in also):
            try:
                kept[word] = _parse_vector(rest, size)
            except ValueError as error:
                raise error_at(path, number, str(error)) from None
            size = len(kept[word])
    if not kept:
        raise ElmolexError(f"{path}: holds no word vector")
    if announced is not None and count < announced:
        raise ElmolexError(
            f"{path}: its first line announces {announced} vectors but it holds {count}; "
            "fetch it again or, if it was cut on purpose, correct that line"
        )
    return Vectors({word: row for row, word in enumerate(kept)}, np.stack(list(kept.values())))


def _parse_vector(numbers: str, size: int) -> NDArray[np.float16]:
    try:
        vector = np.array(numbers.split(), dtype=np.float64)
    except ValueError:
        raise ValueError("expected a word, then numbers with a decimal point") from None
    if not len(vector) or (size and len(vector) != size):
        raise ValueError(f"{len(vector)} numbers after the word, {size or 'some'} needed")
    if not (np.abs(vector) <= np.finfo(np.float16).max).all():
        raise ValueError("a number is too large or not finite")
    return vector.astype(np.float16)
