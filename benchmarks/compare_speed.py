"""ELMoLex beside UDPipe 1, and spaCy and Stanza where installed. For an idle Linux machine.

MODELS holds the model folders `fast`, `udpipe` and, for --best, `best`; a missing one is first
trained on --train, with default options. Every parser is a new process that turns the same raw text
into full annotation, and its words per second include its start-up.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from statistics import median, median_low
from typing import NamedTuple

from tabulate import tabulate
from timed import Usage, measure, write_text

import elmolex
from elmolex.evaluation.scoring import Evaluation
from elmolex.experiments.stages.provenance import processor
from elmolex.formats.conllu import read_conllu
from elmolex.formats.rawtext import rebuild_text
from elmolex.store.folder import UDPIPE, read_manifest

_OTHERS = Path(__file__).with_name("other_parsers.py")
# Each of torch's libraries is held to the instructions of a CPU with neither bf16 nor VNNI.
_AVX2_ONLY = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
}
_SHORT_SENTENCE, _SHORT_SENTENCES = range(5, 11), 500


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
    cores: Sequence[int] = (1,)
    scored: bool = True
    """Whether it has learnt from the models' treebank."""
    environment: Mapping[str, str] = {}

    def run(self, text: Path, output: Path, cores: int = 1) -> Usage:
        files = [text, *["-o"] * (self.command[0] != _OTHERS), output]
        return measure([*self.command, *files], cores, self.environment)


def contenders(arguments: argparse.Namespace) -> Iterator[Contender]:
    models, words = arguments.models, arguments.words
    parse: list[object] = ["-m", "elmolex", "parse"]
    yield Contender("fast", [*parse, models / "fast"], words, arguments.cores)
    in_fp32 = [*parse, "--precision", "fp32", models / "fast"]
    yield Contender("fast, AVX2 only", in_fp32, words, environment=_AVX2_ONLY)
    if arguments.best:
        yield Contender("best", [*parse, models / "best"], arguments.best)
    own = [_OTHERS, "udpipe", models / "udpipe" / UDPIPE]
    yield Contender("UDPipe 1", own, words)
    if official := arguments.official_udpipe:
        yield Contender("UDPipe 1, official", [_OTHERS, "udpipe", official], words, scored=False)
    for name in filter(find_spec, ("spacy", "stanza")):
        yield Contender(name, [_OTHERS, name, getattr(arguments, name)], words, scored=False)


def parsing_rows(arguments: argparse.Namespace, scratch: Path) -> Iterator[list[object]]:
    """The parsers take turns, so that a slow spell of the machine falls on all of them."""
    output, started = scratch / "output", []
    texts = {words: scratch / f"{words}.txt" for words in (1, arguments.words, arguments.best or 1)}
    distinct = {words: write_text(path, arguments.text, words, 20) for words, path in texts.items()}
    for one in contenders(arguments):
        try:
            # The first start reads the libraries from disk.
            start_up = min(one.run(texts[1], output).seconds for _ in range(2))
        except subprocess.CalledProcessError:
            print(f"{one.name} does not start, and is left out", file=sys.stderr)
        else:
            las = _las(one, arguments.dev, scratch) if arguments.dev and one.scored else None
            started += [(one, cores, start_up, las) for cores in one.cores]
    rounds = [
        [one.run(texts[one.words], output, cores) for one, cores, *_ in started]
        for _ in range(arguments.rounds)
    ]
    for (one, cores, start_up, las), *runs in zip(started, *rounds, strict=True):
        speeds = [round(one.words / usage.seconds) for usage in runs]
        figures = median_low(speeds), f"{min(speeds)} to {max(speeds)}", start_up
        peak = round(max(usage.megabytes for usage in runs))
        yield [one.name, cores, one.words, one.words - distinct[one.words], *figures, peak, las]


def _las(one: Contender, gold: Path, scratch: Path) -> float:
    text, parsed = scratch / "dev.txt", scratch / "dev.conllu"
    text.write_text(rebuild_text(read_conllu(gold)), encoding="utf-8")
    one.run(text, parsed)
    return Evaluation(gold, parsed).f1()["LAS"]


def short_sentence_milliseconds(model: Path, treebanks: Sequence[Path]) -> float:
    """The median over different sentences, each of which is one call."""
    sentences = (sentence for treebank in treebanks for sentence in read_conllu(treebank))
    short = (one.spelled_text() for one in sentences if len(one.words) in _SHORT_SENTENCE)
    loaded, seconds = elmolex.load(model, threads=1), []
    for text in list(islice(short, _SHORT_SENTENCES)):
        started = time.perf_counter()
        loaded.parse(text)
        seconds.append(time.perf_counter() - started)
    return 1000 * median(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path)
    parser.add_argument("--train", type=Path, help="the models' treebank: reports training too")
    parser.add_argument("--dev", type=Path, help="its dev file: reports LAS from raw text too")
    parser.add_argument("--text", type=Path, nargs="+", help="CoNLL-U files whose text is parsed")
    parser.add_argument("--words", type=int, default=400_000)
    parser.add_argument("--rounds", type=int, default=3, help="words/s is their median")
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2], help="for fast")
    parser.add_argument("--best", type=int, metavar="WORDS", help="add best, on so many words")
    parser.add_argument("--official-udpipe", type=Path, help="a published UDPipe 1 model")
    parser.add_argument("--spacy", default="en_core_web_sm", help="an installed spaCy model")
    parser.add_argument("--stanza", default="en", help="a language that Stanza has downloaded")
    arguments = parser.parse_args()
    print(processor(), flush=True)
    if arguments.train:
        header = ["training", "CPU seconds", "of which tokenizer", "treebank words/s"]
        print(tabulate(training_rows(arguments), header, floatfmt=".1f"), flush=True)
    if arguments.text:
        header = ["parsing", "cores", "words", "repeated", "words/s", "range", "start-up s"]
        with tempfile.TemporaryDirectory() as scratch:
            rows = parsing_rows(arguments, Path(scratch))
            print(tabulate(rows, [*header, "MB", "LAS"], floatfmt=".1f"))
        milliseconds = short_sentence_milliseconds(arguments.models / "fast", arguments.text)
        print(f"A sentence of 5 to 10 words through a loaded fast model: {milliseconds:.1f} ms")


if __name__ == "__main__":
    main()
