"""Training and running someone else's system, and checking what it wrote."""

import logging
import re
import resource
import shutil
import subprocess
import sys
from collections import deque
from collections.abc import Mapping
from pathlib import Path

from elmolex.config.external import filled_command
from elmolex.corpus.checks import read_trees
from elmolex.corpus.conllu import read_conllu, write_conllu
from elmolex.corpus.files import written_whole
from elmolex.errors import ElmolexError
from elmolex.stages import provenance
from elmolex.stages.base import Stage, unfinished_folder
from elmolex.stages.timing import Timing

log = logging.getLogger(__name__)
_MODEL = "model"
_LINES_SHOWN = 3
_FEWEST_SENTENCES_TO_SUSPECT = 20
_SCRIPT = re.compile(r"[^\s'\"<>|;&=]+\.(?:py|sh|pl|rb|js|jar|R|cfg|toml|ya?ml)(?![^\s'\";|&])")


class _Command(Stage):
    command: str
    values: dict[str, str]
    """For the placeholders that are not paths."""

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

    def execute(self, output: Path, threads: int) -> None:
        # It trains in place, as a model may store its own path.
        shutil.rmtree(output, ignore_errors=True)
        output.mkdir(parents=True)
        seconds = self._run(
            {"train": self.train, "dev": self.dev, "model": output / _MODEL}, threads
        )
        provenance.JobRecord.of(self.rule, threads, seconds).save(output)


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
        model = self.model / _MODEL if self.model else None
        paths = {"model": model, "text": self.text, "words": words, "output": written}
        seconds = self._run(paths, threads)
        if not written.is_file():
            raise ElmolexError(f"`{self.command}` wrote no file at {{output}}")
        count = _accept(written, self.gold, output)
        processor = f"{provenance.processor()}, {threads} thread(s) a job"
        Timing(cpu_seconds=seconds, words=count, comparable=True, processor=processor).save(output)
        shutil.rmtree(scratch)


class ExternalPredictions(Stage):
    rule, suffixes = "external_predictions", (".conllu", ".json")
    source: Path
    gold: Path
    from_text: bool

    def execute(self, output: Path, threads: int) -> None:
        _accept(self.source, self.gold, output)
        Timing().save(output)
        gold, given = (_words_of(path) for path in (self.gold, output))
        if self.from_text and gold == given and len(gold) >= _FEWEST_SENTENCES_TO_SUSPECT:
            log.warning(
                "%s has exactly the gold words and sentences, yet is scored as made from raw "
                "text; if it was made from gold words, set external.input to words",
                self.source,
            )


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
