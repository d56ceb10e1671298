"""Judging an English parser by Sherlock's negation resolution, as EPE 2017 did."""

import json
import re
import sys
from pathlib import Path

from elmolex.evaluation.negation import Negation
from elmolex.evaluation.negation_corpus import NegationText, project, read_negation, scorer_files
from elmolex.experiments.stages.downstream import ScoreDownstream, call, parse_texts
from elmolex.formats.sentence import Sentence
from elmolex.pipeline.pipeline import Pipeline

SHERLOCK_FILES = (
    "sherlock.py",
    "patterns/scope.pattern",
    "patterns/event.pattern",
    "evaluation/eval.cd-sco.pl",
)
_PREDICTED, _SCORED = "predicted.sem", ("whole-gold.sem", "whole-predicted.sem")


class ScoreNegation(ScoreDownstream):
    task = "negation"
    sherlock: tuple[Path, ...]
    """Those of `SHERLOCK_FILES`."""
    wapiti: Path
    supplied_tokenization: bool = False

    def score(self, pipeline: Pipeline, folder: Path) -> Negation:
        corpora = {"train": read_negation(self.train), "test": read_negation(self.test)}
        for name, corpus in corpora.items():
            graphs, lost = project(corpus, parsed := self._parse(pipeline, corpus))
            (folder / f"{name}.txt").write_bytes(corpus.text.encode())
            (folder / f"{name}.epe").write_text("".join(f"{json.dumps(g)}\n" for g in graphs))
        files = scorer_files(corpora["test"], parsed, self._sherlock(folder))
        for name, text in zip(_SCORED, files, strict=True):
            (folder / name).write_text(text, encoding="utf-8")
        (folder / "report.txt").write_text(report := self._score(folder), encoding="utf-8")
        return Negation.of(report, lost)

    def _parse(self, pipeline: Pipeline, corpus: NegationText) -> list[Sentence]:
        if self.supplied_tokenization:
            pipeline.annotate([sentence.words for sentence in corpus.sentences])
            return corpus.sentences
        return next(parse_texts(pipeline, [("the negation corpus", corpus.text)]))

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
        call("Sherlock", [sys.executable, "-B", script, *arguments], folder, log="sherlock/log")
        return (folder / _PREDICTED).read_text("utf-8")

    def _score(self, folder: Path) -> str:
        # Perl has refused `defined(@{...})` since 5.22. It was true of a list with items.
        code = re.sub(rb"defined\(@\{([^{}]*)\}\)", rb"@{\1 // []}", self.sherlock[-1].read_bytes())
        files = ["-g", _SCORED[0], "-s", _SCORED[1]]
        return call("the negation scorer", ["perl", "-", *files], folder, code)
