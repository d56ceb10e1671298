"""A language's lemmas and irregular forms, read from a folder that is laid out as WordNet's."""

import re
import zlib
from base64 import b64decode, b64encode
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from pathlib import Path

from elmolex.errors import ElmolexError, error_at
from elmolex.formats.files import RESOURCE_OPTION, read_lines
from elmolex.formats.private import is_private
from elmolex.formats.sentence import UPOS_TAGS

_NAME = re.compile(r"index\.(?P<index>\w+)|(?P<lemmas>\w+)\.lemmas|(?P<exc>\w+)\.exc", re.I)


def lemma_files(folder: Path) -> tuple[Path, ...]:
    if not (files := tuple(path for path in sorted(folder.glob("*")) if _kind_and_upos(path))):
        raise ElmolexError(
            f"{folder}: is not a folder of lemmas, with files such as WordNet's index.verb and "
            "verb.exc, or verb.lemmas"
        )
    return files


def _kind_and_upos(path: Path) -> tuple[str, str] | None:
    name = _NAME.fullmatch(path.name)
    if name and (kind := name.lastgroup) and name[kind].upper() in UPOS_TAGS:
        return kind, name[kind].upper()
    return None


def pack_lemmas(files: Iterable[tuple[Path, str]]) -> str:
    """What `LemmaList` is made from. Each file comes with its encoding."""
    lines = {line for path, encoding in files for line in _lines(path, encoding)}
    return b64encode(zlib.compress("\n".join(sorted(lines)).encode(), 9)).decode()


def _lines(path: Path, encoding: str) -> Iterator[str]:
    kind, upos = _kind_and_upos(path) or ("", "")
    for number, line in enumerate(read_lines(path, encoding, RESOURCE_OPTION), 1):
        # An index starts with its licence, which is indented.
        if not (words := line.lower().split()) or (kind == "index" and line[0] == " "):
            continue
        if kind == "exc" and len(words) == 1:
            raise error_at(path, number, "an irregular form needs its lemmas, after a space")
        first = " ".join(words) if kind == "lemmas" else words[0]
        for lemma in words[1:] if kind == "exc" else [""]:
            # WordNet joins the words of a phrase with `_`.
            if "_" not in first and not (is_private(first) or is_private(lemma)):
                yield f"{upos}\t{first}\t{lemma}"


class LemmaList:
    """Sorted lines of a UPOS, a word, and its lemma unless it is one. All are in lower case."""

    def __init__(self, packed: str) -> None:
        self._lines = zlib.decompress(b64decode(packed)).decode().split("\n") if packed else []

    def has(self, lemma: str, upos: str) -> bool:
        return "" in self._of(lemma, upos)

    def of_irregular(self, form: str, upos: str) -> list[str]:
        return list(filter(None, self._of(form, upos)))

    def _of(self, word: str, upos: str) -> Iterator[str]:
        lines, start = self._lines, f"{upos}\t{word.lower()}\t"
        place = bisect_left(lines, start)
        while place < len(lines) and lines[place].startswith(start):
            yield lines[place][len(start) :]
            place += 1
