"""Pretrained word vectors, read from fastText's text format."""

import json
import logging
import re
from collections.abc import Container
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from elmolex.errors import ElmolexError, error_at
from elmolex.formats.files import RESOURCE_OPTION, read_bytes, read_chunks, split_lines
from elmolex.formats.private import is_private

log = logging.getLogger(__name__)
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?|[-+]?(nan|inf)")
_UNDECODED = re.compile("[\udc80-\udcff]")
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
# The counts, a word, and then a row that is not ASCII text and does not end in a number.
_WORD2VEC_BINARY = re.compile(rb"\d+ \d+\n\S+ (?![^\n]* -?\d[\d.eE+-]*\s*(\n|$))[ -~]*[^ -~\s]")
_MOST_ODD_ROWS = 0.01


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
    _refuse_binary(path)
    kept: dict[str, NDArray[np.float16]] = {}
    skipped: list[int] = []
    size, announced, count, numeric = 0, None, 0, 0
    chunks = read_chunks(path, encoding, RESOURCE_OPTION, errors="surrogateescape")
    for number, line in enumerate(split_lines(chunks, source=str(path)), 1):
        # Only a space or a tab ends the word: fastText's words may hold other blanks.
        row = line.replace("\t", " ").strip(" ")
        word, _, rest = row.partition(" ")
        if not word:
            continue
        if not size and word.isdecimal() and rest.strip().isdecimal():
            announced, size = int(word), int(rest)
            continue
        count += 1
        size = size or _trailing_numbers(rest)
        if size and row.count(" ") != size:
            word, rest = _split_uneven_row(line, size)
            numeric += " " in word and _trailing_numbers(word) > 0
        if not word or _UNDECODED.search(word):
            skipped.append(number)
        elif word not in kept and (count <= limit or word in also) and not is_private(word):
            try:
                kept[word] = _parse_vector(rest, size)
            except ValueError as error:
                raise error_at(path, number, str(error)) from None
    _report_skipped(path, encoding, skipped, count)
    if numeric > max(1, count * _MOST_ODD_ROWS):
        raise ElmolexError(f"{path}: {numeric} rows have more numbers than the first's {size}")
    if not kept:
        raise ElmolexError(f"{path}: holds no word vector")
    if announced is not None and count < announced:
        raise ElmolexError(
            f"{path}: its first line announces {announced} vectors but it holds {count}; "
            "fetch it again or, if it was cut on purpose, correct that line"
        )
    rows = {word: row for row, word in enumerate(sorted(kept))}
    return Vectors(rows, np.stack([kept[word] for word in rows]))


def _refuse_binary(path: Path) -> None:
    start = next(read_bytes(path))
    if start.startswith(_FASTTEXT_MAGIC) or _WORD2VEC_BINARY.match(start):
        raise ElmolexError(
            f"{path}: a binary file of word2vec or fastText; give the vectors as text (.vec), "
            "which gensim's save_word2vec_format writes"
        )


def _trailing_numbers(text: str) -> int:
    return len(list(takewhile(_NUMBER.fullmatch, reversed(text.split()))))


def _split_uneven_row(line: str, size: int) -> tuple[str, str]:
    """The word and the numbers of a row whose word has a space, or is one."""
    fields = list(filter(None, line.replace("\t", " ").split(" ")))
    if len(fields) == size and line.startswith(" ") and _NUMBER.fullmatch(fields[0]):
        return "", line
    words = max(1, len(fields) - size)
    return " ".join(fields[:words]), " ".join(fields[words:])


def _report_skipped(path: Path, encoding: str, lines: list[int], rows: int) -> None:
    """A few bad words are in published files. Many mean that the encoding is another."""
    cause = f"{len(lines)} of {rows:,} rows have a word that is blank or not {encoding.upper()}"
    if len(lines) > max(1, rows * _MOST_ODD_ROWS):
        raise error_at(path, lines[0], f"{cause}; name its encoding with {RESOURCE_OPTION}")
    if lines:
        log.warning("%s, line %d: %s, and are skipped", path, lines[0], cause)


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
