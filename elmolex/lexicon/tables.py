"""The columns of a lexicon that is a plain table, from its header."""

import csv
import re
from typing import NamedTuple

_NAMES = {
    "form": "form wordform word token surface surfaceform inflectedform inflected",
    "lemma": "lemma headword base baseform citationform",
    "upos": "upos upostag pos postag partofspeech wordclass",
    "feats": "feats features ufeats morph morphology tags tag",
}
_COLUMN_OF = {name: column for column, names in _NAMES.items() for name in names.split()}
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')
HEADER_HINT = "begin it with a row that names the columns: form, upos, and if any lemma and feats"


class Header(NamedTuple):
    delimiter: str
    places: dict[str, int]
    """Of form, lemma, upos and feats, as far as the table has them."""
    width: int

    @classmethod
    def of(cls, line: str) -> "Header | None":
        """`None` unless the line names two columns. Raises `ValueError` if they will not do."""
        for delimiter in "\t,;":
            cells = split_cells(line, delimiter)
            columns = [_COLUMN_OF.get(re.sub(r"[\W_]", "", cell.lower())) for cell in cells]
            if len(set(columns) - {None}) >= 2:
                return cls(delimiter, _places(cells, columns), len(cells))
        return None

    def row(self, line: str) -> dict[str, str]:
        cells = split_cells(line, self.delimiter)
        # Editors strip the tabs before empty cells at a row's end.
        needed = 1 + max(self.places["form"], self.places.get("upos", 1))
        if any(cells[self.width :]) or (any(cells) and len(cells) < needed):
            raise ValueError(f"{len(cells)} cells, where the header has {self.width} columns")
        cells += [""] * (self.width - len(cells))
        return {column: cells[place] for column, place in self.places.items()}


def _places(cells: list[str], columns: list[str | None]) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, column in enumerate(columns):
        if column in places:
            names = f"'{cells[places[column]]}' and '{cells[place]}'"
            raise ValueError(f"the columns {names} may both be the {column}; rename one")
        if column:
            places[column] = place
    if "form" not in places or not places.keys() & {"upos", "feats"}:
        raise ValueError(f"the header names no {'upos' if 'form' in places else 'form'} column")
    return places


def split_cells(line: str, delimiter: str = "\t") -> list[str]:
    if delimiter == "\t":
        return [_unquoted(cell.strip()) for cell in line.split("\t")]
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error as error:
        raise ValueError(str(error)) from None
    return [cell.strip() for cell in cells]


def _unquoted(cell: str) -> str:
    """Spreadsheets quote cells. A CSV reader would choke on the entry for the quotation mark."""
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
