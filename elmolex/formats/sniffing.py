"""Telling what is not prose, so that it is never parsed as such unasked."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

from elmolex.errors import error_at
from elmolex.formats.files import suffix_of

log = logging.getLogger(__name__)
NOT_TEXT = re.compile("[\0\ud800-\udfff]")
LOST_CHARACTER = re.compile("\ufffd")
LOSS = (
    "the first U+FFFD, which stands where a program that misread the text's encoding lost a "
    "character, and which UD's validator faults; if you can, export the text again from its source"
)
_LONGEST_HEAD = 1 << 16
# Comments and blank lines, then a comment that only a treebank has, or its first row. The rows
# that a spreadsheet has quoted, or an editor has aligned with spaces, count too.
_ANNOTATED = re.compile(
    r"""(?:\s*+"?\#[^\r\n]*+)*?\s*+"?(?:
        \#\s*(?:global\.columns|sent_id)\s*=
        | (?:1|1-\d+|0\.1)"?\ *(?:
            (?:\t[^\t\r\n]*+){7}
            | (?=[^\r\n]*\ _\s)(?:\ +\S++){5}\ +(?:\d+|_)(?:\ +\S++){3}\ *(?:[\r\n]|$)
        )
    )""",
    re.VERBOSE,
)
_DECIDING_LINE = re.compile(r"^(?:\ *+[^#\s][^\n]*+|\s*)\n", re.MULTILINE)
_COLUMNS = re.compile(
    r"""^(?:
        \d++(?:\t[^\t\n]*+){7}                              # a CoNLL row
        | (?:\S++(?:\t\S++)++\r?\n){3}                      # a word on each line, with its tags
        | (?:\S++(?:\ \S++){0,2}\ (?:O|[BI]-\S++)\r?\n){3}  # the same with BIO tags
    )""",
    re.MULTILINE | re.VERBOSE,
)
TABLE, JSON, COLUMNS = "a table", "JSON", "annotation in columns"
_SUFFIXES = {
    JSON: "json", "HTML": "html htm xhtml", "XML": "xml tei sgml", "RTF": "rtf", "LaTeX": "tex",
    "subtitles": "srt vtt ass ssa sbv ttml", "PDF": "pdf", "an e-book": "epub mobi",
    "a word processor's document": "doc docx odt", "slides": "ppt pptx odp",
    "a spreadsheet": "xls xlsx ods", "Parquet": "parquet", "an archive": "zip tar tgz",
    "a notebook": "ipynb", "e-mail": "eml mbox",
}  # fmt: skip
_NAME = r"(?! )[^,;|\t\r\n]{0,40}+"
_STARTS = {
    TABLE: rf"""(?=[^\n]*[,;|\t])(?:{_NAME}[,;|\t])*"?text"?(?:[,;|\t]{_NAME})*+\r?\n""",
    JSON: r"""(?:\[\s*+)?\{\s*+"[^"\n]*+"\s*+:|\[\s*+"[^"\n]*+",\s*+["]""",
    "HTML": r"(?:<!--(?s:.*?)-->\s*+)*+"
    r"<(?:!doctype html|html|head|meta|body|main|article|section|div|p|h[1-6]|[ou]l|table)[\s>]",
    "XML": r"<(?:\?xml|!doctype|tei|doc)[\s>]",
    "subtitles": r"WEBVTT\s|\d++\s++[\d:]++[,.]\d++ --> ",
    "RTF": r"\{\\rtf",
    "PDF": r"%PDF-",
    COLUMNS: r"(?:\S++(?:\t\S++)++\r?\n){3}|(?:.*+\n){1,20}?1(?:\t[^\t\n]*+){9}",
}


def read_head(chunks: Iterable[str]) -> tuple[str, Iterator[str]]:
    """The start of a text, and the whole of it again. An open pipe is not read ahead."""
    chunks, head = iter(chunks), ""
    for chunk in chunks:
        head += chunk
        if len(head) >= _LONGEST_HEAD or _DECIDING_LINE.search(head.lstrip()):
            break
    return head, chain([head], chunks)


def is_annotated(head: str) -> bool:
    """Whether a text starts as CoNLL-U or one of its relatives does."""
    return bool(_ANNOTATED.match(head, 0, _LONGEST_HEAD))


def format_by_name(path: Path) -> str | None:
    """A format that holds more than text, and is not read."""
    suffix = suffix_of(path)
    return next((name for name, listed in _SUFFIXES.items() if suffix in listed.split()), None)


def format_by_start(head: str) -> str | None:
    """What a text that was not named as anything is, if plainly it is not prose."""
    head = head[:_LONGEST_HEAD].lstrip()
    return next((name for name, start in _STARTS.items() if re.match(start, head, re.I)), None)


def watched(
    chunks: Iterable[str], pattern: re.Pattern[str], tell: Callable[[int], None], line: int = 1
) -> Iterator[str]:
    """Pass text on, and tell the line of the pattern's first match."""
    for chunk in (chunks := iter(chunks)):
        if found := pattern.search(chunk):
            tell(line + chunk.count("\n", 0, found.start()))
            yield from chain([chunk], chunks)
        else:
            line += chunk.count("\n")
            yield chunk


def warning_of_columns(chunks: Iterable[str], name: str) -> Iterator[str]:
    """Pass prose on, and warn once if some of it looks like annotation in columns."""
    cause = "this looks like annotation in columns, and is parsed as prose"
    message = f"%s, line %d: {cause}; say --input conllu or --input text"
    return watched(chunks, _COLUMNS, lambda line: log.warning(message, name, line))


def refusing_losses(chunks: Iterable[str], name: str, option: str) -> Iterator[str]:
    """Pass on text that has lost no character. `option` has it parsed all the same."""

    def refuse(line: int) -> None:
        raise error_at(name, line, f"{LOSS}, or say {option} to parse it as it is")

    return watched(chunks, LOST_CHARACTER, refuse)
