"""The words of a token, as an edit of each of its characters.

An edit is the text that a character becomes. In it, `KEEP` is the character itself and `BARE` the
same without its accent; a space ends a word, and `TOKEN_END` a token. So `do`, whose words are
`de o`, has the edits `KEEP + "e "` and `KEEP`.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate
from unicodedata import combining, normalize

from elmolex.segmentation.units import CACHED_FORMS, Edits, lower

KEEP, BARE, WORD_END, TOKEN_END = "\t", "\b", " ", "\n"


@lru_cache(CACHED_FORMS)
def find_edits(token: str, words: tuple[str, ...]) -> Edits:
    token, words = lower(token), tuple(map(lower, words))
    edits = [KEEP] * len(token)
    if "".join(words) == token:
        for end in accumulate(map(len, words[:-1])):
            edits[end - 1] += WORD_END
        return tuple(edits)
    target, opening = WORD_END.join(words), ""
    matcher = SequenceMatcher(None, bare(token), bare(target), autojunk=False)
    for change, a, b, c, d in matcher.get_opcodes():
        if change == "equal":
            edits[a:b] = map(_accent_edit, token[a:b], target[c:d])
        elif change == "insert" and a:
            edits[a - 1] += target[c:d]
        elif change == "insert":
            opening = target[c:d]
        else:
            edits[a:b] = [target[c:d]] + [""] * (b - a - 1)
    edits[0] = opening + edits[0]
    return tuple(edits)


def _accent_edit(given: str, wanted: str) -> str:
    return KEEP if given == wanted else BARE if bare(given) == wanted else wanted


class _Bases(dict[int, str]):
    def __missing__(self, code: int) -> str:
        parts = normalize("NFD", chr(code))
        return self.setdefault(code, parts[0] if combining(parts[-1]) else chr(code))


_BASES = _Bases()


def bare(form: str) -> str:
    """With each accented letter as its base."""
    return form if form.isascii() else form.translate(_BASES)


def apply_edit(character: str, edit: str) -> str:
    """`character` is as the user wrote it, perhaps with accents or invisible ones after it."""
    if BARE in edit:
        return edit.replace(BARE, bare(normalize("NFC", character)))
    return edit.replace(KEEP, character)


def apply_edits(characters: Sequence[str], edits: Edits) -> str:
    return "".join(map(apply_edit, characters, edits))


def pieces(form: str, edits: Edits) -> list[str]:
    """The form's own letters, cut where its words end."""
    return "".join(
        one + WORD_END if WORD_END in edit or TOKEN_END in edit else one
        for one, edit in zip(form, edits, strict=True)
    ).split()


def rewritten_words(form: str, edits: Edits) -> list[str]:
    """The words that the form does not spell, with its accents or without."""
    return [
        word
        for word in apply_edits(form, edits).split()
        if word not in form and word not in bare(form)
    ]


def cased_like(token: str, words: list[str]) -> list[str]:
    """Edits add letters in lower case, and may move the token's capital off its start."""
    if token.isupper() and len(token) > 1:
        return [word.upper() for word in words]
    if token[0].isupper() and words[0][0].islower():
        return [words[0].capitalize(), *map(lower, words[1:])]
    return words
