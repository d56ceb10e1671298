"""Reading UDLexicons files and UniMorph tables."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from elmolex.corpus.files import RESOURCE_OPTION, read_lines
from elmolex.corpus.lexicon import Analysis, Lexicon
from elmolex.errors import ElmolexError, error_at

_Entry = tuple[str, Analysis]
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')
_UPOS_OF_UNIMORPH = {
    "N": "NOUN", "PROPN": "PROPN", "ADJ": "ADJ", "PRO": "PRON", "CLF": "NOUN", "ART": "DET",
    "DET": "DET", "V": "VERB", "V.PTCP": "VERB", "V.MSDR": "VERB", "V.CVB": "VERB", "ADV": "ADV",
    "AUX": "AUX", "ADP": "ADP", "COMP": "SCONJ", "CONJ": "CCONJ", "NUM": "NUM", "PART": "PART",
    "INTJ": "INTJ",
}  # fmt: skip


def read_lexicon(path: Path, encoding: str = "utf-8") -> Lexicon:
    lexicon = Lexicon.from_entries(_entries(path, encoding))
    if not lexicon.forms:
        raise ElmolexError(f"{path}: holds no lexicon entry")
    if all(analysis.upos == "X" for analyses in lexicon.analysis_sets for analysis in analyses):
        raise ElmolexError(
            f"{path}: no row has a word class; a UniMorph row is lemma, form and tags such as N;PL"
        )
    return lexicon


def _unquoted(cell: str) -> str:
    """Spreadsheets quote cells. A CSV reader would choke on the entry for the quotation mark."""
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _entries(path: Path, encoding: str) -> Iterator[_Entry]:
    """The first row tells the format: UDLexicons has seven columns or more."""
    rows = (
        (number, [_unquoted(cell.strip()) for cell in line.split("\t")])
        for number, line in enumerate(read_lines(path, encoding, RESOURCE_OPTION), 1)
        if line.strip() and not line.lstrip().startswith("#")
    )
    for first in rows:
        parse = _udlexicons_entry if any(first[1][4:]) else _unimorph_entry
        for number, cells in chain([first], rows):
            try:
                if entry := parse(cells):
                    yield entry
            except ValueError as error:
                raise error_at(path, number, str(error)) from None


def _udlexicons_entry(cells: list[str]) -> _Entry | None:
    while len(cells) > 8 and not cells[-1]:
        cells.pop()
    first, is_range, last = cells[0].partition("-")
    if is_range and last.isdigit():
        return None
    if len(cells) not in (7, 8) or not (first.isdigit() and cells[1].isdigit()):
        raise ValueError(
            "not a UDLexicons row, whose tab-separated columns are "
            "FROM, TO, FORM, LEMMA, UPOS, XPOS, FEATS and MISC"
        )
    # The parts of a multiword entry have no XPOS column. A spreadsheet pads such a row.
    short = len(cells) == 7 or (not cells[7] and "=" in cells[5])
    form, lemma, upos = cells[2:5]
    return form, Analysis.of(form, lemma, upos, cells[5 if short else 6] or "_")


def _unimorph_entry(cells: list[str]) -> _Entry | None:
    """A fourth column, the segmentation that some tables have, is not used."""
    if len(cells) < 3 or any(cells[4:]) or not cells[2]:
        raise ValueError(
            "not a UniMorph row, whose tab-separated columns are lemma, form and tags; "
            "a UDLexicons file has FROM, TO, FORM, LEMMA, UPOS, XPOS, FEATS and MISC in every row"
        )
    lemma, form, tags = cells[0], cells[1], cells[2].split(";")
    upos = next(filter(None, map(_UPOS_OF_UNIMORPH.get, tags)), "X")
    # The network embeds features whatever their names, so they need no mapping to UD's.
    feats = "|".join(sorted(tag for tag in tags if "." in tag or tag not in _UPOS_OF_UNIMORPH))
    # A paradigm may have an empty cell.
    return (form, Analysis.of(form, lemma, upos, feats or "_")) if form else None
