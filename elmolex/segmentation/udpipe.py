"""A trained UDPipe model, with its silent failures turned into errors."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ufal import udpipe

from elmolex.errors import ElmolexError
from elmolex.formats.checks import RELATIONS
from elmolex.formats.sentence import Row, Sentence, canonical_feats, split_items

LONGEST_SENTENCE = 500
"""UDPipe's limit in tokens, and ours: a parser must not be handed a whole document."""
# UDPipe's tagger slows down with a word's length, and learns nothing from the middle of one.
_LONGEST_TAGGED_FORM = 200
# From each token, its tokenizer looks for an address up to the next space: quadratic in a long run.
_LONG_RUN = re.compile(r"(?<![!-~])[!-~]{2000,}")
_STEP = re.compile(r".{200}[0-9A-Za-z]*+.?")
_WORD_FORM = re.compile(r"^\d+\t([^\t]*)", re.MULTILINE)


class Segment(NamedTuple):
    """A token, and its words if it has several."""

    form: str
    parts: tuple[str, ...] = ()


Segmented = list[list[Segment]]
"""The sentences of a paragraph."""


class UDPipe:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._model = udpipe.Model.load(str(path))
        if self._model is None:
            raise ElmolexError(f"{path}: not a UDPipe 1 model, or damaged")
        self._writer = udpipe.OutputFormat.newConlluOutputFormat()

    def segment(self, text: str) -> list[list[Segment]]:
        """Split a paragraph into sentences. Every run of whitespace counts as one space."""
        # A tokenizer must not outlive its model, so none is kept.
        tokenizer = self._model.newTokenizer("normalized_spaces")
        if tokenizer is None:
            raise ElmolexError(f"{self.path}: the UDPipe model has no tokenizer")
        text = _LONG_RUN.sub(lambda run: _STEP.sub(r"\g<0> ", run[0]), text)
        tokenizer.setText(" ".join(text.split()))
        native, sentences = udpipe.Sentence(), []
        while tokenizer.nextSentence(native):
            sentences.append(self._segments(native))
        return sentences

    def _segments(self, native: udpipe.Sentence) -> list[Segment]:
        if not len(native.multiwordTokens):
            return list(map(Segment, _WORD_FORM.findall(self._writer.writeSentence(native))))
        tokens = Sentence(self._rows(native)).tokens()
        split = (segments_of(t.row.form, [w.form for w in t.words]) for t in tokens)
        return list(chain.from_iterable(split))

    def tag(self, words: list[Row]) -> None:
        """Predict LEMMA, UPOS, XPOS and FEATS from the forms alone."""
        native = udpipe.Sentence()
        for word in words:
            native.addWord(word.form[:_LONGEST_TAGGED_FORM])
        for word, tagged in zip(words, self._run(self._model.tag, native, ""), strict=True):
            lemma = " ".join(tagged.lemma.split())
            word.lemma = lemma if lemma and len(word.form) <= _LONGEST_TAGGED_FORM else word.form
            word.upos = "X" if tagged.upos == "_" else tagged.upos
            word.xpos, word.feats = tagged.xpos, _canonical(tagged.feats)

    def parse(self, words: list[Row], beam: int) -> None:
        native = udpipe.Sentence()
        for word in words:
            added = native.addWord(word.form)
            added.lemma, added.upostag = word.lemma, word.upos
            added.xpostag, added.feats = (v * (v != "_") for v in (word.xpos, word.feats))
        parsed = self._run(self._model.parse, native, f"beam_search={beam}")
        root = next(row.id for row in parsed if row.head == "0")
        for word, row in zip(words, parsed, strict=True):
            # A model may have been trained to allow several roots.
            word.head = root if row.head == "0" and row.id != root else row.head
            word.deprel = (
                "root" if row.id == root else "dep" if row.deprel == "root" else row.deprel
            )

    def known_marks(self) -> set[str]:
        """Of the common ones. Its tagger calls any mark PUNCT, but gives a new one no XPOS."""
        known, others = set(), set(RELATIONS.split()) - {"punct"}
        for mark in ",.-?!":
            words = [Row(str(number), form) for number, form in enumerate(f"a{mark}" * 3, 1)]
            self.tag(words)
            self.parse(words, 1)
            if any(w.xpos != "_" or w.deprel.partition(":")[0] not in others for w in words[1::2]):
                known.add(mark)
        return known

    def _run(self, step: Callable[..., bool], native: udpipe.Sentence, options: str) -> list[Row]:
        error = udpipe.ProcessingError()
        if not step(native, options, error):
            raise ElmolexError(f"{self.path}: {error.message}")
        return self._rows(native)

    def _rows(self, native: udpipe.Sentence) -> list[Row]:
        lines: Iterable[str] = self._writer.writeSentence(native).split("\n")
        return [Row(*line.split("\t")) for line in lines if line and line[0] != "#"]


def segments_of(form: str, words: list[str]) -> list[Segment]:
    """UD allows no space in a multiword token, though older treebanks have some."""
    if len(words) == 1 or not all(word.strip() == word != "" for word in words):
        return [Segment(form)]
    if " " not in form:
        return [Segment(form, tuple(words))]
    return list(map(Segment, words if " ".join(words) == form else [form]))


@lru_cache(maxsize=10_000)
def _canonical(feats: str) -> str:
    return canonical_feats(split_items(feats))
