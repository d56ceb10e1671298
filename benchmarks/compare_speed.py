"""`fast` beside UDPipe 1, and spaCy and Stanza where installed. For an idle Linux machine.

MODELS holds the model folders `fast` and `udpipe`; a missing one is first trained on --train, with
default options. Every parser is a new process that turns the same raw text into full annotation.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from tabulate import tabulate
from timed import measure, write_text

from elmolex.corpus.conllu import read_conllu
from elmolex.experiment.provenance import processor
from elmolex.inference.folder import UDPIPE, read_manifest

_OTHERS = Path(__file__).with_name("other_parsers.py")


def training_rows(arguments: argparse.Namespace) -> Iterator[list[object]]:
    """From the CPU time that each model records of the jobs that made it."""
    words = sum(len(sentence.words) for sentence in read_conllu(arguments.train))
    files = ["--train", arguments.train, *(["--dev", arguments.dev] if arguments.dev else [])]
    for system in ("fast", "udpipe"):
        if not (model := arguments.models / system).exists():
            measure(["-m", "elmolex", "train", *files, "--system", system, "--out", model], 1)
        record = read_manifest(model).provenance
        seconds = record["training_cpu_seconds"]
        segmenter = record["training_cpu_seconds_by_rule"].get("udpipe_tokenizer", 0)
        yield [system, seconds, segmenter, words / seconds]


def parsing_rows(arguments: argparse.Namespace, text: Path) -> Iterator[list[object]]:
    short, output = text.with_name("short.txt"), text.with_name("output")
    write_text(short, arguments.text[:1], 1, paragraphs=True)
    fast = ["-m", "elmolex", "parse", "--precision", arguments.precision, "-o", output]
    others = {
        "udpipe": arguments.models / "udpipe" / UDPIPE,
        "spacy": find_spec("spacy") and arguments.spacy,
        "stanza": find_spec("stanza") and arguments.stanza,
    }

    def command(name: str, path: Path) -> list[object]:
        if name == "fast":
            return [*fast, arguments.models / "fast", path]
        return [_OTHERS, name, others[name], path, output]

    for name in ("fast", *filter(others.get, others)):
        try:
            # The first start reads the libraries from disk.
            start_up = min(measure(command(name, short), 1).seconds for _ in range(2))
        except subprocess.CalledProcessError:
            print(f"{name} does not start, and is left out", file=sys.stderr)
            continue
        for cores in arguments.cores if name == "fast" else [1]:
            seconds, megabytes = measure(command(name, text), cores)
            yield [name, cores, round(arguments.words / seconds), start_up, round(megabytes)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path)
    parser.add_argument("--train", type=Path, help="the models' treebank: reports training too")
    parser.add_argument("--dev", type=Path)
    parser.add_argument("--text", type=Path, nargs="+", help="CoNLL-U files whose text is parsed")
    parser.add_argument("--words", type=int, default=200_000)
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2], help="for fast")
    parser.add_argument("--precision", default="auto", help="for fast")
    parser.add_argument("--spacy", default="en_core_web_sm", help="an installed spaCy model")
    parser.add_argument("--stanza", default="en", help="a language that Stanza has downloaded")
    arguments = parser.parse_args()
    print(processor(), flush=True)
    if arguments.train:
        header = ["training", "CPU seconds", "of which tokenizer", "treebank words/s"]
        print(tabulate(training_rows(arguments), header, floatfmt=".1f"), flush=True)
    if arguments.text:
        with tempfile.TemporaryDirectory() as scratch:
            text = Path(scratch, "text.txt")
            distinct = write_text(text, arguments.text, arguments.words, paragraphs=True)
            print(f"\n{arguments.words:,} words, of which the first {distinct:,} repeat nothing")
            header = ["parsing", "cores", "words/s with start-up", "start-up s", "peak MB"]
            print(tabulate(parsing_rows(arguments, text), header, floatfmt=".1f"))


if __name__ == "__main__":
    main()
