"""Parsing the tokens that a `Doc` already has."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from spacy.tokens import Doc
from spacy.tokens import Token as SpacyToken

from elmolex.bridges.document import Document
from elmolex.bridges.pieces import Piece, whole_piece
from elmolex.bridges.spacy_doc import from_pieces
from elmolex.formats.sentence import Row, Sentence


def to_conllu(doc: Doc, found: Document, keep_tags: bool, keep_heads: bool) -> str:
    """`found` is the model's own segmentation, for the sentences and the multiword tokens."""
    own = [sentence for _, sentence in found._sentences()]
    starts = {sentence.spans[0][0] for sentence in own if sentence.spans}
    multiword = {
        span: [word.form for word in token.words]
        for sentence in own
        for token, span in zip(sentence.tokens(), sentence.spans or (), strict=True)
        if token.words[1:] and not (keep_tags or keep_heads)
    }
    sentences = []
    for tokens in _sentences(doc, starts):
        parts = [multiword.get((one.idx, one.idx + len(one)), []) for one in tokens]
        firsts = accumulate((len(words) or 1 for words in parts), initial=1)
        ids = dict(zip((token.i for token in tokens), firsts, strict=False))
        rows = []
        for token, words in zip(tokens, parts, strict=True):
            first, after = ids[token.i], token.i + 1
            name = f"{first}-{first + len(words) - 1}" if words else str(first)
            row = Row(name, _cell(token.text))
            if not (token.whitespace_ or after == len(doc) or doc[after].is_space):
                row.misc = "SpaceAfter=No"
            if keep_tags:
                cells = (token.lemma_, token.pos_, token.tag_, str(token.morph))
                row.lemma, row.upos, row.xpos, row.feats = map(_cell, cells)
            if keep_heads and token.has_dep() and token.head.i in ids:
                arc = str(ids[token.head.i]), _cell(token.dep_)
                row.head, row.deprel = ("0", "root") if token.head.i == token.i else arc
            rows += [row, *(Row(str(at), form) for at, form in enumerate(words, first))]
        sentences.append(Sentence(rows).to_conllu())
    return "".join(sentences)


def _cell(text: str) -> str:
    return " ".join(text.split()) or "_"


def _sentences(doc: Doc, starts: set[int]) -> Iterator[list[SpacyToken]]:
    """Where the `Doc` does not say whether a sentence starts, the model's `starts` do."""
    tokens: list[SpacyToken] = []
    for token in doc:
        if tokens and (token.idx in starts if token.is_sent_start is None else token.is_sent_start):
            yield tokens
            tokens = []
        if not token.is_space:
            tokens.append(token)
    yield from [tokens] if tokens else ()


def annotate(doc: Doc, parsed: Document) -> Doc:
    """Give `doc` itself the analysis of what `to_conllu` made of it."""
    words = (
        whole_piece(token, sentence, number)
        for number, (_, sentence) in enumerate(parsed._sentences())
        for token in sentence.tokens()
    )
    following = next(words, None)
    pieces: list[Piece] = []
    number = 0
    for token in doc:
        if following and (token.is_sent_start or not token.is_space):
            number = following.sentence
        if following and not token.is_space:
            piece, following = following, next(words, None)
        else:
            piece = Piece("", number)
        piece.text, piece.space = token.text, bool(token.whitespace_)
        pieces.append(piece)
    analysed: Any = from_pieces(pieces, doc.vocab)
    layers = {"POS": ["LEMMA", "POS", "TAG", "MORPH"], "DEP": ["HEAD", "DEP"]}
    names: list[int | str]
    names = [name for layer in layers if analysed.has_annotation(layer) for name in layers[layer]]
    names += [] if "DEP" in names else ["SENT_START"]
    doc.from_array(names, analysed.to_array(names))
    doc.user_data.update(analysed.user_data)
    doc.noun_chunks_iterator = analysed.noun_chunks_iterator  # type: ignore[attr-defined]
    return doc
