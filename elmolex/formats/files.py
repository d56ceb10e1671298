"""Reading text as a stream, and writing files that appear whole or not at all."""

import codecs
import hashlib
import io
import json
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from elmolex.errors import ElmolexError, error_at

STANDARD_INPUT = Path("-")
MAX_LINE_CHARACTERS = 10_000_000
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_CHUNK_BYTES = 1 << 16
_OPTION = "--encoding (in a config, `encoding`)"
RESOURCE_OPTION = (
    "--resource-encoding (in a config, `resource_encoding`; --encoding sets all files')"
)
_SCRATCH = ".elmolex-"
_OPEN_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/")


def display_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def suffix_of(path: Path) -> str:
    """In lower case, and apart from any compression."""
    name = Path(path.name.lower())
    return (name.with_suffix("") if name.suffix in COMPRESSED else name).suffix[1:]


def read_chunks(
    path: Path, encoding: str = "utf-8", option: str = _OPTION, errors: str = "strict"
) -> Iterator[str]:
    """Yield a file's text in bounded pieces, decompressed, without BOM, line ends untouched."""
    name, hint = display_name(path), f"name its encoding with {option}, or save it as UTF-8"
    try:
        b"\n".decode(encoding, "ignore")
    except (LookupError, UnicodeError):
        raise ElmolexError(f"unknown text encoding '{encoding}'") from None
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    line, bytes_read, at_start = 1, 0, True
    for data in read_bytes(path):
        bytes_read += len(data)
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeDecodeError as error:
            line += error.object.count(b"\n", 0, error.start)
            byte = bytes_read - len(error.object) + error.start
            cause = f"not {encoding.upper()}, at byte {byte}; {hint}"
            raise error_at(name, line, cause) from None
        except UnicodeError as error:
            raise error_at(name, line, f"{error}; {hint}") from None
        before, nul, _ = text.partition("\0")
        line += before.count("\n")
        if nul:
            byte = bytes_read - len(data) + len(before.encode(encoding, errors))
            raise error_at(name, line, f"NUL at byte {byte}; if this is text, {hint}")
        if text:
            yield text.removeprefix("\ufeff") if at_start else text
            at_start = False


def read_bytes(path: Path) -> Iterator[bytes]:
    """Yield the file's bytes as they arrive, then one empty piece."""
    try:
        with _open_binary(path) as stream:
            while data := stream.read1(_CHUNK_BYTES):
                yield data
    # Each decompressor has an exception of its own.
    except Exception as error:
        cause = getattr(error, "strerror", None) or error
        raise ElmolexError(f"{display_name(path)}: cannot be read: {cause}") from None
    yield b""


def _open_binary(path: Path) -> AbstractContextManager[Any]:
    return nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else xopen(path, "rb", threads=0)


def split_lines(
    chunks: Iterable[str],
    keep_ends: bool = False,
    source: str = "text",
    limit: int = MAX_LINE_CHARACTERS,
    number: int = 1,
) -> Iterator[str]:
    """Split at LF, CRLF and CR only: U+2028 and its kind can stand inside a form."""
    pending: list[str] = []
    size = 0
    newlines = io.IncrementalNewlineDecoder(None, translate=not keep_ends)
    for chunk in chain(filter(None, chunks), [""]):
        for piece in io.StringIO(newlines.decode(chunk, final=not chunk), newline=""):
            pending.append(piece)
            size += len(piece)
            if size > limit and size - len(piece) + len(piece.rstrip("\r\n")) > limit:
                raise error_at(source, number, f"a line of more than {limit:,} characters")
            if piece[-1] in "\r\n":
                yield "".join(pending) if keep_ends else "".join(pending)[:-1]
                pending, size, number = [], 0, number + 1
    if pending:
        yield "".join(pending)


def read_lines(path: Path, encoding: str = "utf-8", option: str = _OPTION) -> Iterator[str]:
    return split_lines(read_chunks(path, encoding, option), source=display_name(path))


def read_json(path: Path) -> Any:
    try:
        return json.loads("".join(read_chunks(path)))
    except json.JSONDecodeError as error:
        raise error_at(path, error.lineno, f"not JSON: {error.msg}") from None
    except ValueError as error:
        raise ElmolexError(f"{path}: not JSON: {error}") from None


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def refuse_overwriting(output: Path | None, inputs: Iterable[Path]) -> None:
    """Before a command starts its work. With no `output`, it writes to standard output."""
    if output and output.is_dir():
        raise ElmolexError(f"{output}: is a folder; -o takes a file")
    if written := file_identity(output or sys.stdout):
        for path in inputs:
            if file_identity(sys.stdin if path == STANDARD_INPUT else path) == written:
                cause = f"the output would overwrite the input ({display_name(path)})"
                raise ElmolexError(f"{output or 'standard output'}: {cause}")


def file_identity(file: Path | IO[str]) -> tuple[int, int] | None:
    """The same for every name and stream of one regular file; `None` for anything else."""
    with suppress(OSError):
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Give a temporary path for a file or folder, which replaces `path` if the block succeeds."""
    special = path.exists() and not (path.is_file() or path.is_dir())
    if special or str(path).startswith(_OPEN_STREAMS):
        # A pipe, or a device such as /dev/null, is written to and must never be replaced.
        yield path
        return
    given, path = path, path.resolve()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=path.parent) as scratch:
            new = Path(scratch, f"new{path.suffix}")
            yield new
            if path.is_file():
                shutil.copymode(path, new)
            # Not in the scratch folder, which goes whatever happens.
            old = path.with_name(path.name[:50] + Path(scratch).name)
            try:
                if path.is_dir() and new.is_dir():
                    path.rename(old)
                new.replace(path)
            finally:
                if old.exists():
                    old.rename(Path(scratch, "old") if path.exists() else path)
    except OSError as error:
        # A failed write names no file, or the temporary one, which means nothing to the user.
        named = str(error.filename2 or error.filename or _SCRATCH)
        if error.strerror and _SCRATCH in named:
            error.filename = str(given)
        raise
