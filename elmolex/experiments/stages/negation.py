"""Judging an English parser by Sherlock's negation resolution, as EPE 2017 did."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.evaluation.negation import Negation
from elmolex.evaluation.negation_corpus import NegationText, project, read_negation, scorer_files
from elmolex.experiments.stages.base import TrainingStage
from elmolex.experiments.stages.prediction import open_pipeline
from elmolex.formats.sentence import Sentence
from elmolex.formats.sources import Source
from elmolex.pipeline.documents import annotate_documents
from elmolex.pipeline.options import Options
from elmolex.pipeline.pipeline import Pipeline

SCORES = "negation.json"
SHERLOCK_FILES = (
    "sherlock.py",
    "patterns/scope.pattern",
    "patterns/event.pattern",
    "evaluation/eval.cd-sco.pl",
)
_PREDICTED, _SCORED = "predicted.sem", ("whole-gold.sem", "whole-predicted.sem")
_LINES_SHOWN = 5


class ScoreNegation(TrainingStage):
    """Parse the negation corpus, and train and score Sherlock on the parses."""

    rule = "score_negation"
    model: Path
    train: Path
    test: tuple[Path, ...]
    sherlock: tuple[Path, ...]
    """Those of `SHERLOCK_FILES`."""
    wapiti: Path
    supplied_tokenization: bool = False
    device: str = "cpu"
    plugins: tuple[str, ...] = ()

    def run(self, output: Path, threads: int) -> None:
        pipeline = open_pipeline(self.model, self.device, threads, self.plugins)
        corpora = {"train": read_negation([self.train]), "test": read_negation(self.test)}
        for name, corpus in corpora.items():
            graphs, lost = project(corpus, parsed := self._parse(pipeline, corpus))
            (output / f"{name}.txt").write_bytes(corpus.text.encode())
            (output / f"{name}.epe").write_text("".join(f"{json.dumps(g)}\n" for g in graphs))
        files = scorer_files(corpora["test"], parsed, self._sherlock(output))
        for name, text in zip(_SCORED, files, strict=True):
            (output / name).write_text(text, encoding="utf-8")
        (output / "report.txt").write_text(report := self._score(output), encoding="utf-8")
        (output / SCORES).write_text(Negation.of(report, lost).model_dump_json(), encoding="utf-8")

    def _parse(self, pipeline: Pipeline, corpus: NegationText) -> list[Sentence]:
        if self.supplied_tokenization:
            pipeline.annotate([sentence.words for sentence in corpus.sentences])
            return corpus.sentences
        source = Source([corpus.text], "text", "the negation corpus")
        return list(filter(None, annotate_documents(pipeline, [source], Options())))

    def _sherlock(self, folder: Path) -> str:
        script, scopes, events, _ = (path.absolute() for path in self.sherlock)
        options = {
            "training": "train.epe",
            "testing": "test.epe",
            "pos": "xpos",
            "lemma": "lemma",
            "pattern_scope": scopes,
            "pattern_event": events,
            "wapiti": self.wapiti.absolute(),
            "target": "sherlock",
            "output": _PREDICTED,
        }
        arguments = [f"--{name}={value}" for name, value in options.items()]
        # Sherlock sends its errors to its own log.
        _call(
            "Sherlock", [sys.executable, "-B", str(script), *arguments], folder, log="sherlock/log"
        )
        return (folder / _PREDICTED).read_text("utf-8")

    def _score(self, folder: Path) -> str:
        # Perl has refused `defined(@{...})` since 5.22. It was true of a list with items.
        code = re.sub(rb"defined\(@\{([^{}]*)\}\)", rb"@{\1 // []}", self.sherlock[-1].read_bytes())
        files = ["-g", _SCORED[0], "-s", _SCORED[1]]
        return _call("the negation scorer", ["perl", "-", *files], folder, code)


def _call(
    name: str, command: Sequence[str], folder: Path, given: bytes = b"", log: str = ""
) -> str:
    environment = os.environ | {"PYTHONUTF8": "1"}
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, input=given, capture_output=True
        )
    except OSError as error:
        raise ElmolexError(f"{name} needs {command[0]}: {error.strerror}") from None
    if done.returncode:
        own = (folder / log).read_bytes() if (folder / log).is_file() else b""
        lines = (done.stderr + own).decode(errors="replace").splitlines()[-_LINES_SHOWN:]
        raise ElmolexError("\n    ".join([f"{name} ended with status {done.returncode}:", *lines]))
    return done.stdout.decode(errors="replace")
