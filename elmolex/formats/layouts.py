"""The columns of CoNLL-U and of its relatives: CoNLL-U Plus, CoNLL-X and CoNLL 2009."""

import logging
import re
from collections.abc import Sequence

from elmolex.formats.sentence import Row, Sentence

log = logging.getLogger(__name__)
COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)")
_CONLL_2009 = (
    "ID", "FORM", "LEMMA", "PLEMMA", "POS", "PPOS", "FEAT", "PFEAT",
    "HEAD", "PHEAD", "DEPREL", "PDEPREL", "FILLPRED",
)  # fmt: skip
_HEAD = re.compile(r"_|-1|[0-9]+")


class Layout:
    """CoNLL-U's ten columns."""

    def is_row(self, line: str) -> bool:
        """Whether a line that starts with # is a row, and not a comment."""
        return False

    def add_row(self, cells: list[str], sentence: Sentence) -> Row:
        """Append one line's row to the sentence, or raise `ValueError` with the cause."""
        if len(cells) > len(COLUMNS):
            hint = "name them in a first line such as '# global.columns = ID FORM ...'"
            raise ValueError(f"{len(cells)} columns found, {len(COLUMNS)} needed; or {hint}")
        _check_cells(cells, COLUMNS)
        row = Row(*cells)
        self._read_last_columns(row)
        sentence.rows.append(row)
        return row

    def _read_last_columns(self, row: Row) -> None:
        if row.deps.isdecimal():
            cause = f"DEPS is the bare number {row.deps}, in a file that is CoNLL-U"
            raise ValueError(f"{cause}; write _, or a head and a relation such as {row.deps}:obj")


class CoNLLX(Layout):
    """Its last two columns are a projective head and relation, which are dropped."""

    @staticmethod
    def fits(cells: Sequence[str]) -> bool:
        return len(cells) == len(COLUMNS) and cells[8].isdecimal() and "=" not in cells[9]

    def _read_last_columns(self, row: Row) -> None:
        if not self.fits(row.columns) and (row.deps, row.misc) != ("_", "_"):
            cause = "this row has DEPS or MISC, but the first has a bare number in column 9"
            raise ValueError(f"{cause}, as in CoNLL-X; a file has one layout")
        row.deps = row.misc = "_"


class Declared(Layout):
    """CoNLL-U Plus, such as PARSEME's `.cupt`: a comment names the columns."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = tuple(name.upper() if name.upper() in COLUMNS else name for name in names)
        if "FORM" not in self.names:
            raise ValueError("global.columns must name FORM")
        if len(set(self.names)) < len(names):
            raise ValueError("global.columns names a column twice")

    def is_row(self, line: str) -> bool:
        return self.names[0] != "ID" and line.count("\t") == len(self.names) - 1 > 0

    def add_row(self, cells: list[str], sentence: Sentence) -> Row:
        _check_cells(cells, self.names)
        named = {"ID": str(len(sentence.rows) + 1), **dict(zip(self.names, cells, strict=True))}
        row = Row(*[named.pop(name, "_") for name in COLUMNS])
        for name, value in named.items():
            sentence.extra_columns.setdefault(name, {})[row.id] = value
        sentence.rows.append(row)
        return row


class CoNLL2009(Layout):
    """Each annotation has a gold and a predicted column. The second serves where the first is _."""

    def __init__(self) -> None:
        self._warned = False

    @staticmethod
    def fits(cells: Sequence[str]) -> bool:
        return (
            len(cells) >= len(_CONLL_2009)
            and all(map(_HEAD.fullmatch, cells[8:10]))
            and cells[12] in ("Y", "_")
        )

    def add_row(self, cells: list[str], sentence: Sentence) -> Row:
        given, roles = cells[: len(_CONLL_2009)], cells[len(_CONLL_2009) :]
        _check_cells(given, _CONLL_2009)
        if not self.fits(cells):
            raise ValueError("HEAD, PHEAD or FILLPRED is not as in CoNLL 2009")
        word_id, form, lemma, plemma, pos, ppos, feats, pfeats, *arcs, _ = given
        head, phead = ("_" if one == "-1" else one for one in arcs[:2])
        deprel, pdeprel = arcs[2:]
        if pos == "_":
            pos, feats = ppos, pfeats
        if head == "_":
            head, deprel = phead, pdeprel
        elif phead not in ("_", head) and not self._warned:
            self._warned = True
            line = sentence.line + len(sentence.rows)
            cause = "HEAD and PHEAD differ; the gold columns are read, and not the predicted ones"
            log.warning("%s, line %d: %s", sentence.source, line, cause)
        row = Row(word_id, form, plemma if lemma == "_" else lemma, pos, pos, feats, head, deprel)
        for key, values in (("Pred", roles[:1]), ("APreds", roles[1:])):
            if set(values) - {"_", ""}:
                row.set_misc(key, ",".join(values).replace("|", "+"))
        sentence.rows.append(row)
        return row


def layout_of(first_row: Sequence[str]) -> Layout:
    """That of a whole file which declares none."""
    return next((kind() for kind in (CoNLL2009, CoNLLX) if kind.fits(first_row)), Layout())


def _check_cells(cells: Sequence[str], names: Sequence[str]) -> None:
    if len(cells) != len(names):
        if len(cells) == 1:
            raise ValueError(f"not a CoNLL-U line: its {len(names)} columns must be tab-separated")
        raise ValueError(f"{len(cells)} columns found, {len(names)} needed")
    if "" in cells:
        raise ValueError(f"{names[cells.index('')]} is empty; write _ for no value")


def declaration(extra_columns: Sequence[str]) -> str:
    """The first line of a CoNLL-U Plus file."""
    return f"# global.columns = {' '.join([*COLUMNS, *extra_columns])}\n"


def to_conllu_plus(sentence: Sentence, extra_columns: Sequence[str]) -> str:
    comments = [text for text in sentence.comments if not DECLARATION.match(text)]
    rows = [[*row.columns, *sentence.extra_cells(row, extra_columns)] for row in sentence.rows]
    return "\n".join([*comments, *map("\t".join, rows), "\n"])
