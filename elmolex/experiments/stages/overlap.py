"""Keeping scored sentences out of borrowed data, and finding those that were trained on."""

import hashlib
import logging
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, compress, count, islice, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from elmolex.errors import ElmolexError
from elmolex.experiments.stages.base import TEST, Stage
from elmolex.file_facts import FileFacts
from elmolex.formats.conllu import read_conllu
from elmolex.formats.sentence import Sentence
from elmolex.store.folder import PARSER, read_manifest
from elmolex.store.trained_on import trained_on

log = logging.getLogger(__name__)
EncodedFile = tuple[Path, str]
_DIGESTS = "sentences.npy"
_FEWEST_WORDS_IN_TEXT = 5
"""In running text, a shorter sentence is too often a part of another."""
_PLACES_NAMED = 3
_SENTENCES_AT_ONCE, _SENTENCES_OF_CONTEXT = 1000, 50


def save_digests(sentences: Iterable[Sentence], corpus: Path) -> None:
    """So that no test set has to read a training set again."""
    np.save(corpus / _DIGESTS, digests(sentences))


def digests(sentences: Iterable[Sentence]) -> NDArray[np.uint64]:
    texts = (_letters(sentence.spelled_text()).encode() for sentence in sentences)
    return np.frombuffer(b"".join(hashlib.sha256(t).digest()[:8] for t in texts), np.uint64)


def stored_digests(file: EncodedFile, facts: FileFacts) -> NDArray[np.uint64]:
    """In order. A file that cannot be read counts as empty; its check then says what is wrong."""
    path, encoding = file
    try:
        stored = facts.get(
            path,
            f"sentences {encoding}",
            lambda _: np.unique(digests(read_worded([file]))).tobytes().hex(),
        )
    except (ElmolexError, OSError):
        stored = ""
    return np.frombuffer(bytes.fromhex(stored), np.uint64)


def read_worded(files: Iterable[EncodedFile]) -> Iterator[Sentence]:
    return filter(_is_worded, (sentence for file in files for sentence in read_conllu(*file)))


def _is_worded(sentence: Sentence) -> bool:
    """Any two treebanks may share `1.` or `* * *`."""
    return any(map(str.isalpha, sentence.spelled_text()))


def without(sentences: list[Sentence], unwanted: Iterable[Sentence]) -> list[Sentence]:
    if not (sentences and len(taken := digests(unwanted))):
        return sentences
    return list(compress(sentences, ~np.isin(digests(sentences), taken)))


def found_in(
    sentences: Sequence[Sentence],
    corpora: Iterable[Path],
    manifests: Iterable[Path],
    dev_of: Path | None = None,
) -> list[tuple[str, list[bool] | None]]:
    """By the name of each corpus and model, the sentences that it has trained on, if known."""
    return [
        *((one.name, _in_corpus(sentences, one, one == dev_of)) for one in corpora),
        *((one.parent.name, _in_model(sentences, one.parent)) for one in manifests),
    ]


def _in_corpus(sentences: Sequence[Sentence], corpus: Path, is_its_dev: bool) -> list[bool]:
    """A corpus's digests include its dev set's, which must not be found there on that account."""
    own, stored = digests(sentences), np.sort(np.load(corpus / _DIGESTS))
    counts = copies(own, stored) - (copies(own, np.sort(own)) if is_its_dev else 0)
    return [bool(n > 0) and _is_worded(one) for n, one in zip(counts, sentences, strict=True)]


def copies(sought: NDArray[np.uint64], ordered: NDArray[np.uint64]) -> NDArray[np.intp]:
    return ordered.searchsorted(sought, "right") - ordered.searchsorted(sought, "left")


def _in_model(sentences: Sequence[Sentence], model: Path) -> list[bool] | None:
    """`None` if the model keeps no record of its training sentences."""
    found = trained_on(model, sentences) if read_manifest(model).holds(PARSER) else None
    if found is None:
        return None
    taken = set(map(id, filter(_is_worded, found)))
    return [id(sentence) in taken for sentence in sentences]


def share_of_words(sentences: Sequence[Sentence], chosen: Iterable[bool]) -> float:
    """In percent."""
    words = [len(sentence.words) for sentence in sentences]
    return 100 * sum(compress(words, chosen)) / sum(words)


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
    manifests: tuple[Path, ...] = ()
    """Of the models that were handed in."""

    def run(self, output: Path, threads: int) -> None:
        sentences = list(read_conllu(self.test / TEST))
        found = found_in(sentences, self.corpora, self.manifests)
        rows = sorted((n, place) for place, marks in found for n in compress(count(), marks or ()))
        text = "".join(f"{number + 1}\t{place}\n" for number, place in rows)
        output.write_text(f"sentence\tfound in\n{text}", encoding="utf-8")
        if not rows:
            return
        seen, places = {n for n, _ in rows}, list(dict.fromkeys(place for _, place in rows))
        log.warning(
            "%d of the %d scored sentences of %s (%.1f%% of the words) also occur in %s%s",
            len(seen),
            len(sentences),
            self.name,
            share_of_words(sentences, (number in seen for number in range(len(sentences)))),
            ", ".join(places[:_PLACES_NAMED]),
            " and more" if places[_PLACES_NAMED:] else "",
        )
