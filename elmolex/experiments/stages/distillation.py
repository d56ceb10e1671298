"""The stages in which a student learns from the text that a teacher has labelled."""

import json
import logging
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from random import Random

from elmolex.errors import ElmolexError
from elmolex.experiments.stages.base import DEV, TEACHER, TEST, TrainingStage, checksums_by_name
from elmolex.experiments.stages.networks import (
    Corpus,
    Lessons,
    Pairs,
    TrainNetwork,
    compacted,
    lexicon_of,
)
from elmolex.experiments.stages.overlap import without_sentences
from elmolex.experiments.stages.segmenter import MOST_RAW_WORDS, Segmenter
from elmolex.experiments.stages.sharded_parsing import PARSED
from elmolex.formats.conllu import read_conllu
from elmolex.formats.files import sha256
from elmolex.formats.sentence import Sentence
from elmolex.formats.styles import OWN_STYLE
from elmolex.lexicon.lexicon import Lexicon
from elmolex.pipeline.neural.batch import Example
from elmolex.progress import MILESTONE
from elmolex.store.credits import Credit, credits_of
from elmolex.store.folder import read_manifest
from elmolex.training.distillation import MOST_WORDS_IN_MEMORY, Curriculum, DistillationSettings
from elmolex.training.labelled import LabelledText
from elmolex.training.names import with_common_names

log = logging.getLogger(__name__)
SEGMENTER_WORDS = 60_000
"""The teacher's labels bring a segmenter's training set up to so many words, or double it."""
_TEACHERS_STYLE = "teacher"


class CollectLabels(TrainingStage):
    """Gather a teacher's labels, without any sentence on which its student is scored."""

    rule = "collect_labels"
    text: tuple[Path, ...]
    manifest: Path
    parsed: tuple[Path, ...]
    scored: tuple[Path, ...]
    """Folders with a dev or a test set."""

    def credits(self) -> list[Credit]:
        return credits_of(read_manifest(self.manifest.parent))

    def run(self, output: Path, threads: int) -> None:
        paths = (folder / name for folder in self.scored for name in (DEV, TEST))
        scored = [sentence for path in paths if path.exists() for sentence in read_conllu(path)]
        labelled = chain.from_iterable(read_conllu(folder / PARSED) for folder in self.parsed)
        left_out: list[str] = []
        LabelledText.write(without_sentences(labelled, scored, left_out), output)
        if left_out:
            message = "%d sentence(s) are left out, as a dev or test set has them, such as: %s"
            log.info(message, len(left_out), left_out[0][:80], extra=MILESTONE)
        if not (words := LabelledText(output).words):
            names = ", ".join(map(str, self.text))
            raise ElmolexError(f"{names}: has no text that the student may learn from")
        log.info("the teacher has labelled %s words", f"{words:,}", extra=MILESTONE)
        teacher = read_manifest(self.manifest.parent)
        record = {
            "system": teacher.system,
            "treebank": teacher.treebank,
            "checksum": sha256(self.manifest),
            "pretrained": teacher.pretrained,
            "text": checksums_by_name(list(self.text)),
            "words": words,
            "sentences_left_out": len(left_out),
        }
        (output / TEACHER).write_text(json.dumps(record), encoding="utf-8")


class StudentSegmenter(Segmenter):
    """Train a segmenter on a treebank and on a sample of a teacher's labels."""

    rule = "student_segmenter"
    labelled: Path

    def _read(self) -> tuple[Pairs, Pairs]:
        gold, no_lexicon = super()._read()[0], Lexicon()
        words = sum(len(sentence.words) for sentence, _ in gold)
        sample = LabelledText(self.labelled).sample(max(words, SEGMENTER_WORDS - words), self.seed)
        return gold + [(sentence, no_lexicon) for sentence in sample], []

    def _raw_sentences(self) -> Iterable[Sentence]:
        return LabelledText(self.labelled).sample(MOST_RAW_WORDS, self.seed)


class StudentParser(TrainNetwork):
    """Train a parser on a treebank and on a teacher's labels."""

    rule = "student_parser"
    labelled: Corpus
    distillation: DistillationSettings

    def _lessons(self, gold: list[Example]) -> Lessons:
        text = LabelledText(self.labelled.folder)
        lexicon = gold[0].lexicon if gold else lexicon_of(self.labelled)
        style = _TEACHERS_STYLE if gold else OWN_STYLE
        words = sum(len(example.words) for example in gold)
        curriculum = Curriculum.of(self.distillation, self._schedule(), words, text.words)
        portions = islice(
            text.portions(curriculum.labelled_words, self.seed), curriculum.mixed_epochs
        )

        def examples(sentences: Iterable[Sentence]) -> Iterator[Example]:
            for sentence in map(compacted, sentences):
                yield Example(sentence.words, lexicon, style=style, is_gold=False)

        with_names = with_common_names(gold, self.recipe.training.common_names)

        def draw(generator: Random) -> list[Example]:
            return [*with_names(generator), *examples(next(portions, ()))]

        log.info("%d epochs also read the teacher's labels", curriculum.mixed_epochs)
        schedule = self._schedule().model_copy(update={"max_epochs": curriculum.epochs})
        sample = examples(text.sample(MOST_WORDS_IN_MEMORY, self.seed))
        return Lessons([*gold, *sample], schedule, draw)
