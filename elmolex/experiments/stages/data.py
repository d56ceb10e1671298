"""Checking the user's files, and turning them into clean ones for the later stages."""

import logging
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.experiments.stages.base import (
    DEV,
    NETWORK,
    REFINEMENT,
    TEST,
    TRAIN,
    TRANSFORMER,
    Stage,
    TrainingStage,
)
from elmolex.experiments.stages.overlap import EncodedFile, read_worded, save_digests, without
from elmolex.formats.checks import mend_feats, read_gold, warn_of_other_relations
from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.formats.files import read_chunks, written_whole
from elmolex.formats.folds import sample
from elmolex.formats.partial import check_trainable, hold_out, read_dev, read_training
from elmolex.formats.rawtext import rebuild_text, restore_spacing
from elmolex.formats.sentence import Sentence
from elmolex.formats.sniffing import format_by_name, format_by_start, is_annotated, read_head
from elmolex.formats.styles import OWN_STYLE, mark_style, style_of, styles_of_files
from elmolex.formats.withheld import with_text
from elmolex.lexicon.files import read_lexicon
from elmolex.lexicon.lexicon import Lexicon
from elmolex.lexicon.vectors import read_vec
from elmolex.segmentation.supplied import read_tokenization
from elmolex.store.credits import Credit, credits_of
from elmolex.store.encoders import located
from elmolex.store.folder import (
    LEXICON,
    PARSER,
    SEGMENTER,
    UDPIPE,
    VECTORS,
    check_files,
    read_manifest,
)
from elmolex.strict import Strict
from elmolex.treebanks.credits import credits_for
from elmolex.treebanks.routes import FEWEST_SENTENCES_TO_DIVIDE

log = logging.getLogger(__name__)
_SOURCE = "elmolex_source"


class CheckTreebank(TrainingStage):
    """Check a treebank's training and dev sets, and hold out a dev set if it has none."""

    rule = "check_treebank"
    train: tuple[Path, ...]
    dev: tuple[Path, ...]
    encoding: str
    seed: int
    others: tuple[Path, ...] = ()
    """Training files that are not the treebank's own, of which nothing is held out."""
    tests: tuple[EncodedFile, ...] = ()
    """Scored files, whose sentences are taken out of those others."""
    unseen: tuple[EncodedFile, ...] = ()
    """Scored files, whose sentences are taken out of everything."""

    def credits(self) -> list[Credit]:
        return credits_for((*self.train, *self.others, *self.dev))

    def run(self, output: Path, threads: int) -> None:
        own, others, dev = read_corpus(self.train, self.others, self.dev, self.encoding)
        given = len(own + others + dev)
        own, others, dev = self._without_scored(own, others, dev)
        if own or others:
            check_trainable(own + others)
        mend_feats(own + others)
        warn_of_other_relations(own + others)
        has_dev = bool(dev)
        if own and not has_dev and len(own + others) >= FEWEST_SENTENCES_TO_DIVIDE:
            own, dev = hold_out(own, self.seed)
        train = own + without(others, dev)
        counts = [f"{len(train if has_dev else train + dev)} training sentences"]
        if has_dev:
            counts.append(f"{len(dev)} for dev")
        if left_out := given - len(train + dev):
            counts.append(f"{left_out} more are left out, as they are scored")
        log.info(", ".join(counts))
        save_digests(train + dev, output)
        write_conllu(output / DEV, dev)
        if train:
            write_conllu(output / TRAIN, train)

    def _without_scored(
        self, own: list[Sentence], others: list[Sentence], dev: list[Sentence]
    ) -> tuple[list[Sentence], list[Sentence], list[Sentence]]:
        unseen, tests = list(read_worded(self.unseen)), list(read_worded(self.tests))
        if own and not (own := without(own, unseen)):
            scored = ", ".join(str(path) for path, _ in self.unseen)
            raise ElmolexError(f"{self.train[0]}: all its sentences are scored, in {scored}")
        own_dev = [one for one in dev if style_of(one) == OWN_STYLE]
        other_dev = [one for one in dev if style_of(one) != OWN_STYLE]
        dev = without(own_dev + without(other_dev, tests), unseen)
        return own, without(others, unseen + tests), dev


def read_corpus(
    own: Sequence[Path], others: Sequence[Path], dev: Sequence[Path], encoding: str
) -> tuple[list[Sentence], list[Sentence], list[Sentence]]:
    """The sentences of each group of files, with their spacing and their treebank's style."""
    styles = styles_of_files(own, others, dev)

    def read(
        paths: Sequence[Path], reader: Callable[[Path, str], list[Sentence]]
    ) -> list[Sentence]:
        found = []
        for path in paths:
            restore_spacing(sentences := with_text(reader(path, encoding)))
            mark_style(sentences, styles.get(path, OWN_STYLE))
            found += sentences
        return found

    return read(own, read_training), read(others, read_training), read(dev, read_dev)


class CheckTestSet(TrainingStage):
    """Check the set that is scored, and rebuild its raw text."""

    rule = "check_test_set"
    sources: tuple[Path, ...]
    encoding: str

    def run(self, output: Path, threads: int) -> None:
        sentences = [one for path in self.sources for one in read_gold(path, self.encoding)]
        write_conllu(output / TEST, sentences)
        (output / TEST).with_suffix(".txt").write_bytes(rebuild_text(sentences).encode())
        log.info("%d sentences", len(sentences))


class TreebankSplit(Stage):
    """A checked file, at the path where other systems and users' rules find it."""

    rule, suffixes = "treebank_split", (".conllu", ".txt")
    corpus: Path
    split: str

    def execute(self, output: Path, threads: int) -> None:
        with written_whole(output) as partial:
            shutil.copyfile(self.corpus / f"{self.split}.conllu", partial)
        with written_whole(output.with_suffix(".txt")) as text:
            text.write_bytes(rebuild_text(read_conllu(output)).encode())


class CheckStartModel(TrainingStage):
    """Copies a model's parts under the names that the stages which make such parts give them."""

    rule = "check_start_model"
    manifest: Path

    def credits(self) -> list[Credit]:
        return credits_of(read_manifest(self.manifest.parent))

    def run(self, output: Path, threads: int) -> None:
        model = self.manifest.parent
        check_files(model, manifest := read_manifest(model))
        shutil.copytree(model / PARSER, output / NETWORK)
        for name in filter(manifest.holds, (UDPIPE, LEXICON, VECTORS)):
            shutil.copyfile(model / name, output / name)
        if manifest.holds(SEGMENTER):
            shutil.copytree(model / SEGMENTER, output / SEGMENTER)
        (output / REFINEMENT).write_text(manifest.refinement.model_dump_json(), encoding="utf-8")
        if pinned := manifest.transformer:
            (output / TRANSFORMER).write_text(
                located(pinned, model).model_dump_json(), encoding="utf-8"
            )


class CheckRawText(TrainingStage):
    rule = "check_raw_text"
    texts: tuple[EncodedFile, ...]

    def run(self, output: Path, threads: int) -> None:
        for path, encoding in self.texts:
            head, chunks = read_head(read_chunks(path, encoding))
            other = format_by_name(path) or format_by_start(head)
            if kind := "CoNLL-U or the like" if is_annotated(head) else other:
                raise ElmolexError(f"{path}: is {kind}, where raw text is needed")
            log.info("%s: %d characters", path, sum(map(len, chunks)))


class CheckTokenization(TrainingStage):
    """Finds the tokens that another tool made in the raw test text."""

    rule = "check_tokenization"
    source: Path
    encoding: str
    corpus: Path

    def run(self, output: Path, threads: int) -> None:
        text = (self.corpus / TEST).with_suffix(".txt").read_bytes().decode()
        write_conllu(output / TEST, read_tokenization(self.source, self.encoding, text))


class CompileLexicon(TrainingStage):
    """Read a lexicon, and measure how much of the training set it covers."""

    rule = "compile_lexicon"
    source: Path
    encoding: str
    corpus: Path | None = None
    may_be_empty: bool = False
    """A download is, for a language that the collection lacks."""

    def run(self, output: Path, threads: int) -> None:
        if self.may_be_empty and not self.source.stat().st_size:
            Lexicon().save(output / LEXICON)
            return
        read_lexicon(self.source, self.encoding, _training_forms(self.corpus)).save(
            output / LEXICON
        )


class CompileVectors(TrainingStage):
    rule = "compile_vectors"
    source: Path
    encoding: str
    corpus: Path | None = None
    limit: int

    def run(self, output: Path, threads: int) -> None:
        forms = _training_forms(self.corpus)
        vectors = read_vec(self.source, self.limit, {*forms, *map(str.lower, forms)}, self.encoding)
        vectors.save(output / VECTORS)
        covered = sum(vectors.find(form) is not None for form in forms)
        log.info("%d vectors, for %d of %d training forms", len(vectors.rows), covered, len(forms))


def _training_forms(corpus: Path | None) -> Counter[str]:
    sentences = read_conllu(corpus / TRAIN) if corpus else ()
    return Counter(word.form for sentence in sentences for word in sentence.words)


class Source(Strict):
    folder: Path
    whole: bool = False
    """Train on its held-out tenth too."""


class ConcatenateSources(TrainingStage):
    """Join the treebanks that a parser is transferred from. Each sentence names its source."""

    rule = "concatenate_sources"
    corpora: tuple[Source, ...]
    sentences: int | None
    """The most that each gives for training."""
    seed: int

    def run(self, output: Path, threads: int) -> None:
        limits = {TRAIN: self.sentences, DEV: self.sentences and dev_share(self.sentences)}
        for name, limit in limits.items():
            write_conllu(output / name, self._joined(name, limit))

    def _joined(self, name: str, limit: int | None) -> Iterator[Sentence]:
        for number, source in enumerate(self.corpora):
            files = {TRAIN: (TRAIN, DEV), DEV: ()}[name] if source.whole else (name,)
            sentences = [one for file in files for one in read_conllu(source.folder / file)]
            for sentence in sample(sentences, limit, self.seed):
                sentence.comments.insert(0, f"# {_SOURCE} = {number}")
                yield sentence


def source_of(sentence: Sentence) -> int:
    """Its treebank's place among the `corpora` of `ConcatenateSources`."""
    return int(sentence.comment(_SOURCE) or 0)


class MixTreebanks(TrainingStage):
    rule = "mix_treebanks"
    corpora: tuple[Path, ...]
    sentences: int
    seed: int

    def run(self, output: Path, threads: int) -> None:
        for name, limit in ((TRAIN, self.sentences), (DEV, dev_share(self.sentences))):
            parts = (sample(list(read_conllu(c / name)), limit, self.seed) for c in self.corpora)
            write_conllu(output / name, (sentence for part in parts for sentence in part))


def dev_share(amount: int) -> int:
    """How many dev sentences or words of a treebank go with so many for training."""
    return max(1, amount // 10)
