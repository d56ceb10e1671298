"""Texts in tables: CSV, TSV and JSON Lines, read a record at a time."""

import csv
import json
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from elmolex.errors import ElmolexError, error_at
from elmolex.formats.files import split_lines
from elmolex.formats.sniffing import NOT_TEXT

MAX_RECORD_CHARACTERS = 10_000_000
MAX_NESTING = 100
_LINES_BEFORE_HEADER = 20
_DELIMITERS = ",;\t|"
# No text holds NUL, so a table of one column is never cut.
_NO_DELIMITER = "\0"
_NO_HEADER = " or, if this row is data, add a header row that names the columns"
_STRAY_QUOTE = "take a quote out, or save the table as JSON Lines"
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_BRACKET = re.compile(r"[\[\]{}]")


class Record(NamedTuple):
    line: int
    id: str
    """Empty if the record has none."""
    text: str


@dataclass(frozen=True)
class Columns:
    """The names of a table's columns. Without a name for the ids, `id` is used if it is there."""

    text: str = "text"
    id: str | None = None

    def find(
        self, names: Sequence[str], source: str, line: int, otherwise: str = ""
    ) -> tuple[int, int | None]:
        """The places of the text and the id among `names`."""
        text, ids = _places(self.text, names), _places(self.id or "id", names)
        for option, wanted, found in (("text", self.text, text), ("id", self.id, ids)):
            if len(found) > 1:
                raise error_at(source, line, f"two columns are named '{names[found[0]]}'")
            if wanted and not found:
                listed = ", ".join(repr(name.strip()[:40]) for name in names[:50] if name.strip())
                cause = f"no column '{wanted}' among {listed or 'none'}"
                hint = f"name one with --{option}-column{otherwise}"
                raise error_at(source, line, f"{cause}; {hint}")
        return text[0], ids[0] if ids else None


def _places(wanted: str, names: Sequence[str]) -> list[int]:
    """Case counts only where it tells two columns apart."""
    exact = [at for at, name in enumerate(names) if name.strip() == wanted.strip()]
    folded = wanted.strip().casefold()
    return exact or [at for at, name in enumerate(names) if name.strip().casefold() == folded]


class _Lines:
    """A table's lines, with their ends. It refuses a record as soon as that is too long."""

    def __init__(self, chunks: Iterable[str], source: str) -> None:
        self.source = source
        self.number = 1
        """The line on which the current record starts."""
        self.record: list[str] = []
        self._size = 0
        self._returned: deque[str] = deque()
        self._lines = split_lines(chunks, True, source, MAX_RECORD_CHARACTERS)

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._returned.popleft() if self._returned else next(self._lines)
        self.record.append(line)
        self._size += len(line)
        if self._size > MAX_RECORD_CHARACTERS:
            cause = f"a record of more than {MAX_RECORD_CHARACTERS:,} characters"
            raise self.error(f"{cause}; split it, or close its quotes")
        return line

    def next_record(self) -> None:
        self.number += len(self.record)
        self.record, self._size = [], 0

    def rewind(self) -> None:
        """The current record's lines will be read again."""
        self._returned.extendleft(reversed(self.record))
        self.record, self._size = [], 0

    def error(self, cause: str) -> ElmolexError:
        return error_at(self.source, self.number, cause)


def read_json_lines(chunks: Iterable[str], source: str, columns: Columns) -> Iterator[Record]:
    lines = _Lines(chunks, source)
    for line in lines:
        if line := line.lstrip("\ufeff").strip():
            fields = _json_object(line, lines)
            text_at, id_at = columns.find(list(fields), source, lines.number)
            values = list(fields.values())
            text, name = values[text_at], None if id_at is None else values[id_at]
            for what, value in (("text", text), ("id", name)):
                if not isinstance(value, str | None):
                    raise lines.error(f"the {what} must be a string or a number")
                if NOT_TEXT.search(value or ""):
                    raise lines.error(f"the {what} holds NUL or a lone surrogate")
            yield Record(lines.number, (name or "").strip(), text or "")
        lines.next_record()


def _json_object(line: str, lines: _Lines) -> dict[str, Any]:
    if line.count("[") + line.count("{") > MAX_NESTING:
        depth = 0
        for bracket in _BRACKET.finditer(_JSON_STRING.sub("", line)):
            depth += 1 if bracket[0] in "[{" else -1
            if depth > MAX_NESTING:
                raise lines.error(f"a record nested more than {MAX_NESTING} deep")
    expected = "JSON Lines has one whole object on each line"
    try:
        # Numbers stay as they are written, so that an id such as 1.10 does.
        fields = json.loads(line, parse_int=str, parse_float=str, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        raise lines.error(f"not JSON at column {error.colno}: {error.msg}; {expected}") from None
    if not isinstance(fields, dict):
        raise lines.error(f"not an object; {expected}")
    return fields


def read_delimited(chunks: Iterable[str], source: str, columns: Columns) -> Iterator[Record]:
    """CSV or TSV. The header is the first row with the text's column, and shows the delimiter."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    lines = _Lines(chunks, source)
    if not (header := _find_header(lines, columns)):
        return
    names = header.names
    text_at, id_at = columns.find(names, source, header.line, _NO_HEADER)
    padded = bool(re.search(f"[{header.delimiter}] ", header.text))
    again = names if len(names) > 1 else None
    # The first row with a bare quote, as no program that quotes cells writes, and of several lines.
    unquoted = spanning = ""
    while True:
        lines.next_record()
        if (cells := _next_row(lines, header.delimiter, padded)) is None:
            return
        # Files that were joined end to end repeat their header.
        if not "".join(cells).strip() or [cells[0].lstrip("\ufeff"), *cells[1:]] == again:
            continue
        if cause := _misfit(cells, header, text_at, id_at, lines.record):
            hint = f"a cell that holds {header.delimiter!r} or a line break must be in quotes"
            raise lines.error(f"{cause}; {hint}")
        if len(lines.record) > 1:
            last = lines.number + len(lines.record) - 1
            span = f"a quote opens here and closes on line {last}, so these are one row or several"
            if _could_be_rows(lines.record, header, text_at):
                raise lines.error(f"{span}; {_STRAY_QUOTE}")
            spanning = spanning or str(lines.error(span))
        elif any(cell.replace('"', '""') not in lines.record[0] for cell in cells if '"' in cell):
            unquoted = unquoted or f"line {lines.number} has a quote in a cell that is not quoted"
        if spanning and unquoted:
            raise ElmolexError(f"{spanning}, as {unquoted}; {_STRAY_QUOTE}")
        yield Record(lines.number, "" if id_at is None else cells[id_at].strip(), cells[text_at])


class _Header(NamedTuple):
    names: list[str]
    delimiter: str
    line: int
    text: str


def _misfit(
    cells: list[str], header: _Header, text_at: int, id_at: int | None, record: list[str]
) -> str | None:
    """Why a row may not have the header's columns. A spreadsheet pads rows with empty cells."""
    width = len(header.names)
    count = f"the header has {width} cells, and this row has {len(cells)}"
    if "".join(cells[width:]).strip() or len(cells) <= max(text_at, id_at or 0):
        return count
    text, following = [*cells, ""][text_at : text_at + 2]
    if header.delimiter == "\t" or not (text and following.strip()):
        return None
    # With no quote after it, the text may go on in the next cell.
    if f"{text}{header.delimiter}{following}" in "".join(record):
        if following[0] == " " != text[0]:
            return f"the text may end at {text[-20:]!r}, or go on with {following[:20]!r}"
        if len(cells) > width:
            return count
    return None


def _could_be_rows(record: list[str], header: _Header, text_at: int) -> bool:
    """In a table that was written with no quoting, two stray quotes look like those of one cell."""
    rows = [line.rstrip("\r\n").split(header.delimiter) for line in record if line.strip()]
    first, second, last, width = rows[0], rows[1], rows[-1], len(header.names)
    if min(len(first), len(last)) < max(2, width):
        return False

    def outline(row: list[str]) -> list[object]:
        others = row[:text_at] + row[len(row) - (width - 1 - text_at) :]
        kinds = ((bool(one), " " in one, any(map(str.isdigit, one))) for one in others)
        return [row[text_at][:1].isspace(), *kinds]

    # Prose has commas, so in CSV it takes more: the next row's number, or cells like the first's.
    numbered = first[0].isdecimal() and len(first[0]) < 20 and second[0] == str(int(first[0]) + 1)
    alike = all(len(row) >= width and outline(row) == outline(first) for row in rows)
    return numbered or alike or header.delimiter == "\t"


def _find_header(lines: _Lines, columns: Columns) -> _Header | None:
    """If no row has the text's column, the widest is returned, for the message to list."""
    widest = None
    for line in lines:
        # A name may hold a line break.
        while line.count('"') % 2 and len(lines.record) < 5 and (more := next(lines, "")):
            line += more
        readings = [_Header(_cut(line, one), one, lines.number, line) for one in _DELIMITERS]
        readings = [one for one in readings if len(one.names) > 1]
        readings.sort(key=lambda one: (one.delimiter != "\t", -len(one.names)))
        readings.append(_Header(_cut(line, _NO_DELIMITER), _NO_DELIMITER, lines.number, line))
        for reading in readings:
            if _places(columns.text, reading.names):
                # Below a row as wide as itself, it is data that holds the name by chance.
                alike = widest and widest.delimiter == reading.delimiter
                return widest if alike and _width(widest) >= _width(reading) > 1 else reading
        if _width(readings[0]) > (_width(widest) if widest else 0) and _width(widest) < 2:
            widest = readings[0]
        if widest and lines.number > widest.line + _LINES_BEFORE_HEADER:
            break
        lines.next_record()
    return widest


def _width(header: _Header | None) -> int:
    return sum(bool(name.strip()) for name in header.names) if header else 0


def _cut(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return [line]


def _next_row(lines: _Lines, delimiter: str, padded: bool) -> list[str] | None:
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=padded, strict=True)
    try:
        return next(rows, None)
    except csv.Error:
        if delimiter != "\t":
            cause = 'a quoted cell is not closed where it ends; write a quote inside one as ""'
            raise lines.error(cause) from None
    # Programs write TSV with no quoting, so there a cell can just start with a quotation.
    lines.rewind()
    return next(lines).rstrip("\r\n").split("\t")
