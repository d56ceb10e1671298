"""Reading and writing CoNLL-U without loss, and reading its relatives as CoNLL-U."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

from elmolex.errors import ElmolexError, error_at
from elmolex.formats.files import display_name, read_lines, suffix_of
from elmolex.formats.layouts import COLUMNS, DECLARATION, Declared, Layout, layout_of
from elmolex.formats.sentence import Sentence, check_length

_SUFFIXES = ("conll", "conllu", "conllup", "conllx", "conll06", "conll09", "conll2009", "cupt")
_ID = re.compile(r"(0|[1-9][0-9]{0,8})(?:([-.])([1-9][0-9]{0,8}))?")
# A quoted comment or id; a quote or a comma in quotes as the form; or quoted FEATS.
_QUOTED = re.compile(r'''"[#0-9]|[^\t]*\t *(""""|",") *\t|([^\t]*\t){5} *"[^\t]{2}''')
# Other comments may validly end in a space, and keep it.
_TRIMMED_COMMENT = re.compile(r"#\s*(sent_id|text|newdoc|newpar)(\s|=|$)")


def is_conllu(path: Path) -> bool:
    """Whether a file is named as CoNLL-U or one of its relatives is."""
    return suffix_of(path) in _SUFFIXES


def read_conllu(path: Path, encoding: str = "utf-8") -> Iterator[Sentence]:
    return parse_conllu(read_lines(path, encoding), display_name(path))


def write_conllu(path: Path, sentences: Iterable[Sentence]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(sentence.to_conllu() for sentence in sentences)


def _raise(fault: ElmolexError) -> None:
    raise fault from None


def parse_conllu(
    lines: Iterable[str], source: str, on_fault: Callable[[ElmolexError], None] = _raise
) -> Iterator[Sentence]:
    """Yield sentences whose lines and ids are well formed; their annotation is not checked.

    If `on_fault` returns, reading goes on with the next sentence.
    """
    sentence, words, token_end = Sentence([], source=source), 0, 0
    layout: Layout | None = None
    numbered = enumerate(chain(lines, [""]), 1)
    for number, line in numbered:
        # Files that were joined end to end carry their BOMs along.
        line = line.lstrip(" \ufeff").rstrip("\t")
        if not line.strip():
            if sentence.rows:
                if not words or token_end > words:
                    on_fault(error_at(source, number - 1, f"word {words + 1} is missing"))
                else:
                    yield sentence
                sentence, words, token_end = Sentence([], source=source), 0, 0
            continue
        try:
            if line[0] == "#" and not (layout and layout.is_row(line)):
                layout = _add_comment(line, sentence) or layout
                sentence.line = number + 1
                continue
            if not sentence.rows:
                sentence.line = number
            cells = _cells(line, sentence)
            layout = layout or layout_of(cells)
            words, token_end = _count_row(layout.add_row(cells, sentence).id, words, token_end)
        except ValueError as error:
            on_fault(error_at(source, number, str(error)))
            next(end for end, rest in numbered if not rest.strip())
            sentence, words, token_end = Sentence([], source=source), 0, 0
        check_length(words, source, sentence.line)
    if sentence.comments:
        on_fault(error_at(source, sentence.line - 1, "a comment with no sentence after it"))


def _add_comment(line: str, sentence: Sentence) -> Layout | None:
    """Return the layout that the comment declares, if it does."""
    if sentence.rows:
        raise ValueError("a comment inside a sentence; is a blank line missing before it?")
    declared = DECLARATION.match(line)
    # The rows are held in CoNLL-U's columns, so no other declaration would be true of them.
    if declared and tuple(names := declared[1].split()) != COLUMNS:
        return Declared(names)
    sentence.comments.append(line.rstrip() if _TRIMMED_COMMENT.match(line) else line)
    return Layout() if declared else None


def _cells(line: str, sentence: Sentence) -> list[str]:
    """A form such as `","` is no quoted cell if the sentence's text has it."""
    cells = [cell.strip() for cell in line.rstrip().split("\t")]
    if '"' in line and (quoted := _QUOTED.match(line)):
        cause = "a spreadsheet has put cells in quotes; save the file without quoting"
        if not (form := quoted[1]):
            raise ValueError(cause)
        if form not in (sentence.comment("text") or ""):
            raise ValueError(f"{cause}. If the word is {form}, give the sentence its '# text'")
    return cells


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
