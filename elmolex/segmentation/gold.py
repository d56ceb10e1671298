"""A treebank's sentences as units, with what a segmenter should say of each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from elmolex.formats.sentence import Row, Sentence, Token
from elmolex.segmentation.edits import KEEP, TOKEN_END, find_edits
from elmolex.segmentation.spelling import Spelling
from elmolex.segmentation.units import BYTE_ORDER_MARK, GLUED, Unit, cut

Paragraph = list[list[Unit]]


def gold_paragraphs(sentences: Sequence[Sentence], spelling: Spelling) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    for sentence in sentences:
        if units := _gold_units(sentence, spelling):
            if sentence.starts_paragraph or not paragraphs:
                paragraphs.append([])
            paragraphs[-1].append(units)
    return paragraphs


def _gold_units(sentence: Sentence, spelling: Spelling) -> list[Unit]:
    """The last unit of each token has the tag of the token's top word."""
    tokens = [one for token in sentence.tokens() for one in _apart(token) if _text(one, spelling)]
    if not tokens:
        return []
    text = "".join(_text(token, spelling) + " " * token.row.space_after for token in tokens)
    texts, spaces = cut(text)
    spaces[-1] = tokens[-1].row.space_after
    characters = _characters(tokens, spelling)
    units: list[Unit] = []
    for form, spaced in zip(spelling.view(texts, lambda: spaces), spaces, strict=True):
        unit = Unit("_", form, misc="_" if spaced else GLUED, text=form)
        own = [next(characters) for _ in texts[len(units)]]
        edits = [edit + TOKEN_END if ended else edit for edit, ended in own[:-1]] + [own[-1][0]]
        # A unit's normal form can differ from its tokens', as where a token starts with an accent.
        if len(edits) == len(form) and set(edits) != {KEEP}:
            unit.edits = tuple(edits)
        unit.boundary = "token" if own[-1][1] else "none"
        if words := [word for _, ended in own if ended for word in ended.words]:
            ids = {word.id for word in words}
            unit.upos = next((w for w in words if w.head not in ids), words[0]).upos
        units.append(unit)
    units[-1].boundary = "sentence"
    return units


def _apart(token: Token) -> list[Token]:
    """UD no longer allows a space in a multiword token, so words that it parts are tokens."""
    *firsts, last = token.words
    if not firsts or token.row.form != " ".join(word.form for word in token.words):
        return [token]
    rows = [*(Row(word.id, word.form) for word in firsts), replace(token.row, form=last.form)]
    return [Token(row, [word]) for row, word in zip(rows, token.words, strict=True)]


def _text(token: Token, spelling: Spelling) -> str:
    return spelling.plain(token.row.form).replace(BYTE_ORDER_MARK, "").strip()


def _characters(tokens: Sequence[Token], spelling: Spelling) -> Iterator[tuple[str, Token | None]]:
    """For each character but spaces: its edit, and the token that ends with it."""
    for token in tokens:
        text = _text(token, spelling)
        letters = "".join(text.split())
        words = tuple(spelling.plain(word.form) for word in token.words)
        splits = len(words) > 1 and letters == text and not any(" " in word for word in words)
        edits = find_edits(text, words) if splits else (KEEP,) * len(letters)
        yield from ((edit, None) for edit in edits[:-1])
        yield edits[-1], token
