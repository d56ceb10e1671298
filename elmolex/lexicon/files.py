"""Reading a lexicon: a UDLexicons file, a UniMorph table, or a plain table with a header."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from elmolex.errors import ElmolexError, error_at, unknown_name
from elmolex.formats.files import RESOURCE_OPTION, read_lines
from elmolex.formats.sentence import UPOS_TAGS
from elmolex.lexicon.lexicon import Analysis, Lexicon
from elmolex.lexicon.stress_marks import fitted_to, unstressed
from elmolex.lexicon.tables import HEADER_HINT, Header, split_cells

log = logging.getLogger(__name__)
_UDLEXICONS, _UNIMORPH, _TABLE = "a UDLexicons file", "a UniMorph table", "a table with a header"
_ROWS_BEFORE_HEADER = 20
_LOW_COVERAGE = 0.05
_FEWEST_LEMMAS_TO_JUDGE = 10
_UPOS_OF_UNIMORPH = {
    "N": "NOUN", "PROPN": "PROPN", "ADJ": "ADJ", "PRO": "PRON", "CLF": "NOUN", "ART": "DET",
    "DET": "DET", "V": "VERB", "V.PTCP": "VERB", "V.MSDR": "VERB", "V.CVB": "VERB", "ADV": "ADV",
    "AUX": "AUX", "ADP": "ADP", "COMP": "SCONJ", "CONJ": "CCONJ", "NUM": "NUM", "PART": "PART",
    "INTJ": "INTJ",
}  # fmt: skip


class _Entry(NamedTuple):
    form: str
    lemma: str
    upos: str
    feats: str


def read_lexicon(path: Path, encoding: str = "utf-8", words: Counter[str] | None = None) -> Lexicon:
    """Says what it has read, and how much it covers of `words`, those of a training set."""
    file = _LexiconFile(path, encoding)
    lexicon = Lexicon.from_entries(file.analyses())
    if not lexicon.forms:
        raise ElmolexError(f"{path}: holds no lexicon entry")
    if all(analysis.upos == "X" for analyses in lexicon.analysis_sets for analysis in analyses):
        raise ElmolexError(
            f"{path}: no row has a word class; a UniMorph row is lemma, form and tags such as "
            f"N;PL. For any other table, {HEADER_HINT}"
        )
    if doubt := file.doubt():
        raise ElmolexError(f"{path}: its columns are ambiguous, as {doubt}; {HEADER_HINT}")
    report, level = f"{path.name}: {file.format}, with {len(lexicon.forms):,} forms", logging.INFO
    if words:
        given, lexicon = lexicon, fitted_to(lexicon, words)
        covered = sum(count for word, count in words.items() if lexicon.lookup(word))
        report += f"; it covers {covered / words.total():.1%} of the training words"
        if lexicon is not given:
            report += ", without the diacritics that they lack"
        if covered < _LOW_COVERAGE * words.total():
            report, level = f"{report}: check its language and spelling", logging.WARNING
    log.log(level, "%s", report)
    return replace(lexicon, multiwords=file.multiwords(lexicon))


class _LexiconFile:
    def __init__(self, path: Path, encoding: str) -> None:
        self._path, self._encoding = path, encoding
        self.format = ""
        """Known once the first row has been read."""
        self._lemmas: set[str] = set()
        self._forms: set[str] = set()
        self._has_unimorph_tags: Counter[bool] = Counter()
        self._tokens: list[tuple[str, list[str]]] = []
        self._words_to_come = 0

    def analyses(self) -> Iterator[tuple[str, Analysis]]:
        for form, lemma, upos, feats in self._entries():
            if (plain := unstressed(form)) != form:
                yield form, Analysis.of(form, lemma, upos, feats)
            yield plain, Analysis.of(plain, unstressed(lemma), upos, feats)

    def multiwords(self, lexicon: Lexicon) -> dict[str, str]:
        """Those that it splits in one way, and has not as a single word too."""
        found: dict[str, str] = {}
        for form, parts in self._tokens:
            form, words = unstressed(form).lower(), unstressed(" ".join(parts)).lower()
            is_sound = form.isalpha() and len(words.split()) == len(parts) > 1
            found[form] = words if is_sound and found.get(form, words) == words else ""
        return {f: words for f, words in sorted(found.items()) if words and f not in lexicon.forms}

    def doubt(self) -> str | None:
        """Why what was read as UniMorph's lemma, form and tags may be something else."""
        if self._has_unimorph_tags[False] > self._has_unimorph_tags[True]:
            return "the third does not hold UniMorph's tags, such as N;PL"
        if len(self._lemmas) > max(_FEWEST_LEMMAS_TO_JUDGE, 1.5 * len(self._forms)):
            return "the first looks like forms, where UniMorph has lemmas"
        return None

    def _entries(self) -> Iterator[_Entry]:
        lines = enumerate(read_lines(self._path, self._encoding, RESOURCE_OPTION), 1)
        rows = ((number, line) for number, line in lines if line.strip())
        parse: Callable[[str], _Entry | None] | None = None
        for number, line in _without_title(rows):
            try:
                if not parse and (header := _header(line)):
                    self.format, parse = _TABLE, partial(_table_entry, header)
                elif not line.lstrip().startswith("#"):
                    parse = parse or self._without_header(line)
                    if entry := parse(line):
                        yield entry
            except ValueError as error:
                raise error_at(self._path, number, str(error)) from None

    def _without_header(self, first_row: str) -> Callable[[str], _Entry | None]:
        """UDLexicons has seven columns or more."""
        self.format = _UDLEXICONS if any(split_cells(first_row)[4:]) else _UNIMORPH
        return self._udlexicons_entry if self.format == _UDLEXICONS else self._unimorph_entry

    def _udlexicons_entry(self, line: str) -> _Entry | None:
        """The row of a multiword token has a range, and those of its words follow."""
        cells = split_cells(line)
        first, is_range, last = cells[0].partition("-")
        if is_range and last.isdecimal() and first.isdecimal() and cells[1:]:
            self._tokens.append((cells[1], []))
            self._words_to_come = int(last) - int(first)
            return None
        entry = _udlexicons_word(cells)
        if self._words_to_come > 0:
            self._tokens[-1][1].append(entry.form)
            self._words_to_come -= 1
        return entry

    def _unimorph_entry(self, line: str) -> _Entry | None:
        """A fourth column, the segmentation that some tables have, is not used."""
        cells = split_cells(line)
        if len(cells) < 3 or any(cells[4:]) or not cells[2]:
            raise ValueError(
                "not a UniMorph row, whose tab-separated columns are lemma, form and tags. "
                f"For any other table, {HEADER_HINT}"
            )
        lemma, form, tags = cells[:3]
        # A paradigm may have an empty cell.
        if not form:
            return None
        self._lemmas.add(lemma)
        self._forms.add(form)
        self._has_unimorph_tags[_are_unimorph(tags)] += 1
        return _Entry(form, lemma, *_from_unimorph(tags))


def _without_title(rows: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Titles may stand above a header, as in a table of texts. An entry is never one."""
    first = list(islice(rows, _ROWS_BEFORE_HEADER))
    for at, (_, line) in enumerate(first):
        with suppress(ValueError):
            if _is_entry(line):
                break
            if not _header(line):
                continue
        # A header, if perhaps a faulty one.
        return chain(first[at:], rows)
    return chain(first, rows)


def _is_entry(line: str) -> bool:
    cells = split_cells(line)
    return len(cells) > 2 and (_are_unimorph(cells[2]) or cells[1].isdigit())


def _header(line: str) -> Header | None:
    """A row is none, though English has the words `form` and `lemma`. Nor is a comment."""
    return None if _is_entry(line) or line.lstrip().startswith("#") else Header.of(line)


def _are_unimorph(tags: str) -> bool:
    return ";" in tags or (tags in _UPOS_OF_UNIMORPH and tags not in UPOS_TAGS)


def _from_unimorph(tags: str) -> tuple[str, str]:
    """The network embeds features whatever their names, so they need no mapping to UD's."""
    items = tags.split(";")
    upos = next(filter(None, map(_UPOS_OF_UNIMORPH.get, items)), "X")
    feats = "|".join(sorted(tag for tag in items if "." in tag or tag not in _UPOS_OF_UNIMORPH))
    return upos, feats or "_"


def _table_entry(header: Header, line: str) -> _Entry | None:
    row = header.row(line)
    if not row["form"]:
        return None
    feats = row.get("feats") or "_"
    if "upos" not in row:
        upos, feats = (feats, "_") if feats in UPOS_TAGS else _from_unimorph(feats)
    elif (upos := row["upos"].upper().strip("_") or "X") not in UPOS_TAGS:
        if upos not in _UPOS_OF_UNIMORPH:
            raise ValueError(unknown_name("UPOS", row["upos"], UPOS_TAGS))
        upos = _UPOS_OF_UNIMORPH[upos]
    return _Entry(row["form"], row.get("lemma", ""), upos, feats.replace(";", "|"))


def _udlexicons_word(cells: list[str]) -> _Entry:
    while len(cells) > 8 and not cells[-1]:
        cells.pop()
    if len(cells) not in (7, 8) or not (cells[0].isdigit() and cells[1].isdigit()):
        raise ValueError(
            "not a UDLexicons row, whose tab-separated columns are "
            "FROM, TO, FORM, LEMMA, UPOS, XPOS, FEATS and MISC. "
            f"For any other table, {HEADER_HINT}"
        )
    # The parts of a multiword entry have no XPOS column. A spreadsheet pads such a row.
    short = len(cells) == 7 or (not cells[7] and "=" in cells[5])
    form, lemma, upos = cells[2:5]
    return _Entry(form, lemma, upos, cells[5 if short else 6] or "_")
