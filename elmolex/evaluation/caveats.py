"""Where the official scores of a pair of files would mislead."""

from collections.abc import Iterator

from elmolex.evaluation.alignment import Alignment
from elmolex.evaluation.rounding import rounded
from elmolex.formats.cells import predicted_columns
from elmolex.formats.enhanced import arcs_of


def caveats(alignment: Alignment) -> Iterator[str]:
    yield from _subtypes(alignment)
    yield from _blank_columns(alignment)
    yield from _enhanced(alignment)


def _enhanced(alignment: Alignment) -> Iterator[str]:
    cells = [word.row.deps for word in alignment.gold]
    if any(word.row.deps != "_" for word in alignment.system) and set(cells) != {"_"}:
        if gaps := cells.count("_"):
            yield f"{gaps:,} of {len(cells):,} gold words lack DEPS, and count as errors in ELAS"
        if hidden := sum("." in head for cell in cells for head, _ in arcs_of(cell)):
            yield f"ELAS leaves out empty nodes, and the {hidden:,} gold arcs from them to words"


def _subtypes(alignment: Alignment) -> Iterator[str]:
    """In SUD, `comp:obj` and `comp:aux` are different relations."""
    pairs = [
        (word.row.deprel, found.row.deprel)
        for word in alignment.gold
        if (found := alignment.found(word)) and alignment.is_right(word, "LAS")
    ]
    if differing := [(gold, found) for gold, found in pairs if gold != found]:
        whole = 200 * (len(pairs) - len(differing)) / (len(alignment.gold) + len(alignment.system))
        wanted, given = differing[0]
        yield (
            f"the official scores ignore relation subtypes, so {given} counts as {wanted}; "
            f"with whole labels, LAS is {rounded(whole)}"
        )


def _blank_columns(alignment: Alignment) -> Iterator[str]:
    rows = [word.row for word in alignment.gold]
    # An underscore's lemma is an underscore.
    blank = sum(row.lemma == "_" != row.form for row in rows)
    if all(row.lemma == "_" for row in rows):
        yield (
            "the gold file has no lemmas, so any lemma counts as right: "
            "Lemmas and BLEX say nothing about them"
        )
    elif blank:
        yield f"{blank:,} of {len(rows):,} gold words have no lemma, and any counts as right"
    columns = {
        "UPOS": ("UPOS", [row.upos for row in rows]),
        "XPOS": ("XPOS", [row.xpos for row in rows]),
        "FEATS": ("UFeats", [row.feats for row in rows]),
    }
    for column, (metric, cells) in columns.items():
        if set(cells) == {"_"}:
            yield f"the gold file has no {column}, so {metric} only counts the words left blank"
        elif gaps := _gaps(alignment, column.lower()):
            yield f"{gaps:,} of {len(rows):,} gold words lack {column}, and count as errors there"


def _gaps(alignment: Alignment, column: str) -> int:
    """The gold cells that are not annotated, and that the system has filled."""
    gaps = (w for w in alignment.gold if w.row.upos == "_" or column in predicted_columns(w.row))
    gaps = (word for word in gaps if getattr(word.row, column) == "_")
    return sum(getattr(found.row, column) != "_" for found in map(alignment.found, gaps) if found)
