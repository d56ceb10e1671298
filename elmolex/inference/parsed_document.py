"""What the Python API returns: a parsed text, and its other forms."""

from collections.abc import Hashable, Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from conllu.models import Metadata, SentenceList, Token, TokenList
from conllu.parser import parse_id_value

from elmolex.corpus.layouts import COLUMNS
from elmolex.corpus.sentence import Row, Sentence, split_items
from elmolex.corpus.word_table import WORD_COLUMNS, word_rows
from elmolex.errors import ElmolexError
from elmolex.inference.output import render

if TYPE_CHECKING:
    from pandas import DataFrame
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

_TREES_DRAWN = 20
# A model that only tags gives no heads, so theirs is the integer type that may be missing.
_NUMBERS = {**dict.fromkeys(("sentence", "id", "start", "end"), "int64"), "head": "Int64"}


class Document(SentenceList):
    """The sentences of one text, each a `conllu.TokenList`."""

    id: Hashable
    """What `parse_many` was given with the text, or else the text's number, from 1."""
    _parsed: list[Sentence]
    _text: str | None

    @classmethod
    def _of(cls, sentences: list[Sentence], id: Hashable, text: str | None) -> "Document":
        """`text` is what the sentences' spans refer to, if there is such a text."""
        document = cls(list(map(_token_list, sentences)))
        document.id, document._parsed, document._text = id, sentences, text
        if extra := document._extra_columns:
            declared = {"global.columns": " ".join([*COLUMNS, *extra])}
            document[0].metadata = Metadata({**declared, **document[0].metadata})
        return document

    @property
    def _extra_columns(self) -> list[str]:
        return list(self._parsed[0].extra_columns) if self._parsed else []

    def to_conllu(self) -> str:
        """What `elmolex parse` would write. Edits to the tokens are not included."""
        return "".join(render(self._parsed, "conllu"))

    def to_epe(self) -> str:
        """What `elmolex parse --format epe` would write."""
        return "".join(render(self._parsed, "epe"))

    def to_pandas(self) -> "DataFrame":
        """A row for each word, with the columns of `elmolex parse --format tsv`."""
        import pandas

        names = [*WORD_COLUMNS, *self._extra_columns]
        rows = [row for one in self._parsed for row in word_rows(one, self._extra_columns)]
        # Every document gets the same types, so that an empty one changes none in `concat`.
        columns: dict[str, Any] = {
            name: pandas.Series([row[at] for row in rows], dtype=_NUMBERS.get(name, str))
            for at, name in enumerate(names)
        }
        # The id keeps its type, so that it can be merged with the table that it came from.
        if all(sentence.document in (None, str(self.id)) for sentence in self._parsed):
            columns["document"] = pandas.Series([self.id]).repeat(len(rows)).array
        return pandas.DataFrame(columns)

    def to_spacy(self, vocab: "Vocab | None" = None) -> "Doc":
        """The same text and analysis as a spaCy `Doc`. It needs the extra `spacy`."""
        if not find_spec("spacy"):
            how = "in ELMoLex's source folder, run: pip install '.[spacy]'"
            raise ElmolexError(f"to_spacy needs the extra `spacy`; {how}")
        from elmolex.inference.spacy_doc import to_doc

        return to_doc(self._parsed, self._text, vocab)

    def _repr_html_(self) -> str:
        """What a notebook shows: the first trees, since a book's would stall the browser."""
        from elmolex.drawing.html import trees_html

        drawn = self._parsed[:_TREES_DRAWN]
        html = trees_html(drawn)
        if len(drawn) < len(self._parsed):
            html += f"<p>The first {len(drawn)} of {len(self._parsed):,} sentences.</p>"
        return html


def _token_list(sentence: Sentence) -> TokenList:
    """Built from the rows: conllu's own reader would cut forms at double spaces."""
    tokens = list(map(_token, sentence.rows))
    for name, cells in sentence.extra_columns.items():
        for token, row in zip(tokens, sentence.rows, strict=True):
            token[name.lower()] = cells[row.id]
    comments = (text[1:].partition("=") for text in sentence.comments)
    metadata = {key.strip(): value.strip() if equals else None for key, equals, value in comments}
    return TokenList(tokens, Metadata(metadata))


def _token(row: Row) -> Token:
    return Token(
        id=parse_id_value(row.id),
        form=row.form,
        lemma=row.lemma,
        upos=row.upos,
        xpos=None if row.xpos == "_" else row.xpos,
        feats=_pairs(split_items(row.feats)),
        head=int(row.head) if row.head.isdecimal() else None,
        deprel=row.deprel,
        deps=None,
        misc=_pairs(split_items(row.misc)),
    )


def _pairs(items: Iterable[str]) -> dict[str, str] | None:
    """An item with no value maps to "", which is how conllu reads and writes one."""
    parts = (item.partition("=") for item in items)
    return {key.strip(): value.strip(" ") for key, _, value in parts} or None
