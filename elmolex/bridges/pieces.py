"""A sentence cut into stretches of its text, each with one analysis, as spaCy's tokens are."""

from collections.abc import Sequence
from dataclasses import dataclass

from elmolex.formats.sentence import Row, Sentence, Token


@dataclass
class Piece:
    text: str
    sentence: int
    word: Row | None = None
    """Whose analysis it has. Whitespace has none."""
    covers: Sequence[Row] = ()
    space: bool = False


def token_pieces(token: Token, sentence: Sentence, number: int) -> list[Piece]:
    """A token that its words do not spell stays whole."""
    if "".join(word.form for word in token.words) == token.row.form:
        return [Piece(word.form, number, word, [word]) for word in token.words]
    return [whole_piece(token, sentence, number)]


def whole_piece(token: Token, sentence: Sentence, number: int) -> Piece:
    """It has the analysis of the token's highest word in the tree."""
    heads = {word.id: word.head for word in sentence.words} if token.words[1:] else {}

    def depth(word: Row) -> int:
        steps, at = 0, word.id
        while at in heads and steps <= len(heads):
            steps, at = steps + 1, heads[at]
        return steps

    return Piece(token.row.form, number, min(token.words, key=depth), token.words)


def heads_of(pieces: Sequence[Piece]) -> list[int]:
    """A root is its own head. Whitespace hangs on a neighbour in its sentence."""
    places = {(p.sentence, word.id): at for at, p in enumerate(pieces) for word in p.covers}

    def head(at: int, piece: Piece) -> int:
        if piece.word:
            return places.get((piece.sentence, piece.word.head), at)
        if at and pieces[at - 1].sentence == piece.sentence:
            return at - 1
        return next((after for after in range(at, len(pieces)) if pieces[after].word), at)

    return [head(at, piece) for at, piece in enumerate(pieces)]
