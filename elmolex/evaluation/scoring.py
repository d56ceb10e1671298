"""The official scorer and validator. This is the only module that imports udtools."""

import io
import os
import sys
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from udtools import udeval
from udtools.validator import Validator

from elmolex.errors import ElmolexError
from elmolex.evaluation.alignment import ENHANCED_METRICS, Alignment, Word
from elmolex.formats.checks import read_gold, read_trees
from elmolex.formats.conllu import read_conllu
from elmolex.formats.enhanced import deps_faults, has_graph
from elmolex.formats.sentence import MAX_SENTENCE_WORDS, Sentence

METRICS = (
    "Tokens", "Sentences", "Words", "UPOS", "XPOS", "UFeats", "AllTags",
    "Lemmas", "UAS", "LAS", "CLAS", "MLAS", "BLEX",
)  # fmt: skip
_TREE_METRICS = METRICS[METRICS.index("UAS") :]
_CONTEXT = 25


class Evaluation:
    def __init__(
        self,
        gold: Path,
        system: Path,
        encodings: Sequence[str] = ("utf-8", "utf-8"),
        trees: bool = True,
    ) -> None:
        """Without `trees`, the system is a tagger, and only has the metrics of one."""
        self._metrics = [metric for metric in METRICS if trees or metric not in _TREE_METRICS]
        read = read_trees if trees else _read_with_flat_trees
        files = [read_gold(gold, encodings[0]), read(system, encodings[1])]
        self.faults_in_deps = [fault for one in chain(*files) for fault in deps_faults(one)]
        self._enhanced = all(any(map(has_graph, file)) for file in files) and trees
        self._enhanced &= not self.faults_in_deps
        self._metrics += ENHANCED_METRICS * self._enhanced
        # The scorer recurses once for each level of a tree.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 2 * MAX_SENTENCE_WORDS))
        loaded = [_load(sentences, self._enhanced) for sentences in files]
        texts = ["".join(one.characters) for one in loaded]
        if texts[0] != texts[1]:
            at = len(os.path.commonprefix(texts))
            places = "\n".join(_place(*one, at) for one in zip(files, loaded, texts, strict=True))
            if encodings[1] != "utf-8":
                places += "\nIf the second file is ELMoLex's output, add --system-encoding utf-8."
            raise ElmolexError(
                f"the two files do not hold the same text; it first differs at\n{places}"
            )
        self._scores = udeval.evaluate(*loaded)
        self._files, self._loaded = files, loaded

    def f1(self) -> dict[str, float]:
        """In percent, rounded as in the official table."""
        return {metric: round(100 * self._scores[metric].f1, 2) for metric in self._metrics}

    def table(self) -> str:
        return str(
            udeval.build_evaluation_table(self._scores, verbose=True, enhanced=self._enhanced)
        )

    def alignment(self) -> Alignment:
        """The scorer keeps its alignment to itself, but compares the XPOS of each aligned pair."""
        probes = [[_Probe(place) for place in range(len(one.words))] for one in self._loaded]
        for loaded, tags in zip(self._loaded, probes, strict=True):
            for word, probe in zip(loaded.words, tags, strict=True):
                word.columns[udeval.XPOS] = probe
        udeval.evaluate(*self._loaded)
        starts = [span.start for span in self._loaded[0].sentences]
        gold, system = (
            _words(*one, starts) for one in zip(self._files, self._loaded, probes, strict=True)
        )
        return Alignment(self._files[0], gold, system)


class _Probe:
    """Stands in for a word's tag, and notes whose tag it is compared with."""

    def __init__(self, place: int) -> None:
        self.place = place
        self.partner: int | None = None

    def __eq__(self, other: Any) -> bool:
        self.partner, other.partner = other.place, self.place
        return True


def _words(
    sentences: Sequence[Sentence], loaded: Any, probes: Sequence[_Probe], starts: Sequence[int]
) -> list[Word]:
    places = {word: place for place, word in enumerate(loaded.words)}
    rows = (row for sentence in sentences for row in sentence.words)
    return [
        Word(
            row=row,
            gold_sentence=bisect_right(starts, word.span.start) - 1,
            partner=probe.partner,
            head=places.get(word.parent),
            relation=word.columns[udeval.DEPREL],
            features=word.columns[udeval.FEATS],
            is_content=word.is_content_deprel,
            function_words=tuple(places[child] for child in word.functional_children),
            arcs=tuple((places.get(at), ">".join(path)) for at, path in word.columns[udeval.DEPS]),
        )
        for row, word, probe in zip(rows, loaded.words, probes, strict=True)
    ]


def _read_with_flat_trees(path: Path, encoding: str) -> list[Sentence]:
    """The scorer reads no file without trees."""
    sentences = list(read_conllu(path, encoding))
    for sentence in sentences:
        for word in sentence.words:
            word.head = "0" if word.id == "1" else "1"
    return sentences


def _load(sentences: Sequence[Sentence], enhanced: bool) -> Any:
    """Hand the scorer a clean copy. DEPS that are not scored cannot make it fail."""
    for sentence in () if enhanced else sentences:
        for row in sentence.rows:
            row.deps = "_"
    text = "".join(sentence.to_conllu() for sentence in sentences)
    try:
        return udeval.load_conllu(io.StringIO(text), sentences[0].source, {})
    except udeval.UDError as error:
        raise ElmolexError(f"{sentences[0].source}: {error}") from None


def _place(sentences: Sequence[Sentence], loaded: Any, text: str, at: int) -> str:
    if at == len(text):
        return f"  {sentences[0].source}, its end: {text[-_CONTEXT:]!r}"
    rows = [(sentence, token.row) for sentence in sentences for token in sentence.tokens()]
    sentence, row = rows[bisect_right([token.end for token in loaded.tokens], at)]
    shown = f"{text[max(0, at - _CONTEXT) : at]}[{text[at]}]{text[at + 1 : at + _CONTEXT]}"
    return f"  {sentence.source}, line {sentence.line_of(row)}: {shown!r} (U+{ord(text[at]):04X})"


def validation_errors(path: Path) -> list[str]:
    """What `udvalidate --lang ud --level 2` reports as errors."""
    state = _validator().validate_files([str(path)])
    return [str(incident) for incident in state.error_tracker if incident.is_error()]


@cache
def _validator() -> Validator:
    return Validator(lang="ud", level=2, output=None)
