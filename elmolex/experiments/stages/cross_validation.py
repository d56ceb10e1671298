"""The stages of a cross-validation: making the folds, scoring each, and pooling them."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.evaluation.score_file import CV
from elmolex.experiments.stages.base import DEV, TEST, TRAIN, Stage, TrainingStage
from elmolex.experiments.stages.data import read_corpus
from elmolex.experiments.stages.held_out import ScoreHeldOut
from elmolex.experiments.stages.learning_curve import share_of
from elmolex.experiments.stages.timing import Timing
from elmolex.formats.checks import mend_feats
from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.formats.files import written_whole
from elmolex.formats.partial import hold_out, is_annotated, scorable
from elmolex.formats.rawtext import rebuild_text
from elmolex.formats.sentence import Sentence
from elmolex.store.trained_on import MOST_SHARE_SEEN, trained_on
from elmolex.training.blocks import assign_blocks, split_block, without_copies
from elmolex.treebanks.routes import FEWEST_SENTENCES_TO_DIVIDE

OUT_OF_FOLD = "out-of-fold"
"""The prediction that has every sentence of the treebank, finished or not, from its gold words."""
_OWN, _OTHERS, _HELD_OUT = "own.conllu", "others.conllu", "held-out.conllu"


class CheckFolds(TrainingStage):
    """Keep the sentences that are cross-validated apart from those that are only trained on."""

    rule = "check_folds"
    own: tuple[Path, ...]
    others: tuple[Path, ...]
    dev: tuple[Path, ...]
    encoding: str
    corpus: Path
    """The check of the same files, which has said what is wrong with them."""
    start_manifest: Path | None = None

    def run(self, output: Path, threads: int) -> None:
        with _unlogged():
            own, others, dev = read_corpus(self.own, self.others, self.dev, self.encoding)
            mend_feats(own + others)
        if self.start_manifest:
            _refuse_if_seen(self.start_manifest.parent, list(filter(is_annotated, own)))
        parts = {_OWN: own, _OTHERS: others, DEV: dev, f"{CV}.conllu": scorable(own)}
        for name, sentences in parts.items():
            write_conllu(output / name, sentences)


@contextmanager
def _unlogged() -> Iterator[None]:
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


def _refuse_if_seen(model: Path, own: Sequence[Sentence]) -> None:
    if len(seen := trained_on(model, own) or ()) > MOST_SHARE_SEEN * len(own):
        raise ElmolexError(
            f"{model} has trained on {len(seen):,} of the {len(own):,} annotated sentences, so "
            "no fold would be held out; start from another model, or from none"
        )


class SplitFold(TrainingStage):
    """Make one fold a treebank of its own, with a training, a dev and a test set."""

    rule = "split_fold"
    checked: Path
    fold: int
    folds: int
    share: float = 1
    seed: int

    def run(self, output: Path, threads: int) -> None:
        own, others, dev = (list(read_conllu(self.checked / n)) for n in (_OWN, _OTHERS, DEV))
        rest, held_out = split_block(own, self.fold, self.folds)
        rest = share_of(rest, self.share, self.seed)
        write_conllu(output / _OWN, filter(is_annotated, rest))
        others, dev = without_copies(others, held_out), without_copies(dev, held_out)
        if not any(map(is_annotated, rest + others)):
            raise ElmolexError(f"fold {self.fold + 1} leaves no other sentence to train on")
        if not dev and rest and len(rest + others) >= FEWEST_SENTENCES_TO_DIVIDE:
            rest, dev = hold_out(rest, self.seed)
        finished = set(map(id, scorable(own)))
        test = [sentence for sentence in held_out if id(sentence) in finished]
        train = rest + others
        parts = {TRAIN: train, DEV: dev, TEST: test, _HELD_OUT: held_out}
        for name, sentences in parts.items():
            write_conllu(output / name, sentences)
        (output / TEST).with_suffix(".txt").write_bytes(rebuild_text(test).encode())


class ScoreFold(ScoreHeldOut):
    """Parse a fold with the model that did not train on it, and run the official scorer."""

    rule = "score_fold"
    share: float = 1

    def run(self, output: Path, threads: int) -> None:
        if not (gold := self.corpus / TEST).stat().st_size:
            raise ElmolexError("there are fewer whole trees than folds, so this one has none")
        self.predict(self.corpus / _HELD_OUT, output / f"{OUT_OF_FOLD}.conllu", threads)
        sentences = sum(1 for _ in read_conllu(self.corpus / _OWN))
        self.save_scores(gold, output / CV, threads, self.share, sentences)


class PoolFolds(Stage):
    """Joins the folds' predictions of the kind that the output is named after."""

    rule, suffixes = "pool_folds", (".conllu", ".json")
    checked: Path
    folds: tuple[Path, ...]

    def execute(self, output: Path, threads: int) -> None:
        parts = [read_conllu(fold / output.name) for fold in self.folds]
        if output.stem == OUT_OF_FOLD:
            own = list(read_conllu(self.checked / _OWN))
            pooled = [next(parts[fold]) for fold in assign_blocks(own, len(parts))]
        else:
            pooled = [sentence for part in parts for sentence in part]
        if output.stem == CV:
            _renumber(pooled)
        with written_whole(output) as partial:
            write_conllu(partial, pooled)
        timings = [Timing.of(fold / output.name) for fold in self.folds]
        totals = {key: sum(getattr(t, key) for t in timings) for key in ("cpu_seconds", "words")}
        timings[0].model_copy(update=totals).save(output, self)


def _renumber(sentences: Sequence[Sentence]) -> None:
    """Each fold's text was parsed as a document of its own, counted from 1."""
    for number, sentence in enumerate(sentences, 1):
        sentence.comments = [
            f"# sent_id = {number}" if comment.startswith("# sent_id") else comment
            for comment in sentence.comments
        ]
