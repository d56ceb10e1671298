"""The stages that train or apply UDPipe. Each trained component is a model file of its own."""

import logging
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from elmolex.errors import ElmolexError
from elmolex.experiments.stages.base import DEV, TRAIN, TrainingStage
from elmolex.experiments.stages.overlap import EncodedFile, read_worded, without_sentences
from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.formats.files import read_chunks
from elmolex.formats.folds import split_fold
from elmolex.formats.partial import complete_in
from elmolex.formats.sentence import Row, Sentence
from elmolex.progress import MILESTONE, Progress
from elmolex.segmentation.settings import UDPIPE_PASSES, Options, Word2VecSettings
from elmolex.segmentation.text import segment_text
from elmolex.segmentation.udpipe import UDPipe
from elmolex.segmentation.udpipe_training import Component, train_udpipe
from elmolex.segmentation.word2vec import embedding_options, train_word2vec
from elmolex.store.folder import UDPIPE

log = logging.getLogger(__name__)
_FORMS = "forms.vec"
_PASS = re.compile(r"(?:Epoch|Iteration) (\d+)")


class CheckUDPipeModel(TrainingStage):
    rule = "check_udpipe_model"
    source: Path
    needs_parser: bool
    needs_tagger: bool = True

    def run(self, output: Path, threads: int) -> None:
        model, words = UDPipe(self.source), [Row("1", "a")]
        model.segment("a")
        if self.needs_tagger:
            model.tag(words)
        if self.needs_parser:
            model.parse(words, beam=1)
        shutil.copyfile(self.source, output / UDPIPE)


class Word2Vec(TrainingStage):
    rule = "word2vec"
    corpus: Path
    settings: Word2VecSettings
    seed: int

    def run(self, output: Path, threads: int) -> None:
        train_word2vec(read_conllu(self.corpus / TRAIN), self.settings, self.seed, output / _FORMS)


class _TrainUDPipe(TrainingStage):
    component: ClassVar[Component]
    corpus: Path
    options: Options

    def named_files(self) -> list[Path]:
        return [Path(str(value)) for name, value in self.options.items() if "_file" in name]

    @property
    def passes(self) -> int:
        return int(self.options.get(*UDPIPE_PASSES[self.component]))

    def progress_in(self, line: str) -> Progress | None:
        found = _PASS.match(line)
        return Progress(int(found[1]), max(int(found[1]), self.passes)) if found else None


class _TrainComponent(_TrainUDPipe):
    tagger: Path | None = None
    form_embeddings: Path | None = None

    def run(self, output: Path, threads: int) -> None:
        train, dev = (list(read_conllu(self.corpus / name)) for name in (TRAIN, DEV))
        # Every system with a tagger is scored on these, and this is its first long job.
        if self.component == "tagger" and dev and not complete_in(dev, "head"):
            raise ElmolexError(
                "this system is scored on held-out trees, and no sentence has a HEAD for every "
                "word; name a dev set of whole trees, or train the system fast"
            )
        reuse: dict[Component, Path] = {"tagger": self.tagger / UDPIPE} if self.tagger else {}
        options = self.options
        if self.form_embeddings:
            options = options | embedding_options(self.form_embeddings / _FORMS)
        (output / UDPIPE).write_bytes(train_udpipe(train, dev, {self.component: options}, reuse))


class UDPipeTokenizer(_TrainComponent):
    rule = "udpipe_tokenizer"
    component = "tokenizer"


class UDPipeTagger(_TrainComponent):
    rule = "udpipe_tagger"
    component = "tagger"


class UDPipeParser(_TrainComponent):
    rule = "udpipe_parser"
    component = "parser"


class UDPipeTaggerFold(_TrainUDPipe):
    """Tags one fold of the training set with a tagger trained on the others."""

    rule = "udpipe_tagger_fold"
    component = "tagger"
    fold: int
    folds: int
    seed: int

    def run(self, output: Path, threads: int) -> None:
        sentences = list(read_conllu(self.corpus / TRAIN))
        rest, held_out = split_fold(sentences, self.fold, self.folds, self.seed)
        (output / UDPIPE).write_bytes(train_udpipe(rest, held_out, {"tagger": self.options}, {}))
        write_tagged(output / DEV, held_out, output)


class SegmentRawText(TrainingStage):
    """Makes a corpus folder of the language model's extra text, less what is scored."""

    rule = "segment_raw_text"
    texts: tuple[EncodedFile, ...]
    checked: Path
    tokenizer: Path
    tagger: Path
    scored: tuple[EncodedFile, ...] = ()

    def run(self, output: Path, threads: int) -> None:
        segment = UDPipe(self.tokenizer / UDPIPE).segment
        sentences = (s for text in self.texts for s in segment_text(read_chunks(*text), segment))
        left_out: list[str] = []
        kept = without_sentences(sentences, list(read_worded(self.scored)), left_out)
        write_tagged(output / TRAIN, kept, self.tagger)
        if left_out:
            message = "%d sentence(s) of the raw text are left out, as they are scored"
            log.info(message, len(left_out), extra=MILESTONE)


def write_tagged(path: Path, sentences: Iterable[Sentence], tagger: Path) -> None:
    model = UDPipe(tagger / UDPIPE)

    def tagged(sentence: Sentence) -> Sentence:
        model.tag(sentence.words)
        return sentence

    write_conllu(path, map(tagged, sentences))
