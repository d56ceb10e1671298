"""ELMoLex beside UDPipe 1, and spaCy and Stanza where installed. For an idle Linux machine.

MODELS holds the model folders `fast`, `udpipe` and, for --best, `best`; a missing one is first
trained on --train, with default options. Every parser is a new process that turns the same raw text
into full annotation, and its words per second include its start-up.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from tabulate import tabulate
from timed import Usage, measure, write_text

from elmolex.corpus.conllu import read_conllu
from elmolex.inference.folder import UDPIPE, read_manifest
from elmolex.stages.provenance import processor

_OTHERS = Path(__file__).with_name("other_parsers.py")


def training_rows(arguments: argparse.Namespace) -> Iterator[list[object]]:
    """From the CPU time that each model records of the jobs that made it."""
    words = sum(len(sentence.words) for sentence in read_conllu(arguments.train))
    files = ["--train", arguments.train, *(["--dev", arguments.dev] if arguments.dev else [])]
    for system in ("fast", "udpipe", *["best"] * bool(arguments.best)):
        if not (model := arguments.models / system).exists():
            measure(["-m", "elmolex", "train", *files, "--system", system, "--out", model], 1)
        record = read_manifest(model).provenance
        seconds = record["training_cpu_seconds"]
        by_rule = record["training_cpu_seconds_by_rule"]
        segmenter = by_rule.get("segmenter", 0) + by_rule.get("udpipe_tokenizer", 0)
        yield [system, seconds, segmenter, words / seconds]


class Contender(NamedTuple):
    name: str
    command: list[object]
    """The input and output files follow it."""
    words: int
    paragraph: int = 20
    cores: Sequence[int] = (1,)


def contenders(arguments: argparse.Namespace) -> Iterator[Contender]:
    models, words = arguments.models, arguments.words
    parse: list[object] = ["-m", "elmolex", "parse", "--precision", arguments.precision]
    yield Contender("fast", [*parse, models / "fast"], words, cores=arguments.cores)
    yield Contender("udpipe", [_OTHERS, "udpipe", models / "udpipe" / UDPIPE], words)
    for name in filter(find_spec, ("spacy", "stanza")):
        yield Contender(name, [_OTHERS, name, getattr(arguments, name)], words)
    if words := arguments.best:
        best = [*parse, models / "best"]
        transformer = read_manifest(models / "best").transformer
        assert transformer
        yield Contender("best", best, words)
        yield Contender("best, given sentences", [*best, "--input", "lines"], words, 1)
        yield Contender("its whole encoder", [_OTHERS, "encoder", transformer.model], words, 1)


def parsing_rows(arguments: argparse.Namespace, scratch: Path) -> Iterator[list[object]]:
    """The parsers take turns, so that a slow spell of the machine falls on all of them."""
    text = scratch / "text.txt"

    def run(one: Contender, words: int, cores: int) -> tuple[int, Usage]:
        distinct = write_text(text, arguments.text, words, one.paragraph)
        command = [*one.command, text, *["-o"] * (one.command[0] != _OTHERS), scratch / "output"]
        return words - distinct, measure(command, cores)

    entries: list[tuple[Contender, int, float]] = []
    for one in contenders(arguments):
        try:
            # The first start reads the libraries from disk.
            start_up = min(run(one, 1, 1)[1].seconds for _ in range(2))
        except subprocess.CalledProcessError:
            print(f"{one.name} does not start, and is left out", file=sys.stderr)
        else:
            entries += [(one, cores, start_up) for cores in one.cores]
    rounds = [
        [run(one, one.words, cores) for one, cores, _ in entries] for _ in range(arguments.rounds)
    ]
    for (one, cores, start_up), *runs in zip(entries, *rounds, strict=True):
        speeds = [round(one.words / usage.seconds) for _, usage in runs]
        figures = median_low(speeds), f"{min(speeds)} to {max(speeds)}", start_up
        peak = round(max(usage.megabytes for _, usage in runs))
        yield [one.name, cores, one.words, runs[0][0], *figures, peak]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path)
    parser.add_argument("--train", type=Path, help="the models' treebank: reports training too")
    parser.add_argument("--dev", type=Path)
    parser.add_argument("--text", type=Path, nargs="+", help="CoNLL-U files whose text is parsed")
    parser.add_argument("--words", type=int, default=200_000)
    parser.add_argument("--rounds", type=int, default=3, help="words/s is their median")
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2], help="for fast")
    parser.add_argument("--best", type=int, metavar="WORDS", help="add best, on so many words")
    parser.add_argument("--precision", default="auto", help="for fast and best")
    parser.add_argument("--spacy", default="en_core_web_sm", help="an installed spaCy model")
    parser.add_argument("--stanza", default="en", help="a language that Stanza has downloaded")
    arguments = parser.parse_args()
    print(processor(), flush=True)
    if arguments.train:
        header = ["training", "CPU seconds", "of which tokenizer", "treebank words/s"]
        print(tabulate(training_rows(arguments), header, floatfmt=".1f"), flush=True)
    if arguments.text:
        header = ["parsing", "cores", "words", "repeated", "words/s", "range", "start-up s", "MB"]
        with tempfile.TemporaryDirectory() as scratch:
            print(tabulate(parsing_rows(arguments, Path(scratch)), header, floatfmt=".1f"))


if __name__ == "__main__":
    main()
