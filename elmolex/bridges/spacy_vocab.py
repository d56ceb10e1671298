"""What a `Doc` takes from its vocabulary: its language, and how to find its noun chunks.

A `Doc` that is unpickled, read from a `DocBin` or sent by a worker has them from nowhere else.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
from spacy.attrs import DEP, HEAD, LANG, ORTH, POS
from spacy.strings import StringStore
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc, Span
from spacy.util import get_lang_class
from spacy.vocab import Vocab

from elmolex.bridges.noun_phrases import Word, find_phrases
from elmolex.errors import ElmolexError
from elmolex.formats.ud_rules import universal_relation

_Chunk = tuple[int, int, int]
_UD_RELATIONS = {
    "ROOT", "acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf",
    "compound", "conj", "cop", "csubj", "dep", "det", "discourse", "dislocated", "expl", "fixed",
    "flat", "goeswith", "iobj", "list", "mark", "nmod", "nsubj", "nummod", "obj", "obl", "orphan",
    "parataxis", "punct", "reparandum", "root", "vocative", "xcomp",
}  # fmt: skip
_WITH_OTHER_RELATIONS = ("en", "de")
"""The languages whose chunkers in spaCy do not read UD's relations."""
_WRITTEN = re.compile(r"[^\s\ufeff]")
_UNKNOWN_LANGUAGES = (None, "und", "mul", "mixed")


def noun_chunks(doclike: Doc | Span) -> Iterator[_Chunk]:
    doc = doclike.doc
    if not doc.has_annotation("DEP") and _WRITTEN.search(doc.text):
        raise ElmolexError("noun chunks need a tree, and this Doc has not been parsed")
    start, end = (doclike.start, doclike.end) if isinstance(doclike, Span) else (0, len(doc))
    found = _chunks(doc.to_array([ORTH, POS, DEP, HEAD]).tobytes(), doc.vocab.strings)
    label = doc.vocab.strings.add("NP")
    return ((first, last, label) for first, last in found if start <= first and last <= end)


@lru_cache(maxsize=1)
def _chunks(columns: bytes, strings: StringStore) -> list[tuple[int, int]]:
    """For the chunks of each sentence, spaCy asks for those of the whole `Doc` again."""
    table = np.frombuffer(columns, np.uint64).reshape(-1, 4)
    rows = ([strings[key] for key in row] for row in table[:, :3].tolist())
    kept = {at: row for at, row in enumerate(rows) if _WRITTEN.search(row[0])}
    places, offsets = {at: n for n, at in enumerate(kept)}, table[:, 3].astype(np.int64).tolist()
    words = [
        Word(form, upos, deprel, places.get(at + offsets[at], places[at]))
        for at, (form, upos, deprel) in kept.items()
    ]
    tokens = list(kept)
    return [(tokens[one.start], tokens[one.end - 1] + 1) for one in find_phrases(words)]


@dataclass(frozen=True)
class _Chunker:
    """One of spaCy's own parsers may share the vocabulary, and keeps its chunker."""

    usual: Callable[[Doc | Span], Iterable[_Chunk]] | None

    def __call__(self, doclike: Doc | Span) -> Iterable[_Chunk]:
        doc = doclike.doc
        labels = (doc.vocab.strings[key] for key in np.unique(doc.to_array("DEP")).tolist() if key)
        is_ud = _UD_RELATIONS.issuperset(map(universal_relation, labels))
        return noun_chunks(doclike) if is_ud or not self.usual else self.usual(doclike)


# spaCy's stubs lack a `Vocab`'s attributes, or mistype them.
def add_chunker(vocab: Any, borrowed: bool = False) -> None:
    """A `borrowed` one is another pipeline's, whose trees could not be told from ours if UD's."""
    usual = vocab.get_noun_chunks
    reads_ud = usual and vocab.lang not in _WITH_OTHER_RELATIONS
    if not isinstance(usual, _Chunker) and not (borrowed and reads_ud):
        vocab.get_noun_chunks = _Chunker(usual)


def set_language(vocab: Any, language: str | None) -> None:
    if language not in (vocab.lang, *_UNKNOWN_LANGUAGES):
        vocab.lex_attr_getters[LANG] = partial(_constant, language)
        for lexeme in vocab:
            lexeme.lang_ = language


def _constant(value: str, _: str) -> str:
    return value


@cache
def vocab_of(language: str | None) -> Vocab:
    """With spaCy's stop words and the like, if it knows the language."""
    try:
        kind = get_lang_class(language if language not in _UNKNOWN_LANGUAGES else "xx")
    except ImportError:
        kind = get_lang_class("xx")
    # Some of spaCy's tokenizers need further packages.
    nlp = kind(create_tokenizer=lambda made: Tokenizer(made.vocab))
    set_language(nlp.vocab, language)
    add_chunker(nlp.vocab)
    return nlp.vocab
