"""Morphological lexicons: the analyses that a form can have."""

import gzip
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from elmolex.corpus.files import RESOURCE_OPTION, read_lines
from elmolex.corpus.sentence import split_items
from elmolex.errors import ElmolexError, error_at


class Analysis(NamedTuple):
    upos: str
    feats: str


@dataclass(frozen=True)
class Lexicon:
    """Forms share their sets of analyses, which keeps a million-form lexicon small."""

    forms: dict[str, int] = field(default_factory=dict)
    analysis_sets: list[tuple[Analysis, ...]] = field(default_factory=list)

    @classmethod
    def from_entries(cls, entries: Iterable[tuple[str, Analysis]]) -> "Lexicon":
        found: dict[str, tuple[Analysis, ...]] = {}
        shared: dict[Analysis, Analysis] = {}
        for form, analysis in entries:
            if analysis not in (known := found.get(form, ())):
                found[form] = (*known, shared.setdefault(analysis, analysis))
        sets: dict[tuple[Analysis, ...], int] = {}
        forms = {form: sets.setdefault(tuple(sorted(a)), len(sets)) for form, a in found.items()}
        return cls(forms, list(sets))

    def lookup(self, form: str, upos: str | None = None) -> tuple[Analysis, ...]:
        """Back off through form + UPOS, lower case + UPOS, form, lower case."""
        spellings = [self.forms.get(form), self.forms.get(form.lower())]
        hits = [self.analysis_sets[index] for index in spellings if index is not None]
        for analyses in hits if upos else ():
            if matching := tuple(analysis for analysis in analyses if analysis.upos == upos):
                return matching
        return hits[0] if hits else ()

    def tags(self, form: str) -> list[str]:
        return sorted({analysis.upos for analysis in self.lookup(form)})

    def features(self, form: str, upos: str) -> list[str]:
        return sorted({item for hit in self.lookup(form, upos) for item in split_items(hit.feats)})

    def save(self, path: Path) -> None:
        stored = json.dumps({"forms": self.forms, "analysis_sets": self.analysis_sets})
        path.write_bytes(gzip.compress(stored.encode(), compresslevel=6, mtime=0))

    @classmethod
    def load(cls, path: Path) -> "Lexicon":
        stored = json.loads(gzip.decompress(path.read_bytes()))
        sets = [tuple(Analysis(*pair) for pair in pairs) for pairs in stored["analysis_sets"]]
        return cls(stored["forms"], sets)


def read_udlexicon(path: Path, encoding: str = "utf-8") -> Lexicon:
    lexicon = Lexicon.from_entries(_udlexicon_entries(path, encoding))
    if not lexicon.forms:
        raise ElmolexError(f"{path}: holds no lexicon entry")
    return lexicon


def _udlexicon_entries(path: Path, encoding: str) -> Iterator[tuple[str, Analysis]]:
    for number, line in enumerate(read_lines(path, encoding, RESOURCE_OPTION), 1):
        cells = [cell.strip() for cell in line.split("\t")]
        while len(cells) > 8 and not cells[-1]:
            cells.pop()
        first, is_range, last = cells[0].partition("-")
        if not any(cells) or line.lstrip().startswith("#") or (is_range and last.isdigit()):
            continue
        if len(cells) not in (7, 8) or not (first.isdigit() and cells[1].isdigit()):
            cause = (
                "not a UDLexicons row, whose tab-separated columns are "
                "FROM, TO, FORM, LEMMA, UPOS, XPOS, FEATS and MISC"
            )
            raise error_at(path, number, cause)
        # The parts of a multiword entry have no XPOS column. A spreadsheet pads such a row, and
        # puts quotes round features that hold a comma.
        short = len(cells) == 7 or (not cells[7] and "=" in cells[5])
        yield cells[2], Analysis(cells[4], cells[5 if short else 6].strip('"') or "_")
