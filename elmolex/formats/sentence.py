"""A sentence as its own CoNLL-U lines, so that what is not predicted is written back untouched."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from elmolex.errors import ElmolexError, error_at

MAX_SENTENCE_WORDS = 5000
UPOS_TAGS = (
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM",
    "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
)  # fmt: skip
_NEW_PARAGRAPH = re.compile(r"#\s*new(par|doc)(\s|$)")


@dataclass(slots=True)
class Row:
    """One line: a word (id `3`), a multiword token (`3-4`) or an empty node (`3.1`)."""

    id: str
    form: str
    lemma: str = "_"
    upos: str = "_"
    xpos: str = "_"
    feats: str = "_"
    head: str = "_"
    deprel: str = "_"
    deps: str = "_"
    misc: str = "_"

    @property
    def columns(self) -> tuple[str, ...]:
        return (
            self.id, self.form, self.lemma, self.upos, self.xpos,
            self.feats, self.head, self.deprel, self.deps, self.misc,
        )  # fmt: skip

    @property
    def space_after(self) -> bool:
        return self.misc == "_" or "SpaceAfter=No" not in self.misc.split("|")

    def set_misc(self, key: str, value: str | None) -> None:
        """`None` takes the key out."""
        kept = [item for item in split_items(self.misc) if item.partition("=")[0] != key]
        self.misc = "|".join(kept if value is None else [*kept, f"{key}={value}"]) or "_"


@dataclass(slots=True)
class Token:
    """A stretch of the text: one word, or a multiword token's line with its words."""

    row: Row
    words: list[Row]


@dataclass(slots=True)
class Sentence:
    rows: list[Row]
    comments: list[str] = field(default_factory=list)
    source: str = "text"
    line: int = 1
    """The line of the first row in `source`."""
    spans: list[tuple[int, int]] | None = None
    """Each token's start and end in the document's text, once known."""
    extra_columns: dict[str, dict[str, str]] = field(default_factory=dict)
    """CoNLL-U Plus's further columns by name, each with its cells by row id."""
    document: str | None = None
    """In a parse, the name of its document."""
    number: int = 0
    """In a parse, its place in its file or record, from 1."""
    table_number: int = 0
    """The same, but running on where documents share a name, so that the two name one sentence."""

    @property
    def words(self) -> list[Row]:
        return [row for row in self.rows if row.id.isdigit()]

    def tokens(self) -> Iterator[Token]:
        """The ids may have gaps, as in a sentence that a user has edited."""
        tokens: list[Token] = []
        covered = 0
        for row in self.rows:
            if row.id.isdigit():
                if covered and int(row.id) <= covered:
                    tokens[-1].words.append(row)
                else:
                    tokens.append(Token(row, [row]))
            elif "-" in row.id:
                covered = int(row.id.partition("-")[2])
                tokens.append(Token(row, []))
        return (token for token in tokens if token.words)

    def extra_cells(self, row: Row, names: Iterable[str]) -> list[str]:
        return [self.extra_columns.get(name, {}).get(row.id, "_") for name in names]

    def comment(self, key: str) -> str | None:
        for comment in self.comments:
            name, equals, value = comment[1:].partition("=")
            if equals and name.strip() == key:
                return value.strip()
        return None

    @property
    def starts_paragraph(self) -> bool:
        return any(map(_NEW_PARAGRAPH.match, self.comments))

    def spelled_text(self) -> str:
        """The text that the tokens and their `SpaceAfter` marks spell."""
        plain = len(self.words) == len(self.rows)
        rows = self.rows if plain else [token.row for token in self.tokens()]
        return "".join([row.form + " " * row.space_after for row in rows]).rstrip(" ")

    def without_annotation(self) -> "Sentence":
        """A copy that holds the segmentation and nothing else."""
        rows = [
            Row(row.id, row.form, misc="_" if row.space_after else "SpaceAfter=No")
            for row in self.rows
            if "." not in row.id
        ]
        return Sentence(rows, list(self.comments), self.source, self.line)

    def line_of(self, row: Row) -> int:
        return self.line + next(i for i, other in enumerate(self.rows) if other is row)

    def error(self, cause: str, row: Row | None = None) -> ElmolexError:
        name = self.comment("sent_id")
        line = self.line_of(row) if row else self.line
        return error_at(self.source, line, f"sentence {name}: {cause}" if name else cause)

    def to_conllu(self) -> str:
        return "\n".join([*self.comments, *["\t".join(row.columns) for row in self.rows], "\n"])


def split_items(column: str) -> list[str]:
    """The items of a FEATS or MISC column."""
    return [] if column == "_" else column.split("|")


def canonical_feats(items: Iterable[str]) -> str:
    """FEATS as UD orders them; a repeated name has its values merged."""
    values: dict[str, set[str]] = {}
    for item in items:
        name, _, value = item.partition("=")
        if name and value:
            values.setdefault(name, set()).update(value.split(","))
    merged = (
        f"{name}={','.join(sorted(sorted(found), key=str.lower))}" for name, found in values.items()
    )
    return "|".join(sorted(merged, key=str.lower)) or "_"


def check_length(words: int, source: str, line: int) -> None:
    if words > MAX_SENTENCE_WORDS:
        cause = f"a sentence of more than {MAX_SENTENCE_WORDS:,} words; split it"
        raise error_at(source, line, cause)
