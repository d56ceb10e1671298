"""Sentences that UD ships with `_` for every word, as their text may not be shared."""

import logging

from elmolex.formats.sentence import Sentence

log = logging.getLogger(__name__)


def with_text(sentences: list[Sentence]) -> list[Sentence]:
    """Those of one file that have their text. A lone `_` may be a real sentence."""
    kept = [s for s in sentences if len(s.words) == 1 or any(word.form != "_" for word in s.words)]
    if dropped := len(sentences) - len(kept):
        message = "%s: the text of %d sentences is withheld, so they are left out"
        log.warning(message, sentences[0].source, dropped)
    return kept
