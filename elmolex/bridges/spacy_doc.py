"""Parsed sentences as a spaCy `Doc`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import spacy
from spacy.tokens import Doc
from spacy.vocab import Vocab

from elmolex.formats.sentence import UPOS_TAGS, Row, Sentence, Token

_GAP = re.compile(r"[\s\ufeff]*")


@dataclass
class _Piece:
    """One of spaCy's tokens."""

    text: str
    sentence: int
    word: Row | None = None
    """Whose analysis it has. Whitespace has none."""
    covers: Sequence[Row] = ()
    space: bool = False


def to_doc(sentences: Sequence[Sentence], text: str | None, vocab: Vocab | None) -> Doc:
    """The `Doc` has the whitespace of `text` if the tokens still fill it, and else their own."""
    pieces = list(_pieces(sentences, text if text and _fill(sentences, text) else None))
    words = [piece.word or Row("", "", upos="SPACE", xpos="_SP", deprel="dep") for piece in pieces]
    parsed = any(word.head != "_" for word in words)
    starts = [not at or p.sentence != pieces[at - 1].sentence for at, p in enumerate(pieces)]
    tags: dict[str, Any] = {
        "lemmas": [" ".join(word.lemma for word in p.covers) or p.text for p in pieces],
        "pos": [word.upos if word.upos in (*UPOS_TAGS, "SPACE") else "X" for word in words],
        "tags": [word.upos if word.xpos == "_" else word.xpos for word in words],
        "morphs": ["" if word.feats == "_" else word.feats for word in words],
    }
    return Doc(
        _multilingual_vocab() if vocab is None else vocab,
        words=[piece.text for piece in pieces],
        spaces=[piece.space for piece in pieces],
        **(tags if any(piece.word and piece.word.upos != "_" for piece in pieces) else {}),
        heads=_heads(pieces) if parsed else None,
        deps=["ROOT" if w.head == "0" else w.deprel for w in words] if parsed else None,
        sent_starts=None if parsed else list(starts),
    )


@cache
def _multilingual_vocab() -> Vocab:
    return spacy.blank("xx").vocab


def _fill(sentences: Sequence[Sentence], text: str) -> bool:
    end, spaced = 0, None
    for sentence in sentences:
        for token, (start, next_end) in zip(sentence.tokens(), sentence.spans or (), strict=True):
            has_gap = start > end
            if start < end or spaced not in (None, has_gap) or not _GAP.fullmatch(text, end, start):
                return False
            end, spaced = next_end, token.row.space_after
    return end <= len(text) and bool(_GAP.fullmatch(text, end))


def _pieces(sentences: Sequence[Sentence], text: str | None) -> Iterator[_Piece]:
    last, end = None, 0
    for number, sentence in enumerate(sentences):
        for token, span in zip(sentence.tokens(), sentence.spans or (), strict=True):
            if text is not None:
                yield from _gap(text[end : span[0]], last)
            *first, last = _token_pieces(token, sentence, number)
            last.space = text is None and token.row.space_after
            yield from (*first, last)
            end = span[1]
    if text is not None:
        yield from _gap(text[end:], last)
    elif last:
        last.space = False


def _gap(gap: str, before: _Piece | None) -> Iterator[_Piece]:
    """As in spaCy, a token owns one space after it, and other whitespace is a token."""
    if before and gap.startswith(" "):
        before.space, gap = True, gap[1:]
    if gap:
        yield _Piece(gap, before.sentence if before else 0)


def _token_pieces(token: Token, sentence: Sentence, number: int) -> list[_Piece]:
    """A token that its words do not spell stays whole, as the highest of them in the tree."""
    if "".join(word.form for word in token.words) == token.row.form:
        return [_Piece(word.form, number, word, [word]) for word in token.words]
    heads = {word.id: word.head for word in sentence.words}

    def depth(word: Row) -> int:
        steps, at = 0, word.id
        while at in heads and steps <= len(heads):
            steps, at = steps + 1, heads[at]
        return steps

    return [_Piece(token.row.form, number, min(token.words, key=depth), token.words)]


def _heads(pieces: Sequence[_Piece]) -> list[int]:
    """A root is its own head, and whitespace hangs on the token before it."""
    places = {(p.sentence, word.id): at for at, p in enumerate(pieces) for word in p.covers}
    return [
        places.get((piece.sentence, piece.word.head), at) if piece.word else at - 1 if at else 1
        for at, piece in enumerate(pieces)
    ]
