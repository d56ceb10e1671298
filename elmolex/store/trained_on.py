"""Which sentences a parser has trained on. It stores a short digest of each."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from elmolex.formats.private import FEWEST_DIGITS, is_locator
from elmolex.formats.sentence import Row, Sentence
from elmolex.store.folder import PARSER
from elmolex.store.network import State, read_description

MOST_SHARE_SEEN = 0.1
"""Of a held-out set's sentences: some short ones recur in any two treebanks of a language."""
_DIGIT = re.compile(r"\d")


def record_training(state: State, learnt: Iterable[Sequence[Row]]) -> None:
    """In a network's state, the digests pass on to one that is trained from it."""
    state.trained_on = sorted({*(state.trained_on or ()), *map(_digest, map(_masked, learnt))})


def trained_on(model: Path, sentences: Iterable[Sentence]) -> list[Sentence] | None:
    """Those of the sentences, whatever their annotation is now. `None` if it kept no record.

    Sentences that differ only in their addresses or long numbers count as one.
    """
    if (record := read_description(model / PARSER).state.trained_on) is None:
        return None
    digests = set(record)

    def is_known(words: Sequence[Row]) -> bool:
        # A stored model may have digests of the unmasked letters.
        texts = _masked(words), "".join(word.form for word in words)
        return not digests.isdisjoint(map(_digest, texts))

    return [sentence for sentence in sentences if is_known(sentence.words)]


def _masked(words: Sequence[Row]) -> str:
    """The letters, without what could be found out by trying its values against the digest."""
    letters = "".join("@" if is_locator(word.form) else word.form for word in words)
    return _DIGIT.sub("0", letters) if len(_DIGIT.findall(letters)) >= FEWEST_DIGITS else letters


def _digest(letters: str) -> str:
    return hashlib.sha256(letters.encode(errors="replace")).hexdigest()[:10]
