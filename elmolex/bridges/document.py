"""What the Python API returns: a parsed text, and its other forms."""

from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING, SupportsIndex, overload

from conllu.models import SentenceList, Token, TokenList

from elmolex.bridges.noun_phrases import Word, find_phrases
from elmolex.bridges.pieces import heads_of, token_pieces
from elmolex.bridges.token_lists import Origin, from_token_list, origin_of, to_token_list
from elmolex.errors import ElmolexError, require_library, require_module
from elmolex.formats.epe import to_epe
from elmolex.formats.output import render
from elmolex.formats.sentence import Sentence

if TYPE_CHECKING:
    from pandas import DataFrame
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

_TREES_DRAWN = 20


class NounPhrase(str):
    """A phrase's text, with a single space for any whitespace."""

    root: Token
    """The noun, whose `deprel` and `head` give the phrase's role."""
    words: list[Token]
    sentence: TokenList
    start: int
    end: int
    """Its characters in the parsed text, as in `to_pandas`."""

    @property
    def text(self) -> str:
        return str(self)


class Document(SentenceList):
    """The sentences of one text, each a `conllu.TokenList`. Every other form is made from them."""

    id: Hashable = 1
    """What `parse_many` was given with the text, or else the text's number, from 1."""
    error: str | None = None
    """Why `skip_unreadable` left this document empty."""
    _origin = Origin(1, None)

    @classmethod
    def _of(cls, sentences: list[Sentence], origin: Origin, error: str | None) -> "Document":
        document = cls([to_token_list(sentence, origin) for sentence in sentences])
        document.id, document.error, document._origin = origin.id, error, origin
        return document

    def _with(self, sentences: Iterable[TokenList]) -> "Document":
        document = Document(list(sentences))
        vars(document).update(vars(self))
        return document

    @overload
    def __getitem__(self, key: SupportsIndex) -> TokenList: ...
    @overload
    def __getitem__(self, key: slice) -> "Document": ...
    def __getitem__(self, key: SupportsIndex | slice) -> "TokenList | Document":
        return self._with(list(self)[key]) if isinstance(key, slice) else super().__getitem__(key)

    def copy(self) -> "Document":
        return self._with(self)

    def __add__(self, other: Iterable[TokenList]) -> "Document":  # type: ignore[override]
        return self._with([*self, *other])

    def _sentences(self) -> list[tuple[Origin, Sentence]]:
        """Those that have a word, all with the same further columns."""
        made = ((origin_of(one) or self._origin, from_token_list(one)) for one in self)
        pairs = [(origin, sentence) for origin, sentence in made if sentence.words]
        extra = dict.fromkeys(name for _, sentence in pairs for name in sentence.extra_columns)
        for _, sentence in pairs:
            sentence.extra_columns = {name: sentence.extra_columns.get(name, {}) for name in extra}
        return pairs

    def noun_phrases(self) -> list[NounPhrase]:
        """The base noun phrases in order, which are also the `noun_chunks` of `to_spacy()`."""
        return [phrase for tokens in self for phrase in _noun_phrases(tokens)]

    def to_conllu(self) -> str:
        """What `elmolex parse` would write."""
        return "".join(render((sentence for _, sentence in self._sentences()), "conllu"))

    def to_epe(self) -> str:
        """What `elmolex parse --format epe` would write."""
        return "".join(to_epe(one, at) for at, (_, one) in enumerate(self._sentences(), 1))

    def to_pandas(self) -> "DataFrame":
        """A row for each word, with the columns of `elmolex parse --format tsv`."""
        require_library("pandas", "to_pandas")
        from elmolex.bridges.data_frame import to_frame

        def name(origin: Origin, sentence: Sentence) -> Hashable:
            if sentence.document not in (None, str(origin.id)):
                return sentence.document
            return self.id if origin is self._origin else origin.id

        return to_frame(((name(origin, one), one) for origin, one in self._sentences()), self.id)

    def to_spacy(self, vocab: "Vocab | None" = None) -> "Doc":
        """The same text and analysis as a spaCy `Doc`. It needs the extra `spacy`."""
        require_module("spacy", "spacy", "to_spacy")
        from elmolex.bridges.spacy_doc import to_doc
        from elmolex.bridges.spacy_vocab import vocab_of

        pairs = self._sentences()
        if vocab is None:
            vocab = vocab_of((pairs[0][0] if pairs else self._origin).language)
        return to_doc([sentence for _, sentence in pairs], self._origin.text, vocab)

    def _repr_html_(self) -> str:
        """What a notebook shows: the first trees, since a book's would stall the browser."""
        from elmolex.drawing.html import trees_html

        html = trees_html([_renumbered(one) for _, one in self[:_TREES_DRAWN]._sentences()])
        if len(self) > _TREES_DRAWN:
            html += f"<p>The first {_TREES_DRAWN} of {len(self):,} sentences.</p>"
        return html


def _noun_phrases(tokens: TokenList) -> Iterator[NounPhrase]:
    sentence = from_token_list(tokens)
    if {word.head for word in sentence.words} == {"_"}:
        raise ElmolexError("noun phrases need a tree, and this document has not been parsed")
    own = {id(row): token for row, token in zip(sentence.rows, tokens, strict=True)}
    pieces, spans = [], []
    for token, span in zip(sentence.tokens(), sentence.spans or (), strict=True):
        pieces += (parts := token_pieces(token, sentence, 0))
        spans += [span] * len(parts)
        pieces[-1].space = token.row.space_after
    words = [
        Word(piece.text, piece.word.upos, piece.word.deprel, head)
        for piece, head in zip(pieces, heads_of(pieces), strict=True)
        if piece.word
    ]
    for start, root, end in find_phrases(words):
        phrase = NounPhrase("".join(p.text + " " * p.space for p in pieces[start:end]).rstrip())
        phrase.root, phrase.sentence = own[id(pieces[root].word)], tokens
        phrase.words = [own[id(word)] for piece in pieces[start:end] for word in piece.covers]
        phrase.start, phrase.end = spans[start][0], spans[end - 1][1]
        yield phrase


def _renumbered(sentence: Sentence) -> Sentence:
    """A drawing places words by their ids, in which deleting a word leaves a gap."""
    ids = {"0": "0"} | {word.id: str(at) for at, word in enumerate(sentence.words, 1)}
    if any(old != new for old, new in ids.items()):
        sentence.rows = sentence.words
        for at, word in enumerate(sentence.rows, 1):
            word.id, word.head = str(at), ids.get(word.head, "_")
    return sentence
