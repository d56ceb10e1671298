"""Finding the test sentences that something was trained on."""

import hashlib
import logging
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from elmolex.corpus.conllu import read_conllu
from elmolex.corpus.files import read_chunks
from elmolex.corpus.sentence import Sentence
from elmolex.stages.base import TEST, Stage

log = logging.getLogger(__name__)
_DIGESTS = "sentences.npy"
_FEWEST_WORDS_IN_TEXT = 5
"""In running text, a shorter sentence is too often a part of another."""
_PLACES_NAMED = 3
_SENTENCES_AT_ONCE, _SENTENCES_OF_CONTEXT = 1000, 50


def save_digests(sentences: Iterable[Sentence], corpus: Path) -> None:
    """So that no test set has to read a training set again."""
    np.save(corpus / _DIGESTS, _digests(sentences))


def _digests(sentences: Iterable[Sentence]) -> NDArray[np.uint64]:
    texts = (_letters(sentence.spelled_text()).encode() for sentence in sentences)
    return np.frombuffer(b"".join(hashlib.sha256(t).digest()[:8] for t in texts), np.uint64)


def _letters(text: str) -> str:
    """Another tokenization, case or composition of accents is the same sentence."""
    return unicodedata.normalize("NFD", "".join(text.split()).casefold())


def without_sentences(
    running: Iterable[Sentence], unwanted: Sequence[Sentence], left_out: list[str]
) -> Iterator[Sentence]:
    """Drop each sentence of running text that holds a part of an unwanted one, however it is split.

    `left_out` gets their texts.
    """
    whole = {_letters(sentence.spelled_text()) for sentence in unwanted}
    sought = {_letters(s.spelled_text()) for s in unwanted if len(s.words) >= _FEWEST_WORDS_IN_TEXT}
    running = iter(running)
    before, group = "", list(islice(running, _SENTENCES_AT_ONCE))
    while group:
        following = list(islice(running, _SENTENCES_AT_ONCE))
        texts = [_letters(sentence.spelled_text()) for sentence in group]
        after = "".join(_letters(one.spelled_text()) for one in following[:_SENTENCES_OF_CONTEXT])
        window = "".join([before, *texts, after])
        covered = np.zeros(len(window), bool)
        for letters in sought:
            start = -1
            while (start := window.find(letters, start + 1)) >= 0:
                covered[start : start + len(letters)] = True
        spans = pairwise(accumulate(map(len, texts), initial=len(before)))
        for sentence, letters, (start, end) in zip(group, texts, spans, strict=True):
            if letters in whole or covered[start:end].any():
                left_out.append(sentence.spelled_text())
            else:
                yield sentence
        before, group = "".join(texts[-_SENTENCES_OF_CONTEXT:]), following


class CheckOverlap(Stage):
    """Writes a row for each test sentence and each place where it occurs."""

    rule, suffixes = "check_overlap", (".tsv",)
    name: str
    test: Path
    corpora: tuple[Path, ...]
    texts: tuple[tuple[Path, str], ...]
    """Raw text, with its encoding."""

    def run(self, output: Path, threads: int) -> None:
        sentences = list(read_conllu(self.test / TEST))
        found = sorted(
            (number, place)
            for number, place in self._occurrences(sentences)
            if any(map(str.isalpha, sentences[number].spelled_text()))
        )
        rows = "".join(f"{number + 1}\t{place}\n" for number, place in found)
        output.write_text(f"sentence\tfound in\n{rows}", encoding="utf-8")
        if not found:
            return
        seen, places = {n for n, _ in found}, list(dict.fromkeys(place for _, place in found))
        words = [len(sentence.words) for sentence in sentences]
        log.warning(
            "%d of the %d scored sentences of %s (%.1f%% of the words) also occur in data that is "
            "trained on (%s%s), so its scores may be too high",
            len(seen),
            len(sentences),
            self.name,
            100 * sum(words[number] for number in seen) / sum(words),
            ", ".join(places[:_PLACES_NAMED]),
            " and more" if places[_PLACES_NAMED:] else "",
        )

    def _occurrences(self, sentences: list[Sentence]) -> Iterator[tuple[int, str]]:
        digests = _digests(sentences)
        for corpus in self.corpora:
            numbers = np.flatnonzero(np.isin(digests, np.load(corpus / _DIGESTS)))
            yield from ((number, corpus.name) for number in numbers.tolist())
        for path, encoding in self.texts:
            yield from ((number, path.name) for number in _in_text(sentences, path, encoding))


def _in_text(sentences: list[Sentence], path: Path, encoding: str) -> Iterator[int]:
    sought = {
        number: _letters(sentence.spelled_text())
        for number, sentence in enumerate(sentences)
        if len(sentence.words) >= _FEWEST_WORDS_IN_TEXT
    }
    longest, window = max(map(len, sought.values()), default=1), ""
    for chunk in read_chunks(path, encoding):
        window = window[-longest:] + _letters(chunk)
        for number in [number for number, letters in sought.items() if letters in window]:
            del sought[number]
            yield number
