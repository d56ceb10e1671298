"""A table, and how it is written as TSV, Markdown and LaTeX."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, pairwise
from typing import NamedTuple

from elmolex.evaluation.notes import SEEN, UNCHECKED
from elmolex.evaluation.results import Result, Spread, seen_share, unchecked_models
from elmolex.evaluation.rounding import rounded

PUBLISHED = "†"
_ROWS_ON_A_PAGE = 36
_MOST_WAITING_FLOATS = 10
_MOST_ROOMY_COLUMNS = 13
_CAPTION_LINE = 150
"""Characters."""
_ENDINGS = ("sd", "note")
_LATEX = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    PUBLISHED: r"\dag{}",
    "±": r"$\pm$",
    "−": "$-$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
}
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")


class Number(NamedTuple):
    value: float
    digits: int = 2
    signed: bool = False
    deviation: float | None = None
    bold: bool = False
    mark: str = ""
    """Whether it differs significantly from the baseline."""
    remark: str = ""
    """What must be known beside it, in a table that has no column for that."""

    def plain(self, value: float | None, signed: bool = False) -> str:
        return "" if value is None else rounded(value, self.digits, signed)

    def __str__(self) -> str:
        text = self.plain(self.value, self.signed).replace("-", "−")
        return text if self.deviation is None else f"{text} ± {self.plain(self.deviation)}"


class Probability(Number):
    """A p-value, which is never printed as zero."""

    def plain(self, value: float | None, signed: bool = False) -> str:
        return "" if value is None else f"{value:.3g}"

    def __str__(self) -> str:
        return "<0.001" if self.value < 0.001 else rounded(self.value, 3)


Cell = str | Number | None


def number(spread: Spread | None, digits: int = 2) -> Number | None:
    return Number(spread.mean, digits, deviation=spread.deviation) if spread else None


OVERLAP = (SEEN, UNCHECKED)


def overlap_cells(results: Sequence[Result]) -> list[Cell]:
    """The columns `OVERLAP`, for a row of scores or of their means."""
    share = seen_share(results)
    return [Number(share) if share else None, "yes" * bool(unchecked_models(results))]


def caption_of(*parts: str | Iterable[str]) -> str:
    """From sentences, and lists of them."""
    sentences = ([part] if isinstance(part, str) else part for part in parts)
    return " ".join(filter(None, chain.from_iterable(sentences)))


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    rows: Sequence[Sequence[Cell]]
    header: Sequence[str]
    footer_rows: int = 0
    """How many of the last rows stand below a rule."""
    compact: bool = False
    """Whether LaTeX sets it small, to fit an upright page or else to jut out on both sides."""

    def without_empty_columns(self) -> "Table":
        kept = [i for i in range(len(self.header)) if any(row[i] for row in self.rows)]
        rows = [[row[i] for i in kept] for row in self.rows]
        return replace(self, rows=rows, header=[self.header[i] for i in kept])

    @property
    def full_caption(self) -> str:
        labels = [*self.header, *(cell for row in self.rows for cell in row)]
        published = any(isinstance(label, str) and PUBLISHED in label for label in labels)
        return (
            self.caption
            + " ± is the standard deviation over seeds." * any(self._columns_with(_has_deviation))
            + f" {PUBLISHED} marks what rests on published figures, not on runs." * published
        )

    def _columns_with(self, test: Callable[[Cell], bool]) -> list[bool]:
        return [any(test(row[i]) for row in self.rows) for i in range(len(self.header))]

    @property
    def numeric(self) -> list[bool]:
        return self._columns_with(lambda cell: isinstance(cell, Number))

    def _texts(
        self, escape: Callable[[str], str], bold: str, mark: str, remark: str
    ) -> list[list[str]]:
        """`bold`, `mark` and `remark` are templates with one `%s`."""

        def text(cell: Cell) -> str:
            written = escape(" ".join(str(cell or "").split()))
            if isinstance(cell, Number) and cell.bold:
                written = bold % written
            if isinstance(cell, Number) and cell.mark:
                written += mark % escape(cell.mark)
            if isinstance(cell, Number) and cell.remark:
                written += remark % escape(cell.remark)
            return written

        return [list(map(text, line)) for line in (self.header, *self.rows)]

    def to_tsv(self) -> str:
        """Deviations and remarks have columns of their own, so that every figure is a number."""
        spread, remarked = map(self._columns_with, (_has_deviation, _has_remark))
        writer = csv.writer(output := io.StringIO(), delimiter="\t", lineterminator="\n")
        for line in (self.header, *self.rows):
            cells: list[str] = []
            for cell, *wanted in zip(line, spread, remarked, strict=True):
                if isinstance(cell, Number):
                    parts = [cell.plain(cell.value), cell.plain(cell.deviation), cell.remark]
                else:
                    text = _for_spreadsheet(cell or "")
                    parts = [text, *(f"{text} {end}" * (line is self.header) for end in _ENDINGS)]
                cells += compress(parts, (True, *wanted))
            writer.writerow(cells)
        return output.getvalue()

    def to_markdown(self) -> str:
        header, *rows = self._texts(_for_markdown, "**%s**", " %s", " (%s)")
        rule = ["---:" if numeric else "---" for numeric in self.numeric]
        lines = "".join(f"| {' | '.join(line)} |\n" for line in (header, rule, *rows))
        return f"{_for_markdown(self.full_caption)}\n\n{lines}"

    def to_latex(self, experiment: str = "") -> str:
        """For `\\input`. It needs no package, so a long table is cut into several floats."""
        # A mark takes no width, so that the digits of a column stay in line.
        labels, *cells = self._texts(
            _for_latex,
            r"\textbf{%s}",
            r"\makebox[0pt][l]{\scriptsize %s}",
            r"\quad{\scriptsize (%s)}",
        )
        header, *rows = (" & ".join(line) + r" \\" for line in (map(_stacked, labels), *cells))
        if 0 < self.footer_rows < len(rows):
            rows[-self.footer_rows] = "\\hline\n" + rows[-self.footer_rows]
        sides = "".join("r" if numeric else "l" for numeric in self.numeric)
        label = re.sub(r"[^\w.:-]", "-", ":".join(filter(None, ("tab", experiment, self.name))))
        caption = rf"\caption{{{_for_latex(self.full_caption)}}}\label{{{label}}}"
        first = max(1, _ROWS_ON_A_PAGE - len(self.full_caption) // _CAPTION_LINE)
        is_wide = self.compact or len(sides) > _MOST_ROOMY_COLUMNS
        size = r"\footnotesize\setlength{\tabcolsep}{3pt}" if is_wide else r"\small"
        floats = []
        for start, end in pairwise([0, *range(first, len(rows), _ROWS_ON_A_PAGE), len(rows)]):
            lines = [
                r"\begin{table}[htbp]",
                r"\centering" + size,
                r"\makebox[\linewidth]{" * self.compact + rf"\begin{{tabular}}{{{sides}}}",
                *(r"\hline", header, r"\hline", *rows[start:end], r"\hline"),
                r"\end{tabular}" + "}" * self.compact,
                r"\caption{Continued.}" if start else caption,
                r"\end{table}",
            ]
            floats.append("\n".join(lines) + "\n")
        # LaTeX can hold back only a few dozen floats.
        return ("\\clearpage\n" if len(floats) > _MOST_WAITING_FLOATS else "").join(floats)


def latex_document(tables: Sequence[Table], experiment: str = "") -> str:
    return (
        "\\documentclass{article}\n\\usepackage[T1]{fontenc}\n"
        "\\usepackage[a4paper,landscape,margin=1.5cm]{geometry}\n\\begin{document}\n"
        + "".join(f"{table.to_latex(experiment)}\\clearpage\n" for table in tables)
        + "\\end{document}\n"
    )


def _has_deviation(cell: Cell) -> bool:
    return isinstance(cell, Number) and cell.deviation is not None


def _has_remark(cell: Cell) -> bool:
    return isinstance(cell, Number) and bool(cell.remark)


def _for_spreadsheet(text: str) -> str:
    """It would run what starts like a formula."""
    text = " ".join(text.split()).replace(PUBLISHED, "(published)").replace("−", "-")
    return "'" * text.startswith(("=", "+", "-", "@")) + text


def _for_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", text)


def _stacked(label: str) -> str:
    """A difference or a remark takes a second line, or its column would be thrice as wide."""
    first, minus, second = label.partition(" $-$ ")
    if not minus:
        first, bracket, second = label.partition(" (")
        second = bracket.strip() + second
    return rf"\shortstack[r]{{\strut {first}{minus}\\{second}}}" if second else label


def _for_latex(text: str) -> str:
    return text.translate(str.maketrans(_LATEX)).replace("--", "-{}-")
