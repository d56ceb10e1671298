"""The jobs that check a treebank's files. All systems share them."""

from pathlib import Path

from elmolex.planning.jobs import Jobs
from elmolex.stages.data import CheckTestSet, CheckTreebank
from elmolex.stages.data_files import TreebankSplit
from elmolex.treebanks.treebank import Treebank


class Corpora:
    def __init__(self, jobs: Jobs, seed: int) -> None:
        self._jobs, self._seed = jobs, seed

    def training(self, treebank: Treebank) -> Path:
        """The folder of the training set and of the set that selects models."""
        if (folder := self._jobs.checked.get(treebank.code)) is None:
            files = treebank.files
            dev = () if treebank.scored_on_dev else files.dev
            stage = CheckTreebank(
                train=files.train, dev=dev, encoding=files.encoding, seed=self._seed
            )
            folder = self._jobs.add(stage, f"stages/{stage.rule}/{treebank.code}")
            self._jobs.checked[treebank.code] = folder
            self._jobs.words[folder] = treebank.train_words
        return folder

    def test(self, treebank: Treebank) -> Path:
        """The folder of the set that is only scored. No training job reads it."""
        stage = CheckTestSet(sources=scored_files(treebank), encoding=treebank.files.encoding)
        folder = self._jobs.add(stage, f"stages/{stage.rule}/{treebank.code}")
        self._jobs.words[folder] = treebank.train_words
        return folder

    def split(self, treebank: Treebank, split: str) -> Path:
        """`data/<treebank>/<split>.conllu`. Its raw text lies beside it."""
        corpus = self.test(treebank) if split == "test" else self.training(treebank)
        stage = TreebankSplit(corpus=corpus, split=split)
        return self._jobs.add(stage, f"data/{treebank.code}/{split}.conllu")

    def splits(self, treebank: Treebank) -> list[Path]:
        files = treebank.files
        has = {
            "train": files.train,
            "dev": files.train or (files.dev and not treebank.scored_on_dev),
            "test": scored_files(treebank),
        }
        return [self.split(treebank, split) for split, present in has.items() if present]


def scored_files(treebank: Treebank) -> tuple[Path, ...]:
    files = treebank.files
    return files.dev if treebank.scored_on_dev else (files.test,) if files.test else ()
