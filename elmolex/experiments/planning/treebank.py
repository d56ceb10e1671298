"""One treebank: its files, its size and the route that follows from them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import TreebankConfig
from elmolex.experiments.stages.overlap import EncodedFile
from elmolex.file_facts import FileFacts
from elmolex.store.folder import Manifest, read_manifest
from elmolex.treebanks.routes import (
    FEWEST_SENTENCES_TO_DIVIDE,
    MOST_SENTENCES_FOR_TRANSFER,
    Route,
    choose_route,
)
from elmolex.treebanks.survey import survey

WORDS_IN_A_SENTENCE = 18
"""On average, for data that has not been seen yet."""
FOLD_MARK = "@cv-fold"
"""In the code of a fold of a cross-validation, it follows that of the whole treebank."""


def whole_code(code: str) -> str:
    """That of the treebank, for one of its folds or shares."""
    return code.partition("@")[0]


@dataclass(frozen=True)
class Treebank:
    code: str
    files: TreebankConfig
    facts: FileFacts = field(compare=False, repr=False)
    licence: str = ""
    listed_sentences: int | None = None
    """For training files that may be downloads."""
    release: str | None = None
    """The tag of the UD release that its files are from, such as r2.15, where that is known."""
    scored_on_dev: bool = False
    """Whether the dev set stands in for the test set, and a held-out tenth for the dev set."""
    other_files: tuple[Path, ...] = ()
    """The training files that the user names after the first. They are never scored."""
    other_tests: tuple[EncodedFile, ...] = ()
    """The files of its `test_sets`."""
    unseen: tuple[EncodedFile, ...] = ()
    """Where it is borrowed or merged, the files whose sentences are taken out of it."""
    may_overlap: bool = False
    """What to assume of those, if they are yet to be downloaded."""

    def borrow(self, source: "Treebank") -> "Treebank":
        """`source`, without any sentence on which this treebank's models are scored."""
        if source.code == whole_code(self.code):
            return replace(source, unseen=self.unseen, may_overlap=self.may_overlap)
        # A test set with no training file shares its lender's jobs, which a guess would double.
        related = source.language == self.language and bool(self.files.train)
        unseen = tuple(dict.fromkeys((*source.unseen, *self.unseen, *self.scored_in_any_way)))
        return replace(source, unseen=unseen, may_overlap=related)

    @property
    def test_files(self) -> tuple[Path, ...]:
        """Those that are only scored."""
        files = self.files
        return files.dev if self.scored_on_dev else (files.test,) if files.test else ()

    @property
    def tests(self) -> tuple[EncodedFile, ...]:
        return (*self.encoded(self.test_files), *self.other_tests)

    @property
    def scored_in_any_way(self) -> tuple[EncodedFile, ...]:
        """With the dev set, and the training files if a tenth or folds of them may be scored."""
        files = self.files
        divided = self.own_files if files.cross_validate or not files.dev else ()
        return tuple(dict.fromkeys((*self.tests, *self.encoded((*files.dev, *divided)))))

    @property
    def raw_texts(self) -> tuple[EncodedFile, ...]:
        return self.encoded(self.files.raw_text)

    def encoded(self, paths: Iterable[Path]) -> tuple[EncodedFile, ...]:
        return tuple((path, self.files.encoding) for path in paths)

    @property
    def language(self) -> str:
        return self.files.language or self.code.partition("_")[0]

    @property
    def resource_encoding(self) -> str:
        return self.files.resource_encoding or "utf-8"

    @cached_property
    def _sizes(self) -> tuple[int, int]:
        if self.listed_sentences is not None:
            return self.listed_sentences, self.listed_sentences * WORDS_IN_A_SENTENCE
        surveys = [survey(path, self.files.encoding, self.facts) for path in self.files.train]
        # A file with no sentence is planned like a small treebank. Its check then says what is
        # wrong, and the other treebanks go on.
        sentences = sum(one.sentences or MOST_SENTENCES_FOR_TRANSFER + 1 for one in surveys)
        return sentences, sum(one.words for one in surveys)

    @property
    def train_sentences(self) -> int:
        return self._sizes[0]

    @property
    def own_files(self) -> tuple[Path, ...]:
        return self.files.train[:1] if self.other_files else self.files.train

    @property
    def own_sentences(self) -> int:
        if not self.other_files:
            return self.train_sentences
        first = survey(self.files.train[0], self.files.encoding, self.facts)
        return first.sentences or MOST_SENTENCES_FOR_TRANSFER + 1

    @property
    def train_words(self) -> int:
        return self._sizes[1]

    @property
    def annotated_files(self) -> tuple[Path, ...]:
        return (*self.files.train, *self.files.dev, *filter(None, [self.files.test]))

    @cached_property
    def withheld(self) -> Path | None:
        """The first of its files that has underscores in place of its text."""
        encoding = self.files.encoding
        withheld = (p for p in self.annotated_files if survey(p, encoding, self.facts).withheld)
        return next(withheld, None)

    @property
    def holds_out(self) -> bool:
        """Whether a tenth of its training set stands in for a dev set."""
        return self.divisible and (self.scored_on_dev or not self.files.dev)

    @property
    def curve_needs_a_tenth(self) -> bool:
        """Whether its learning curve has nothing else to be scored on."""
        files = self.files
        return bool(files.learning_curve) and not (files.cross_validate or files.test or files.dev)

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
        if not manifest.is_joint:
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
    def keeps_segmenter(self) -> bool:
        """Whether its start model has seen enough of the language to go on segmenting it."""
        return self.inherited_sentences >= self.train_sentences

    @property
    def route(self) -> Route:
        return choose_route(self.train_sentences, bool(self.files.dev), bool(self.files.sources))
