"""A corpus cut into shards, which are parsed apart and joined in order."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path

from elmolex.formats.sources import Source

_PART_CHARACTERS, _LONGEST_PARAGRAPH = 50_000, 1_000_000
_PARAGRAPH_END = re.compile(r"(?<=\S)[^\S\r\n]*+(?:\r\n?+|\n)[^\S\r\n]*+[\r\n]\s*+(?=\S)")
_LINE_END = re.compile(r"(?<=\S)[^\S\r\n]*+(?:\r\n?+|\n)(?=.)", re.DOTALL)
_SPACE = re.compile(r"(?<=\S)\s++(?=\S)")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_SENTENCE_ID = b"# sent_id = "


def in_parts(source: Source) -> Iterator[Source]:
    """A long document in parts that parse as they would within it.

    The exception is a paragraph of over a million characters, which is cut at a line end.
    """
    held = ""
    pending: list[str] = []
    size = 0
    step = _PART_CHARACTERS
    for chunk in (one[at : at + step] for one in source.chunks for at in range(0, len(one), step)):
        pending.append(chunk)
        size += len(chunk)
        # Text with nowhere to cut is searched again only once it has doubled.
        if size < len(held) > _LONGEST_PARAGRAPH:
            continue
        held, pending, size = "".join([held, *pending]), [], 0
        while end := _cut(held, source.kind == "text"):
            text, held = held[:end], held[end:]
            yield replace(source, chunks=[text])
            line = source.line + len(_LINE_BREAK.findall(text))
            source = replace(source, start=source.start + end, line=line, continued=True)
    yield replace(source, chunks=["".join([held, *pending])])


def _cut(text: str, is_prose: bool) -> int | None:
    patterns = [_PARAGRAPH_END if is_prose else _LINE_END]
    if is_prose and len(text) > _LONGEST_PARAGRAPH:
        patterns += _LINE_END, _SPACE
    found = (pattern.search(text, _PART_CHARACTERS) for pattern in patterns)
    return next((match.end() for match in found if match), None)


def append_to_shard(part: Source, shard: Path) -> None:
    with shard.open("a", encoding="ascii") as stream:
        stream.write(json.dumps(asdict(part)) + "\n")


def read_shard(shard: Path) -> Iterator[Source]:
    with shard.open(encoding="ascii") as stream:
        yield from (Source(**json.loads(line)) for line in stream)


def joined(parsed: Iterable[Path]) -> Iterator[bytes]:
    """The lines of the parsed shards, with the sentences numbered through."""
    numbers = count(1)
    for path in parsed:
        with path.open("rb") as stream:
            for line in stream:
                is_id = line.startswith(_SENTENCE_ID)
                yield b"%s%d\n" % (_SENTENCE_ID, next(numbers)) if is_id else line
