"""A document that is yet to be read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from elmolex.choices import InputKind
from elmolex.formats.conllu import is_conllu, parse_conllu
from elmolex.formats.files import STANDARD_INPUT, display_name, read_chunks, split_lines
from elmolex.formats.rawtext import locate_tokens
from elmolex.formats.sentence import Sentence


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
    line: int = 1
    """The line on which `chunks` start."""
    continued: bool = False
    """Whether it is a later part of its document."""
    is_record: bool = False
    """Whether it is one of a series, such as a table's rows, whose output may be joined."""
    sentences: Iterable[Sentence] | None = None
    """In place of `chunks`, CoNLL-U that is already being read."""
    number: int | None = None
    """What a table of words calls it if it has no `id`."""

    @classmethod
    def of_text(cls, text: str, kind: InputKind, name: str, record_id: str | None) -> "Source":
        """Offsets are indices into `text`, even if it starts with a byte-order mark."""
        chunk = text.removeprefix("\ufeff")
        start = len(text) - len(chunk)
        return cls([chunk], kind, name, record_id, start, is_record=record_id is not None)

    @classmethod
    def of_file(
        cls, path: Path, kind: InputKind | None = None, encoding: str = "utf-8"
    ) -> "Source":
        kind = kind or ("conllu" if is_conllu(path) else "text")
        document_id = None if path == STANDARD_INPUT else path.name
        return cls(read_chunks(path, encoding), kind, display_name(path), document_id)

    def read_conllu(self) -> Iterator[Sentence]:
        if self.sentences is not None:
            return iter(self.sentences)
        return locate_tokens(parse_conllu(split_lines(self.chunks, source=self.name), self.name))
