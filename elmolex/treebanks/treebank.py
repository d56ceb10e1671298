"""One treebank: its files, its size and the route that follows from them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from elmolex.config.experiment import TreebankConfig
from elmolex.corpus.files import read_lines
from elmolex.errors import ElmolexError
from elmolex.inference.folder import Manifest, read_manifest
from elmolex.treebanks.routes import (
    FEWEST_SENTENCES_TO_DIVIDE,
    MOST_SENTENCES_FOR_TRANSFER,
    Route,
    choose_route,
)

WORDS_IN_A_SENTENCE = 18
"""On average, for data that has not been seen yet."""


@dataclass(frozen=True)
class Treebank:
    code: str
    files: TreebankConfig
    licence: str = ""
    listed_sentences: int | None = None
    """For training files that may be downloads."""
    scored_on_dev: bool = False
    """Whether the dev set stands in for the test set, and a held-out tenth for the dev set."""

    @property
    def language(self) -> str:
        return self.files.language or self.code.partition("_")[0]

    @property
    def resource_encoding(self) -> str:
        return self.files.resource_encoding or "utf-8"

    @cached_property
    def _sizes(self) -> list[tuple[int, int]]:
        if self.listed_sentences is not None:
            return [(self.listed_sentences, self.listed_sentences * WORDS_IN_A_SENTENCE)]
        return [_count(path, self.files.encoding) for path in self.files.train]

    @property
    def train_sentences(self) -> int:
        return sum(sentences for sentences, _ in self._sizes)

    @property
    def train_words(self) -> int:
        return sum(words for _, words in self._sizes)

    @property
    def divisible(self) -> bool:
        """Whether there is enough training data to hold some out."""
        return self.train_sentences >= FEWEST_SENTENCES_TO_DIVIDE

    @property
    def trainable(self) -> bool:
        """A handful of sentences is trained on only when there is nothing to borrow."""
        return self.divisible or (self.train_sentences > 0 and self.route != Route.TRANSFER)

    @cached_property
    def start_manifest(self) -> Manifest | None:
        if not self.files.start_from:
            return None
        manifest = read_manifest(self.files.start_from)
        if not (manifest.settings.get("parser") or {}).get("heads", {}).get("tags"):
            raise ElmolexError(
                f"{self.files.start_from}: a {manifest.system} model cannot be trained further; "
                "only one like fast can, whose one network tags and parses"
            )
        if self.files.vectors:
            raise ElmolexError("a model that is trained further keeps its vectors; name none")
        return manifest

    @property
    def inherited_sentences(self) -> int:
        """How many sentences of this language the start model has seen."""
        start = self.start_manifest
        same_language = start and start.language == self.language
        return start.provenance.get("train_sentences", 0) if start and same_language else 0

    @property
    def route(self) -> Route:
        return choose_route(self.train_sentences, bool(self.files.dev), bool(self.files.sources))


def _count(path: Path, encoding: str) -> tuple[int, int]:
    """The sentences and about the words, quickly.

    A file that has none or cannot be read is planned like a small treebank. Its check then says
    what is wrong, and the other treebanks go on.
    """
    sentences = words = 0
    try:
        for line in read_lines(path, encoding):
            if (number := line.partition("\t")[0].strip()).isdigit():
                sentences, words = sentences + (number == "1"), words + 1
    except ElmolexError:
        sentences = 0
    return sentences or MOST_SENTENCES_FOR_TRANSFER + 1, words
