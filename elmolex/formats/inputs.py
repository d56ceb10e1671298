"""The documents in what a user names: files, folders, tables and standard input."""

import logging
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from elmolex.choices import InputKind
from elmolex.errors import ElmolexError
from elmolex.formats import sniffing
from elmolex.formats.conllu import is_conllu
from elmolex.formats.files import (
    STANDARD_INPUT,
    display_name,
    file_identity,
    read_chunks,
    suffix_of,
)
from elmolex.formats.pipes import LINE, Pipe, Readiness, in_parts, standard_input_readiness
from elmolex.formats.records import Columns, read_delimited, read_json_lines
from elmolex.formats.sources import Source

log = logging.getLogger(__name__)
Check = Callable[[Source], None]
"""Reads a document to its end, and raises any fault that parsing it would."""
_READERS = {
    "csv": read_delimited, "tsv": read_delimited,
    "jsonl": read_json_lines, "ndjson": read_json_lines,
}  # fmt: skip
_AS_TEXT = "--input text (in a config, `input: text`)"
_ADVICE = {
    sniffing.TABLE: "name its column of texts with --text-column",
    sniffing.JSON: "write one object on each line and name its key with --text-column",
    sniffing.COLUMNS: "make it CoNLL-U and say --input conllu",
}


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
            if not (found := _files_below(path, paths)):
                raise ElmolexError(f"{path}: the folder holds no file")
            base = path if len(paths) == 1 else None
            files += (InputFile(f, str(f.relative_to(base) if base else f), True) for f in found)
        else:
            ambiguous = distinct_ids and names[path.name] > 1
            files.append(InputFile(path, str(path) if ambiguous else path.name))
    return files


def _files_below(folder: Path, named: Sequence[Path]) -> list[Path]:
    """In order of name, but for hidden ones. A folder that is not entered stands for itself."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=lambda e: found.append(Path(e.filename))):
        found.extend(Path(parent, name) for name in names if not name.startswith("."))
        folders[:] = (name for name in folders if not name.startswith("."))
        below = (Path(parent, name) for name in folders)
        found.extend(link for link in below if link.is_symlink() and link not in named)
    # `elmolex parse M . > out` must not read what it writes.
    output = file_identity(sys.stdout)
    return sorted(path for path in found if not output or file_identity(path) != output)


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

    def sources(self, check: Check) -> Iterator[Source | None]:
        """The documents, with a `None` wherever standard input pauses."""
        alone = [file.path for file in self.files] == [STANDARD_INPUT]
        if ready := alone and standard_input_readiness():
            yield from self._piped(self.files[0], ready)
            return
        for file in self.files:
            if self.skip_unreadable and (fault := self.fault(file, check)):
                log.warning("skipped %s", fault)
                self.skipped[file.path] = fault
            else:
                yield from self._documents(file)
        if len(self.skipped) == len(self.files):
            raise ElmolexError("no file could be read")

    def _piped(self, file: InputFile, ready: Readiness) -> Iterator[Source | None]:
        head, chunks = self._open(file)
        if not self._is_table(file, head):
            yield from in_parts(self._document(file, head, chunks), ready)
            return
        pipe = Pipe(chunks, LINE, ready)
        for first in (rows := self._records(file, head, pipe)):
            yield from pipe.until_pause(first, rows)
            yield None

    def fault(self, file: InputFile, check: Check) -> ElmolexError | None:
        """Read a file to its end, so that no part of a skipped one reaches the output."""
        if file.path == STANDARD_INPUT or file.path.is_fifo():
            return None
        try:
            for source in self._documents(file, trial=True):
                check(source)
        except ElmolexError as error:
            return error
        return None

    def check_names(self) -> None:
        """Fail now, and not after hours of parsing."""
        if faults := list(filter(None, map(self._fault_of_name, self.files))):
            raise unreadable(faults, "--skip-unreadable" if len(faults) < len(self.files) else None)

    def _fault_of_name(self, file: InputFile) -> ElmolexError | None:
        path = file.path
        if path != STANDARD_INPUT and not path.exists():
            return ElmolexError(f"{path}: no such file")
        if path.is_symlink() and path.is_dir():
            return ElmolexError(f"{path}: a link to a folder is not followed; name it as an input")
        named = sniffing.format_by_name(path)
        if named and not self.kind and not (named == sniffing.JSON and self._has_columns(file)):
            return _not_prose(path, f"is named as {named}", named)
        return None

    def _open(self, file: InputFile, trial: bool = False) -> tuple[str, Iterator[str]]:
        if fault := self._fault_of_name(file):
            raise fault
        chunks = read_chunks(file.path, self.encoding)
        return sniffing.read_head(chunks if trial else self._counted(chunks))

    def _counted(self, chunks: Iterable[str]) -> Iterator[str]:
        for chunk in chunks:
            self.bytes_read += len(chunk.encode(self.encoding, "replace"))
            yield chunk

    def _documents(self, file: InputFile, trial: bool = False) -> Iterable[Source]:
        """A trial gives no warning and shows no progress."""
        head, chunks = self._open(file, trial)
        if self._is_table(file, head):
            return self._records(file, head, chunks, trial)
        return [self._document(file, head, chunks, trial)]

    def _has_columns(self, file: InputFile) -> bool:
        return bool(self.columns) and not file.in_folder and not is_conllu(file.path)

    def _is_table(self, file: InputFile, head: str) -> bool:
        named = suffix_of(file.path) in _READERS and bool(self.columns or not self.kind)
        return (named or self._has_columns(file)) and not sniffing.is_annotated(head)

    def _document(
        self, file: InputFile, head: str, chunks: Iterable[str], trial: bool = False
    ) -> Source:
        name, kind = display_name(file.path), self.kind
        if is_conllu(file.path) or sniffing.is_annotated(head):
            if self.text_only:
                raise ElmolexError(f"{name}: is CoNLL-U or the like, where raw text is needed")
            kind = kind or "conllu"
        if kind not in ("text", "conllu"):
            _refuse_annotation(head, name)
            # With --input lines, a table's name leaves open whether its lines or cells are meant.
            in_doubt = not kind or suffix_of(file.path) in _READERS
            if in_doubt and (found := sniffing.format_by_start(head)):
                raise _not_prose(file.path, f"starts as {found}", found)
        if not kind:
            chunks = sniffing.refusing_losses(chunks, name, _AS_TEXT)
            chunks = chunks if trial else sniffing.warning_of_columns(chunks, name)
        return Source(chunks, kind or "text", name, file.id)

    def _records(
        self, file: InputFile, head: str, chunks: Iterable[str], trial: bool = False
    ) -> Iterator[Source]:
        name, has_text = display_name(file.path), False
        unnamed = read_json_lines if head.lstrip("[ \t\r\n")[:1] == "{" else read_delimited
        read = _READERS.get(suffix_of(file.path), unnamed)
        for line, given, text in read(chunks, name, self.columns or Columns()):
            has_text = has_text or bool(text.strip())
            place = f"{file.id}:{line}" if file.id else str(line)
            cell = f"{name}, the text on line {line}"
            if self.kind not in ("text", "conllu"):
                _refuse_annotation(text, cell)
            if not self.kind:
                (text,) = sniffing.refusing_losses([text], cell, f"--text-column with {_AS_TEXT}")
            yield Source.of_text(text, self.kind or "text", cell, given or place)
        if not has_text and not trial:
            log.warning("%s: no row has any text", name)


def unreadable(faults: Sequence[ElmolexError], option: str | None) -> ElmolexError:
    """One error that lists every fault, with the option that skips their files."""
    hint = [f"{option} goes on without the files that cannot be read"] if option else []
    return ElmolexError("\n".join([*map(str, faults), *hint]))


def _not_prose(path: Path, cause: str, found: str) -> ElmolexError:
    advice = _ADVICE.get(found, "save it as plain text or CSV")
    otherwise = f"or say {_AS_TEXT} to parse it, markup and all"
    return ElmolexError(f"{display_name(path)}: {cause}, not as prose; {advice}, {otherwise}")


def _refuse_annotation(head: str, name: str) -> None:
    if sniffing.is_annotated(head):
        raise ElmolexError(f"{name}: is CoNLL-U or the like; say --input conllu, or --input text")
