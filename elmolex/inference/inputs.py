"""The documents in what a user names: files, folders, tables and standard input."""

import logging
import os
import re
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from elmolex.corpus.conllu import is_conllu, parse_conllu
from elmolex.corpus.files import STANDARD_INPUT, display_name, read_chunks, split_lines
from elmolex.corpus.records import Columns, Record, read_delimited, read_json_lines
from elmolex.corpus.sentence import check_length
from elmolex.corpus.sniffing import (
    is_annotated,
    is_table,
    read_head,
    warn_of_annotation,
    warning_of_columns,
)
from elmolex.errors import ElmolexError
from elmolex.inference.pipes import LINE, Pipe, in_parts, standard_input_readiness
from elmolex.inference.sources import InputKind, Source

log = logging.getLogger(__name__)
_TABLE_NAME = re.compile(r"\.(csv|tsv|jsonl|ndjson)(\.(gz|bz2|xz))?$", re.IGNORECASE)
_JSON_START = re.compile(r"\s*(\[\s*)?\{")
_IDS_COMPARED = 100_000


class InputFile(NamedTuple):
    path: Path
    id: str | None
    """What the output calls its document."""
    in_folder: bool = False


def find_files(paths: Sequence[Path], distinct_ids: bool) -> list[InputFile]:
    """A folder stands for the files below it. With `distinct_ids`, namesakes go by their paths."""
    names = Counter(path.name for path in set(paths))
    files = []
    for path in paths:
        if path == STANDARD_INPUT:
            files.append(InputFile(path, None))
        elif path.is_dir():
            if not (found := _files_below(path)):
                raise ElmolexError(f"{path}: the folder holds no file")
            base = path if len(paths) == 1 else None
            files += (InputFile(f, str(f.relative_to(base) if base else f), True) for f in found)
        else:
            ambiguous = distinct_ids and names[path.name] > 1
            files.append(InputFile(path, str(path) if ambiguous else path.name))
    return files


def _files_below(folder: Path) -> list[Path]:
    """In order of name, but for hidden ones. A folder that cannot be listed stands for itself."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=lambda e: found.append(Path(e.filename))):
        found.extend(Path(parent, name) for name in names if not name.startswith("."))
        folders[:] = (name for name in folders if not name.startswith("."))
        for link in filter(Path.is_symlink, (Path(parent, name) for name in folders)):
            log.warning("%s: a link to a folder is not followed; name it to have it read", link)
    return sorted(path for path in found if not _is_standard_output(path))


def _is_standard_output(path: Path) -> bool:
    """`elmolex parse M . > out` must not read what it writes."""
    try:
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except OSError:
        return False


@dataclass
class Inputs:
    """Files, and how to read them."""

    files: Sequence[InputFile]
    kind: InputKind | None = None
    columns: Columns | None = None
    encoding: str = "utf-8"
    skip_unreadable: bool = False
    text_only: bool = False
    skipped: dict[Path, ElmolexError] = field(default_factory=dict)
    bytes_read: int = 0

    def bursts(self) -> Iterator[Iterable[Source]]:
        """The documents, in groups that are answered without waiting for the next group."""
        alone = [file.path for file in self.files] == [STANDARD_INPUT]
        if not (ready := standard_input_readiness() if alone else None):
            yield self.sources()
            return
        (file,) = self.files
        head, chunks = read_head(self._counted(file))
        if self._is_table(file, head):
            pipe = Pipe(chunks, LINE, ready)
            yield from (rows for _, _, rows in pipe.bursts(self._records(file, head, pipe)))
        else:
            yield from ([part] for part in in_parts(self._document(file, head, chunks), ready))

    def sources(self) -> Iterator[Source]:
        for file in self.files:
            if self.skip_unreadable and (fault := self._fault(file)):
                log.warning("skipped %s", fault)
                self.skipped[file.path] = fault
                continue
            head, chunks = read_head(self._counted(file))
            if self._is_table(file, head):
                yield from self._records(file, head, chunks)
            else:
                yield self._document(file, head, chunks)
        if len(self.skipped) == len(self.files):
            raise ElmolexError("no file could be read")

    def _counted(self, file: InputFile) -> Iterator[str]:
        for chunk in read_chunks(file.path, self.encoding):
            self.bytes_read += len(chunk.encode(self.encoding, "replace"))
            yield chunk

    def _fault(self, file: InputFile) -> ElmolexError | None:
        """Read a file to its end, so that no part of a skipped one reaches the output."""
        if file.path == STANDARD_INPUT or file.path.is_fifo():
            return None
        name = display_name(file.path)
        try:
            head, chunks = read_head(read_chunks(file.path, self.encoding))
            if self._is_table(file, head):
                deque(_reader(file.path, head)(chunks, name, self.columns or Columns()), 0)
            elif (kind := self._kind(file, head)) == "conllu":
                deque(parse_conllu(split_lines(chunks), name), 0)
            elif kind == "text":
                deque(chunks, 0)
            else:
                for number, line in enumerate(split_lines(chunks), 1):
                    check_length(len(line.split()), name, number)
        except ElmolexError as error:
            return error
        return None

    def _is_table(self, file: InputFile, head: str) -> bool:
        named = bool(_TABLE_NAME.search(file.path.name))
        if self.columns and not file.in_folder and not is_conllu(file.path):
            named = True
        return named and bool(self.columns or not self.kind) and not is_annotated(head)

    def _kind(self, file: InputFile, head: str) -> InputKind:
        annotated = is_conllu(file.path) or is_annotated(head)
        if annotated and self.text_only:
            raise ElmolexError(f"{file.path}: is CoNLL-U or the like, where raw text is needed")
        return self.kind or ("conllu" if annotated else "text")

    def _document(self, file: InputFile, head: str, chunks: Iterable[str]) -> Source:
        kind, name = self._kind(file, head), display_name(file.path)
        if kind != "conllu" and self.kind != "text":
            if is_table(head):
                cause = "this looks like a table, and is parsed as prose"
                log.warning("%s: %s; say --text-column NAME or --input text", name, cause)
            elif self.kind:
                warn_of_annotation(head, name, "--input conllu")
            else:
                chunks = warning_of_columns(chunks, name)
        return Source(chunks, kind, name, file.id)

    def _records(self, file: InputFile, head: str, chunks: Iterable[str]) -> Iterator[Source]:
        name, kind = display_name(file.path), self.kind or "text"
        records = _reader(file.path, head)(chunks, name, self.columns or Columns())
        has_text = False
        for line, given, text in _warning_of_repeats(records, name):
            has_text = has_text or bool(text.strip())
            place = f"{file.id}:{line}" if file.id else str(line)
            cell = f"{name}, the text on line {line}"
            if not self.kind:
                warn_of_annotation(text, cell, "--input conllu")
            yield Source.of_text(text, kind, cell, given or place)
        if not has_text:
            log.warning("%s: no row has any text", name)


def _reader(path: Path, head: str) -> Callable[[Iterable[str], str, Columns], Iterator[Record]]:
    is_json = {".jsonl", ".ndjson"} & set(path.suffixes) or _JSON_START.match(head)
    return read_json_lines if is_json else read_delimited


def _warning_of_repeats(records: Iterator[Record], name: str) -> Iterator[Record]:
    """Rows with one id would pass for one document. Only the first ones are held in memory."""
    seen = set()
    for record in islice(records, _IDS_COMPARED):
        if repeated := record.id and record.id in seen:
            log.warning("%s, line %d: an earlier row has the id '%s'", name, record.line, record.id)
        seen.add(record.id)
        yield record
        if repeated:
            break
    yield from records
