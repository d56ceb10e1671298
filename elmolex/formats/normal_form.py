"""Unicode normalisation in linear time."""

import unicodedata
from typing import Literal

_STEP = 1000


def normalize(name: Literal["NFC", "NFD", "NFKC", "NFKD"], word: str) -> str:
    """Python sorts a run of combining marks in quadratic time, so a freak word goes in steps."""
    if len(word) <= _STEP:
        return unicodedata.normalize(name, word)
    return "".join(normalize(name, word[at : at + _STEP]) for at in range(0, len(word), _STEP))
