"""Reading and writing CoNLL-U without loss."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from elmolex.corpus.files import display_name, read_lines
from elmolex.corpus.sentence import Row, Sentence, check_length
from elmolex.errors import error_at

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_ID = re.compile(r"(0|[1-9][0-9]{0,8})(?:([-.])([1-9][0-9]{0,8}))?")
_QUOTED_FORMS = ('""""', '","')
# Other comments may validly end in a space, and keep it.
_TRIMMED_COMMENT = re.compile(r"#\s*(sent_id|text|newdoc|newpar)(\s|=|$)")


def is_conllu(path: Path) -> bool:
    return bool(re.search(r"\.conllu(\.(gz|bz2|xz))?$", path.name, re.IGNORECASE))


def read_conllu(path: Path, encoding: str = "utf-8") -> Iterator[Sentence]:
    return parse_conllu(read_lines(path, encoding), display_name(path))


def write_conllu(path: Path, sentences: Iterable[Sentence]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(sentence.to_conllu() for sentence in sentences)


def parse_conllu(lines: Iterable[str], source: str) -> Iterator[Sentence]:
    """Yield sentences whose lines and ids are well formed; their annotation is not checked."""
    sentence, words, token_end = Sentence([], source=source), 0, 0
    for number, line in enumerate(chain(lines, [""]), 1):
        # Files that were joined end to end carry their BOMs along.
        line = line.lstrip(" \ufeff").rstrip("\t")
        if not line.strip():
            if sentence.rows:
                if not words or token_end > words:
                    raise error_at(source, number - 1, f"word {words + 1} is missing")
                yield sentence
                sentence, words, token_end = Sentence([], source=source), 0, 0
        elif line[0] == "#":
            if sentence.rows:
                cause = "a comment inside a sentence; is a blank line missing before it?"
                raise error_at(source, number, cause)
            sentence.comments.append(line.rstrip() if _TRIMMED_COMMENT.match(line) else line)
            sentence.line = number + 1
        else:
            try:
                row = _parse_row(line)
                words, token_end = _count_row(row.id, words, token_end)
            except ValueError as error:
                raise error_at(source, number, str(error)) from None
            if not sentence.rows:
                sentence.line = number
            sentence.rows.append(row)
            check_length(words, source, sentence.line)
    if sentence.comments:
        raise error_at(source, sentence.line - 1, "a comment with no sentence after it")


def _parse_row(line: str) -> Row:
    cells = [cell.strip() for cell in line.rstrip().split("\t")]
    if line[0] == '"' or (len(cells) > 5 and (cells[1] in _QUOTED_FORMS or cells[5][:1] == '"')):
        raise ValueError("a spreadsheet has put cells in quotes; save the file without quoting")
    if len(cells) == 1:
        raise ValueError("not a CoNLL-U line: its 10 columns must be tab-separated")
    if len(cells) != len(COLUMNS):
        raise ValueError(f"{len(cells)} columns found, {len(COLUMNS)} needed")
    if "" in cells:
        raise ValueError(f"{COLUMNS[cells.index('')]} is empty; write _ for no value")
    return Row(*cells)


def _count_row(row_id: str, words: int, token_end: int) -> tuple[int, int]:
    """Advance the word count and the end of the last multiword token past one row."""
    match = _ID.fullmatch(row_id)
    if not match:
        raise ValueError(f"ID '{row_id}' is not a number, a range (2-3) or an empty node (2.1)")
    first, kind = int(match[1]), match[2]
    if first != (words if kind == "." else words + 1):
        hint = "; is a blank line missing before it?" if first == 1 else ""
        raise ValueError(f"ID {row_id} stands where word {words + 1} should{hint}")
    if kind == "-":
        if int(match[3]) < first or token_end >= first:
            raise ValueError(f"the range {row_id} is reversed or overlaps the one before")
        return words, int(match[3])
    return words + (kind is None), token_end
