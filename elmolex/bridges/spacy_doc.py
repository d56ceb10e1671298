"""Parsed sentences as a spaCy `Doc`."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from spacy.tokens import Doc, Token
from spacy.vocab import Vocab

from elmolex.bridges.pieces import Piece, heads_of, token_pieces, whole_piece
from elmolex.bridges.spacy_vocab import add_chunker, noun_chunks
from elmolex.formats.sentence import UPOS_TAGS, Row, Sentence, split_items

_GAP = re.compile(r"[\s\ufeff]*")
_LAYOUT = re.compile(r"[\s\u00ad\u2010\u2011-]")
"""What a form may lack of its text, such as a hyphen at a line end."""
Token.set_extension("elmolex_misc", default={}, force=True)


def to_doc(sentences: Sequence[Sentence], text: str | None, vocab: Vocab) -> Doc:
    """The `Doc` has the whitespace of `text` if the tokens still fill it, and else their own."""
    pieces = _pieces(sentences, text if text and _fill(sentences, text) else None)
    return from_pieces(list(pieces), vocab)


def from_pieces(pieces: Sequence[Piece], vocab: Vocab) -> Doc:
    words = [piece.word or Row("", "", upos="SPACE", xpos="_SP", deprel="dep") for piece in pieces]
    parsed = any(word.head != "_" for word in words)
    starts = [not at or p.sentence != pieces[at - 1].sentence for at, p in enumerate(pieces)]
    tags: dict[str, Any] = {
        "lemmas": [" ".join(word.lemma for word in p.covers) or p.text for p in pieces],
        "pos": [word.upos if word.upos in (*UPOS_TAGS, "SPACE") else "X" for word in words],
        "tags": [word.upos if word.xpos == "_" else word.xpos for word in words],
        "morphs": ["" if word.feats == "_" else word.feats for word in words],
    }
    add_chunker(vocab, borrowed=True)
    doc = Doc(
        vocab,
        words=[piece.text for piece in pieces],
        spaces=[piece.space for piece in pieces],
        **(tags if any(piece.word and piece.word.upos != "_" for piece in pieces) else {}),
        heads=heads_of(pieces) if parsed else None,
        deps=["ROOT" if w.head == "0" else w.deprel for w in words] if parsed else None,
        sent_starts=None if parsed else list(starts),
    )
    doc.noun_chunks_iterator = noun_chunks  # type: ignore[attr-defined]
    for at, word in enumerate(words):
        # The `Doc` itself has the spacing.
        if items := [item for item in split_items(word.misc) if not item.startswith("Space")]:
            doc[at]._.elmolex_misc = dict(item.partition("=")[::2] for item in items)
    return doc


def _fill(sentences: Sequence[Sentence], text: str) -> bool:
    end, spaced = 0, None
    for sentence in sentences:
        for token, (start, next_end) in zip(sentence.tokens(), sentence.spans or (), strict=True):
            has_gap = start > end
            if start < end or spaced not in (None, has_gap) or not _GAP.fullmatch(text, end, start):
                return False
            end, spaced = next_end, token.row.space_after
    return end <= len(text) and bool(_GAP.fullmatch(text, end))


def _pieces(sentences: Sequence[Sentence], text: str | None) -> Iterator[Piece]:
    last, end = None, 0
    for number, sentence in enumerate(sentences):
        for token, span in zip(sentence.tokens(), sentence.spans or (), strict=True):
            if text is not None:
                yield from _gap(text[end : span[0]], last)
            *first, last = token_pieces(token, sentence, number)
            form = token.row.form
            written = form if text is None else text[span[0] : span[1]]
            if written != form and _LAYOUT.sub("", written) == _LAYOUT.sub("", form):
                first, last = [], whole_piece(token, sentence, number)
                last.text = written
            last.space = text is None and token.row.space_after
            yield from (*first, last)
            end = span[1]
    if text is not None:
        yield from _gap(text[end:], last)
    elif last:
        last.space = False


def _gap(gap: str, before: Piece | None) -> Iterator[Piece]:
    """As in spaCy, a token owns one space after it, and other whitespace is a token."""
    if before and gap.startswith(" "):
        before.space, gap = True, gap[1:]
    if gap:
        yield Piece(gap, before.sentence if before else 0)
