"""A document that is yet to be read."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from elmolex.corpus.conllu import is_conllu
from elmolex.corpus.files import STANDARD_INPUT, display_name, read_chunks

InputKind = Literal["text", "lines", "tokens", "conllu"]


@dataclass(frozen=True)
class Source:
    """One document to read."""

    chunks: Iterable[str]
    kind: InputKind
    name: str
    """What messages call it."""
    id: str | None = None
    """What the output calls it."""
    start: int = 0
    """The offset of the first character of `chunks`."""

    @classmethod
    def of_file(
        cls, path: Path, kind: InputKind | None = None, encoding: str = "utf-8"
    ) -> "Source":
        kind = kind or ("conllu" if is_conllu(path) else "text")
        document_id = None if path == STANDARD_INPUT else path.name
        return cls(read_chunks(path, encoding), kind, display_name(path), document_id)
