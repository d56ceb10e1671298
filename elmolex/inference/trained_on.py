"""Which sentences a parser has trained on. It stores a short digest of each."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from elmolex.corpus.sentence import Row, Sentence
from elmolex.inference.folder import DESCRIPTION, PARSER

MOST_SHARE_SEEN = 0.1
"""Of a held-out set's sentences: some short ones recur in any two treebanks of a language."""
_KEY = "trained_on"


def record_training(vocabularies: dict[str, list[str]], learnt: Iterable[Sequence[Row]]) -> None:
    """Among a network's vocabularies, the digests pass on to one that is trained from it."""
    vocabularies[_KEY] = sorted({*vocabularies.get(_KEY, ()), *map(_digest, learnt)})


def trained_on(model: Path, sentences: Iterable[Sentence]) -> list[Sentence] | None:
    """Those of the sentences, whatever their annotation is now. `None` if it kept no record."""
    vocabularies = json.loads((model / PARSER / DESCRIPTION).read_bytes())["vocabularies"]
    if _KEY not in vocabularies:
        return None
    digests = set(vocabularies[_KEY])
    return [sentence for sentence in sentences if _digest(sentence.words) in digests]


def _digest(words: Sequence[Row]) -> str:
    letters = "".join(word.form for word in words)
    return hashlib.sha256(letters.encode(errors="replace")).hexdigest()[:10]
