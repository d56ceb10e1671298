"""Judging an English parser by TEES's event extraction on BioNLP 2009, as EPE did."""

import json
import logging
import re
import shutil
import tarfile
from collections.abc import Sequence
from pathlib import Path
from tempfile import mkdtemp

from elmolex.errors import ElmolexError
from elmolex.evaluation.extraction import Extraction
from elmolex.evaluation.negation_corpus import word_nodes
from elmolex.experiments.stages.downstream import ScoreDownstream, call, parse_texts
from elmolex.formats.files import read_chunks
from elmolex.pipeline.pipeline import Pipeline

log = logging.getLogger(__name__)
SVM_FILES = ("svm_multiclass_learn", "svm_multiclass_classify")
SCORER_FILES = ("a2-normalize.pl", "generate-task-specific-a2-file.pl", "a2-evaluate.pl")
_TOTAL = re.compile(r"\[ALL-TOTAL\]=+" + r"\D+(\d+)" * 4)
_SCORER, _STAND_IN_ABSTRACTS = "the event scorer", 20
# For Python 2. The three costs are those that TEES's own script for EPE notes.
_RUN_TEES = """
import os, socket, subprocess, sys
os.dup2(os.open("tees.log", os.O_WRONLY | os.O_CREAT), 2)
def refuse(*arguments, **options):
    sys.exit("TEES may not use the network")
socket.getaddrinfo = refuse
os.setpgrp = lambda: None  # or it would outlive a cancelled job
os.environ["TEES_SETTINGS"] = "DISABLED"
sys.path.insert(0, sys.argv[1])
from Utils import Download, Settings
Download.download = refuse
Settings.SVM_MULTICLASS_DIR = here = os.getcwd()
from Detectors.EventDetector import EventDetector
from Detectors.Preprocessor import Preprocessor
from Utils.Connection.UnixConnection import UnixConnection
from train import train
check = EventDetector.checkStep
def in_turn(self, jobDir, jobName, stdout=None):  # TEES would poll, and trust the times of `ps`
    job = self._writeJobFile(jobDir, jobName)
    script = self.makeJobScript(self._getScript(), jobDir, jobName)
    subprocess.check_call("exec >&2; " + script, shell=True)
    return job
UnixConnection.submit = in_turn
EventDetector.checkStep = lambda self, step, *rest: (  # one model is enough
    "COMBINED" not in step and check(self, step, *rest))
for name in "train", "devel", "test":
    Preprocessor(["LOAD", "SPLIT_NAMES", "FIND_HEADS", "SAVE"]).process(name, "GE09-%s.xml" % name)
fixed = {"trigger": "c=150000", "edge": "c=7500", "unmerging": "c=2500", "recall": "0.7"}
train("tees", "GE09.1", parse="McCC", corpusDir=here, classifierParams=fixed, log=None,
      connection="connection=Unix", bioNLPSTParams="convert", omitSteps="DEVEL:EMPTY:TEST")
from classify import classify
classify(here + "/GE09-test.xml", "model-devel", here + "/found", omitSteps="PREPROCESS")
"""


class ScoreEvents(ScoreDownstream):
    """`train` and `test` hold each abstract's .txt, its proteins in .a1 and its events in .a2."""

    task = "events"
    tees: Path
    """Its train.py."""
    python2: Path
    svm: tuple[Path, ...]
    scorer: tuple[Path, ...]

    def score(self, pipeline: Pipeline, folder: Path) -> Extraction:
        # First, so that a faulty scorer shows before hours of training.
        _copy(self.test, folder / "gold")
        self._prepare(folder, "gold")
        # TEES puts paths into shell commands unquoted.
        if not re.fullmatch(r"[\w./-]+", str(work := Path(mkdtemp()).resolve()), re.ASCII):
            work.rmdir()
            raise ElmolexError(f"TEES cannot work in {work}: set TMPDIR to a plainer path")
        log.info("TEES works in %s, and writes tees.log there", work)
        try:
            self._extract(pipeline, work)
            with tarfile.open(work / "found-events.tar.gz") as archive:
                archive.extractall(folder / "found", filter="data")
            self._prepare(folder, "found")
            counts = self._counts(folder)
        except ElmolexError as error:
            raise ElmolexError(f"{error}\nTEES's files are kept in {work}") from None
        shutil.copyfile(work / "tees.log", folder / "tees.log")
        shutil.rmtree(work, ignore_errors=True)
        return Extraction.of(counts)

    def _extract(self, pipeline: Pipeline, work: Path) -> None:
        # TEES wants a dev set, with nothing to choose. It never gets the scored events.
        sets = {
            "train": self.train,
            "devel": sorted(self.train)[: 3 * _STAND_IN_ABSTRACTS],
            "test": [path for path in self.test if path.suffix != ".a2"],
        }
        for split, files in sets.items():
            _hand_over(pipeline, files, work / split)
        for program in self.svm:
            (work / program.name).symlink_to(program.absolute())
        command = [str(self.python2.absolute()), "-BE", "-", str(self.tees.absolute().parent)]
        call("TEES", command, work, _RUN_TEES.encode(), log="tees.log")

    def _prepare(self, folder: Path, side: str) -> None:
        normalize, generate, _ = (["perl", str(path.absolute())] for path in self.scorer)
        paths = [f"{side}/{path.name}" for path in self.test if path.suffix == ".a2"]
        call(_SCORER, [*normalize, "-eu", "-g", "gold", *paths], folder)
        call(_SCORER, [*generate, "-e", "-t1", *paths], folder)

    def _counts(self, folder: Path) -> list[list[float]]:
        """By the official scorer for each abstract: task 1, approximate span and recursive."""
        evaluate = ["perl", str(self.scorer[-1].absolute())]
        counts = []
        for file in (path.name for path in self.test if path.suffix == ".a2"):
            report = call(_SCORER, [*evaluate, "-sp", "-g", "gold", f"found/{file}.t1"], folder)
            if not (total := _TOTAL.search(report)):
                raise ElmolexError(f"{_SCORER}'s report on {file} has no row 'ALL-TOTAL'")
            counts.append(list(map(float, total.groups())))
        return counts


def _hand_over(pipeline: Pipeline, files: Sequence[Path], folder: Path) -> None:
    _copy(files, folder)
    abstracts = [path for path in files if path.suffix == ".txt"]
    texts = ((str(path), "".join(read_chunks(path))) for path in abstracts)
    for path, sentences in zip(abstracts, parse_texts(pipeline, texts), strict=True):
        # TEES would read a token's whole text for each word that shares its span.
        graphs = ({"id": i, "nodes": [*word_nodes(one)]} for i, one in enumerate(sentences, 1))
        (folder / f"{path.stem}.epe").write_text("".join(f"{json.dumps(g)}\n" for g in graphs))


def _copy(files: Sequence[Path], folder: Path) -> None:
    folder.mkdir()
    for path in files:
        shutil.copyfile(path, folder / path.name)
