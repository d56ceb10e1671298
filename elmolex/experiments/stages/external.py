"""Training and running someone else's system, and checking what it wrote."""

import logging
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Mapping
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.experiments.config.external import filled_command
from elmolex.experiments.stages import provenance
from elmolex.experiments.stages.base import Stage, unfinished_folder
from elmolex.experiments.stages.timing import Timing
from elmolex.formats.checks import read_trees
from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.formats.files import written_whole

log = logging.getLogger(__name__)
MODEL = "model"
_LINES_SHOWN = 3
_SCRIPT = re.compile(r"[^\s'\"<>|;&=]+\.(?:py|sh|pl|rb|js|jar|R|cfg|toml|ya?ml)(?![^\s'\";|&])")


class _Command(Stage):
    command: str
    values: dict[str, str]
    """For the placeholders that are not paths."""
    depends_on: tuple[Path, ...] = ()

    def named_files(self) -> list[Path]:
        """The program, scripts and settings files that the command names."""
        words = [self.command.split()[0].strip("'\""), *_SCRIPT.findall(self.command)]
        return [path for path in map(Path, words) if path.is_file()]

    def _run(self, paths: Mapping[str, Path | None], threads: int) -> float:
        """Returns the CPU seconds of the command and of all that it waited for."""
        # In full, so that the command may change its folder.
        given = {name: path.absolute() for name, path in paths.items() if path}
        command = filled_command(self.command, {**self.values, **given, "threads": threads})
        log.info("running %s", command)
        started, last = _seconds_of_children(), deque[str](maxlen=_LINES_SHOWN)
        with subprocess.Popen(
            ["bash", "-eo", "pipefail", "-c", command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as process:
            for line in process.stdout or ():
                sys.stderr.write(line)
                if line.strip():
                    last.append(f"\n    {line.strip()}")
        if status := process.returncode:
            how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
            raise ElmolexError(f"`{self.command}` {how}{':' if last else ''}{''.join(last)}")
        return _seconds_of_children() - started


def _seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class ExternalTrain(_Command):
    rule = "external_train"
    train: Path
    dev: Path
    """Empty if there are too few sentences to hold any out."""
    whole: bool = False
    """Whether `dev` was held out of `train`, and goes back in."""

    def check_replaceable(self, output: Path) -> None:
        own = MODEL, provenance.JOB_RECORD, ".snakemake_timestamp"
        if others := sorted(path for path in output.glob("*") if path.name not in own):
            raise ElmolexError(f"{others[0]} is not part of the model and would be lost; move it")

    def execute(self, output: Path, threads: int) -> None:
        # It trains in place, as a model may store its own path.
        shutil.rmtree(output, ignore_errors=True)
        output.mkdir(parents=True)
        with tempfile.TemporaryDirectory() as scratch:
            train = self.train
            if self.whole:
                train = Path(scratch, train.name)
                train.write_bytes(self.train.read_bytes() + self.dev.read_bytes())
            dev = self.dev if self.dev.stat().st_size else train
            seconds = self._run({"train": train, "dev": dev, "model": output / MODEL}, threads)
        provenance.JobRecord.of(self, threads, seconds).save(output)


class ExternalParse(_Command):
    rule, suffixes = "external_parse", (".conllu", ".json")
    model: Path | None = None
    text: Path | None = None
    """Without it, the system is given the gold words."""
    gold: Path

    def execute(self, output: Path, threads: int) -> None:
        # Snakemake deletes a failed job's output, and the user will want to look at this one.
        shutil.rmtree(scratch := unfinished_folder(output), ignore_errors=True)
        scratch.mkdir(parents=True)
        words, written = None if self.text else scratch / "words.conllu", scratch / "output.conllu"
        if words:
            write_conllu(words, (one.without_annotation() for one in read_conllu(self.gold)))
        model = self.model / MODEL if self.model else None
        paths = {"model": model, "text": self.text, "words": words, "output": written}
        seconds = self._run(paths, threads)
        if not written.is_file():
            raise ElmolexError(f"`{self.command}` wrote no file at {{output}}")
        count = _accept(written, self.gold, output)
        processor = f"{provenance.processor()}, {threads} thread(s) a job"
        timing = Timing(cpu_seconds=seconds, words=count, comparable=True, processor=processor)
        timing.save(output, self)
        shutil.rmtree(scratch)


class ExternalPredictions(Stage):
    rule, suffixes = "external_predictions", (".conllu", ".json")
    source: Path
    gold: Path
    input_is_stated: bool
    is_upload: bool = False
    """A team's missing or invalid file is its result, and no fault of the run."""

    def execute(self, output: Path, threads: int) -> None:
        try:
            _accept(self.source, self.gold, output)
        except ElmolexError as error:
            if not self.is_upload:
                raise
            log.warning("counts as 0: %s", error)
            with written_whole(output) as partial:
                partial.touch()
            Timing(failure=str(error)).save(output, self)
            return
        if not self.input_is_stated and _words_of(output) == _words_of(self.gold):
            output.unlink()
            raise ElmolexError(
                f"{self.source} has exactly the gold words and sentences; set external.input to "
                "words if it was made from those, or to text if it was made from raw text"
            )
        Timing().save(output, self)


def _words_of(path: Path) -> list[list[str]]:
    return [[word.form for word in sentence.words] for sentence in read_conllu(path)]


def _accept(prediction: Path, gold: Path, output: Path) -> int:
    """Keep a clean copy of a prediction that the scorer can take, and count its words."""
    from elmolex.evaluation.scoring import Evaluation

    Evaluation(gold, prediction)
    sentences = read_trees(prediction)
    with written_whole(output) as partial:
        write_conllu(partial, sentences)
    return sum(len(sentence.words) for sentence in sentences)
