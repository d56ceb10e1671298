"""The jobs that check a treebank's files. All systems share them."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from elmolex.evaluation.score_file import CV
from elmolex.experiments.planning.jobs import Jobs
from elmolex.experiments.planning.treebank import Treebank
from elmolex.experiments.stages.cross_validation import CheckFolds
from elmolex.experiments.stages.data import CheckTestSet, CheckTreebank, TreebankSplit
from elmolex.experiments.stages.overlap import EncodedFile, copies, stored_digests
from elmolex.store.folder import MANIFEST


class Corpora:
    def __init__(self, jobs: Jobs, seed: int) -> None:
        self._jobs, self._seed = jobs, seed
        self.of_parts: dict[str, Path] = {}
        """The job that makes each fold or share of a treebank, by that part's code."""
        self._digests = cache(partial(stored_digests, facts=jobs.facts))
        self._overlap = cache(lambda a, b: copies(self._digests(a), self._digests(b)).any())

    def training(self, treebank: Treebank) -> Path:
        """The folder of the training set and of the set that selects models."""
        files, jobs = treebank.files, self._jobs
        if part := self.of_parts.get(treebank.code):
            return part
        whole, extra = (*files.train, *files.dev), (*treebank.other_files, *files.dev[1:])
        stage = CheckTreebank(
            train=treebank.own_files,
            others=treebank.other_files,
            dev=_selecting_files(treebank),
            encoding=files.encoding,
            seed=self._seed,
            unseen=self._sharing(treebank.encoded(whole), treebank.unseen, treebank.may_overlap),
            tests=self._sharing(treebank.encoded(extra), treebank.tests, True),
        )
        folder = (jobs.shared if stage.unseen else jobs.named)(stage, treebank.code)
        jobs.words[folder] = treebank.train_words
        return folder

    def _sharing(
        self, files: Sequence[EncodedFile], scored: Sequence[EncodedFile], assumed: bool
    ) -> tuple[EncodedFile, ...]:
        """Those of `scored` that have a sentence of `files`. A download can only be guessed at.

        So borrowed data that shares none keeps the jobs that it has.
        """

        def shares(one: EncodedFile) -> bool:
            if any(self._jobs.maker(path) for path, _ in (*files, one)):
                return assumed
            return any(self._overlap(one, file) for file in files)

        return tuple(filter(shares, scored)) if files else ()

    def folds(self, treebank: Treebank) -> Path:
        """The folder from which the folds of a cross-validation are taken."""
        files = treebank.files
        stage = CheckFolds(
            own=treebank.own_files,
            others=treebank.other_files,
            dev=_selecting_files(treebank),
            encoding=files.encoding,
            corpus=self.training(treebank),
            start_manifest=files.start_from and files.start_from / MANIFEST,
        )
        return self._jobs.named(stage, treebank.code)

    def test(self, treebank: Treebank) -> Path:
        """The folder of the set that is only scored. No training job reads it."""
        stage = CheckTestSet(sources=treebank.test_files, encoding=treebank.files.encoding)
        folder = self._jobs.named(stage, treebank.code)
        self._jobs.words[folder] = treebank.train_words
        return folder

    def split(self, treebank: Treebank, split: str) -> Path:
        """`data/<treebank>/<split>.conllu`. Its raw text lies beside it."""
        corpus = {"test": self.test, CV: self.folds}.get(split, self.training)(treebank)
        stage = TreebankSplit(corpus=corpus, split=split)
        return self._jobs.add(stage, f"data/{treebank.code}/{split}.conllu")

    def splits(self, treebank: Treebank) -> list[Path]:
        files = treebank.files
        has = {
            "train": files.train,
            "dev": treebank.holds_out or _selecting_files(treebank),
            "test": treebank.test_files,
        }
        return [self.split(treebank, split) for split, present in has.items() if present]


def _selecting_files(treebank: Treebank) -> tuple[Path, ...]:
    return () if treebank.scored_on_dev else treebank.files.dev
