"""Telling annotated input from prose by its content, whatever its name."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain

log = logging.getLogger(__name__)
NOT_TEXT = re.compile("[\0\ud800-\udfff]")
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
_TABLE = re.compile(
    r"""\{\s*"[^"\n]*"\s*:|(?=[^\n]*[,;\t])([\w"]*[,;\t])*"?text"?([,;\t][\w"]*)*\r?\n""",
    re.IGNORECASE,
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


def is_table(head: str) -> bool:
    """Whether a text starts as JSON Lines does, or with a header that has a column `text`."""
    return bool(_TABLE.match(head, 0, _LONGEST_HEAD))


def warn_of_annotation(head: str, name: str, option: str) -> None:
    """For input that was said to be text."""
    if is_annotated(head):
        log.warning("%s: this looks like CoNLL-U, and is parsed as text; say %s", name, option)


def warning_of_columns(chunks: Iterable[str], name: str) -> Iterator[str]:
    """Pass prose on, and warn once if some of it looks like annotation in columns."""
    chunks, line = iter(chunks), 1
    for chunk in chunks:
        if found := _COLUMNS.search(chunk):
            line += chunk.count("\n", 0, found.start())
            cause = "this looks like annotation in columns, and is parsed as prose"
            log.warning("%s, line %d: %s; say --input conllu or --input text", name, line, cause)
            yield chunk
            break
        line += chunk.count("\n")
        yield chunk
    yield from chunks
