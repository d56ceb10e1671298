"""ELMoLex beside UDPipe 1, and spaCy and Stanza where installed. For an idle Linux machine.

Every parser is a new process that turns the same raw text into full annotation, and its words per
second include its start-up. ELMoLex's model is `en`, or else those in MODELS: the folders `fast`,
`udpipe` and, for --best, `best`. A missing one is first trained on --train, with default options.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import distribution
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from packaging.requirements import Requirement
from tabulate import tabulate
from timed import Usage, measure, write_text

from elmolex.evaluation.scoring import Evaluation
from elmolex.experiments.stages.provenance import processor
from elmolex.formats.conllu import read_conllu
from elmolex.formats.rawtext import rebuild_text
from elmolex.store.folder import UDPIPE, read_manifest

_HERE = Path(__file__).resolve().parent
_OTHERS, _SHORT = _HERE / "other_parsers.py", _HERE / "short_sentences.py"
_SHORT_SENTENCE, _SHORT_SENTENCES = range(5, 11), 500
_COLUMNS = {
    "parser": "", "cores": "", "words/s": "", "range": "", "first row is faster by": ".2f",
    "short sentence, ms": ".1f", "start-up, s": ".2f", "peak MB": "", "installed MB": "",
    "LAS": ".1f",
}  # fmt: skip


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


def installed_megabytes(requirements: Iterable[str], *own: Path) -> int:
    """Of those libraries and all that they need, as they are installed here, and of `own` files."""
    files = {file for path in own for file in (path, *path.rglob("*"))}
    waiting, seen = list(map(Requirement, requirements)), set()
    while waiting:
        needed = waiting.pop()
        if needed.name not in seen and (not needed.marker or needed.marker.evaluate({"extra": ""})):
            seen.add(needed.name)
            found = distribution(needed.name)
            files.update(Path(file.locate()).resolve() for file in found.files or ())
            waiting += map(Requirement, found.requires or ())
    return round(sum(file.stat().st_size for file in files if file.is_file()) / 2**20)


class Contender(NamedTuple):
    name: str
    model: object
    words: int
    library: str | None = None
    """Its name in `other_parsers.py`, unless it is ELMoLex."""
    options: Sequence[str] = ()
    cores: Sequence[int] = (1,)
    scored: bool = False
    """Whether it has learnt from the treebank of --dev."""
    megabytes: int | None = None
    environment: Mapping[str, str] = {}

    def run(self, text: Path, output: Path, cores: int = 1) -> Usage:
        # -P keeps the working folder's package from hiding that of --release.
        own = ["-P", "-m", "elmolex", "parse", *self.options, self.model, text, "-o", output]
        other = [_OTHERS, self.library, self.model, text, output]
        return measure(other if self.library else own, cores, self.environment)

    def short_sentence(self, lines: Path, output: Path) -> float | None:
        if self.library or self.options:
            return None
        measure([_SHORT, self.model, lines, output], 1, self.environment)
        return float(output.read_text())


def contenders(arguments: argparse.Namespace) -> Iterator[Contender]:
    models, words = arguments.models, arguments.words
    model, name = (models / "fast", "fast") if models else ("en", "en")
    slim = tomllib.loads((_HERE.parent / "slim/pyproject.toml").read_text())["project"]
    size = installed_megabytes(slim["dependencies"], _HERE.parent / "elmolex")
    yield Contender(name, model, words, cores=arguments.cores, scored=True, megabytes=size)
    yield Contender(f"{name}, --no-enhanced", model, words, options=["--no-enhanced"])
    if arguments.fp32:
        yield Contender(f"{name}, fp32", model, words, options=["--precision=fp32"], scored=True)
    if release := arguments.release:
        path = {"PYTHONPATH": str(release)}
        yield Contender("en, earlier release", "en", words, scored=not models, environment=path)
    if models and arguments.best:
        yield Contender("best", models / "best", arguments.best, scored=True)
    if models:
        yield Contender("UDPipe 1", models / "udpipe" / UDPIPE, words, "udpipe", scored=True)
    if official := arguments.official_udpipe:
        size = installed_megabytes(["ufal.udpipe"], official)
        yield Contender("UDPipe 1, official", official, words, "udpipe", megabytes=size)
    for name in filter(find_spec, ("spacy", "stanza")):
        size = installed_megabytes([name], Path(model := getattr(arguments, name)))
        yield Contender(name, model, words, name, megabytes=size)


def parsing_rows(arguments: argparse.Namespace, scratch: Path) -> Iterator[list[object]]:
    """The parsers take turns, so that a slow spell of the machine falls on all of them."""
    output, started = scratch / "output", []
    texts = {words: scratch / f"{words}.txt" for words in (1, arguments.words, arguments.best or 1)}
    distinct = {words: write_text(path, arguments.text, words, 20) for words, path in texts.items()}
    print(f"{arguments.words:,} words, {arguments.words - distinct[arguments.words]:,} repeated")
    sentences = (sentence for treebank in arguments.text for sentence in read_conllu(treebank))
    short = (one.spelled_text() for one in sentences if len(one.words) in _SHORT_SENTENCE)
    (lines := scratch / "short.txt").write_text("\n".join(islice(short, _SHORT_SENTENCES)), "utf-8")
    for one in contenders(arguments):
        try:
            # The first start reads the libraries from disk, and compiles them.
            start_up = min(one.run(texts[1], output).seconds for _ in range(3))
        except subprocess.CalledProcessError:
            print(f"{one.name} does not start, and is left out", file=sys.stderr)
        else:
            las = _las(one, arguments.dev, scratch) if arguments.dev and one.scored else None
            pace = one.short_sentence(lines, output)
            started += [(one, cores, pace, start_up, las) for cores in one.cores]
    rounds = [
        [one.run(texts[one.words], output, cores) for one, cores, *_ in started]
        for _ in range(arguments.rounds)
    ]
    first = None
    for (one, cores, pace, start_up, las), *runs in zip(started, *rounds, strict=True):
        speeds = [round(one.words / usage.seconds) for usage in runs]
        first = first or median_low(speeds)
        speed = median_low(speeds), f"{min(speeds)} to {max(speeds)}", first / median_low(speeds)
        peak = round(max(usage.megabytes for usage in runs))
        yield [one.name, cores, *speed, pace, start_up, peak, one.megabytes, las]


def _las(one: Contender, gold: Path, scratch: Path) -> float:
    text, parsed = scratch / "dev.txt", scratch / "dev.conllu"
    text.write_text(rebuild_text(read_conllu(gold)), encoding="utf-8")
    one.run(text, parsed)
    return Evaluation(gold, parsed).f1()["LAS"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="?", metavar="MODELS")
    parser.add_argument("--train", type=Path, help="the models' treebank: reports training too")
    parser.add_argument("--dev", type=Path, help="its dev file: reports LAS from raw text too")
    parser.add_argument("--text", type=Path, nargs="+", help="CoNLL-U files whose text is parsed")
    parser.add_argument("--words", type=int, default=400_000)
    parser.add_argument("--rounds", type=int, default=3, help="words/s is their median")
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2], help="for the first model")
    parser.add_argument("--fp32", action="store_true", help="add the first model in torch")
    parser.add_argument("--best", type=int, metavar="WORDS", help="add best, on so many words")
    parser.add_argument("--release", type=Path, help="a checkout of an earlier ELMoLex")
    parser.add_argument("--official-udpipe", type=Path, help="a published UDPipe 1 model")
    parser.add_argument("--spacy", default="en_core_web_sm", help="a spaCy model, or its folder")
    parser.add_argument("--stanza", default="en", help="a language that Stanza has downloaded")
    arguments = parser.parse_args()
    if (arguments.train or arguments.best) and not arguments.models:
        parser.error("--train and --best need MODELS")
    print(processor(), flush=True)
    if arguments.train:
        header = ["training", "CPU seconds", "of which tokenizer", "treebank words/s"]
        print(tabulate(training_rows(arguments), header, floatfmt=".1f"), flush=True)
    if arguments.text:
        with tempfile.TemporaryDirectory() as scratch:
            # An installed package has its bytecode, and a checkout may not.
            os.environ.update(PYTHONPYCACHEPREFIX=scratch, PYTHONDONTWRITEBYTECODE="")
            rows = parsing_rows(arguments, Path(scratch))
            print(tabulate(rows, list(_COLUMNS), "github", floatfmt=list(_COLUMNS.values())))


if __name__ == "__main__":
    main()
