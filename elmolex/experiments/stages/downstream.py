"""The hand-over of an English parser's analyses to a downstream system, as in EPE."""

import json
import os
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import ClassVar

from pydantic import BaseModel

from elmolex.errors import ElmolexError
from elmolex.experiments.stages.base import TrainingStage
from elmolex.experiments.stages.prediction import open_pipeline
from elmolex.formats.sentence import Sentence
from elmolex.formats.sources import Source
from elmolex.pipeline.documents import annotate_documents
from elmolex.pipeline.options import Options
from elmolex.pipeline.pipeline import Pipeline

SCORES = "scores.json"
_LINES_SHOWN = 5


class ScoreDownstream(TrainingStage):
    """Parse a task's corpus, and train and score the task's system on the parses."""

    rule = "score_downstream"
    task: ClassVar[str]
    """Its key in the config and in a score file."""
    model: Path
    train: tuple[Path, ...]
    test: tuple[Path, ...]
    device: str = "cpu"
    plugins: tuple[str, ...] = ()

    def run(self, output: Path, threads: int) -> None:
        scores = self.score(open_pipeline(self.model, self.device, threads, self.plugins), output)
        (output / SCORES).write_text(json.dumps({self.task: scores.model_dump()}))

    def score(self, pipeline: Pipeline, folder: Path) -> BaseModel:
        raise NotImplementedError


def parse_texts(pipeline: Pipeline, texts: Iterable[tuple[str, str]]) -> Iterator[list[Sentence]]:
    """The sentences of each text, which comes after its name."""
    sources = [Source([text], "text", name) for name, text in texts]
    parsed = annotate_documents(pipeline, sources, Options())
    for _ in sources:
        yield list(filter(None, takewhile(bool, parsed)))


def call(
    name: str, command: Sequence[str | Path], folder: Path, given: bytes = b"", log: str = ""
) -> str:
    """Run an outside program in a folder. `log` is a file there to which it sends its errors."""
    environment = os.environ | {"PYTHONUTF8": "1", "PERL_HASH_SEED": "0"}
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
