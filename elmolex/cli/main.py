"""The `elmolex` command. Each subcommand imports what it needs, so that `--help` is quick."""

import json
import os
import signal
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from elmolex.cli.reporting import reported
from elmolex.corpus.files import STANDARD_INPUT
from elmolex.errors import ElmolexError
from elmolex.inference import documents
from elmolex.inference.annotator import Annotator, Compute
from elmolex.inference.workers import collect_garbage_seldom
from elmolex.network.settings import Precision

app = typer.Typer(
    help="Train Universal Dependencies parsers, parse text with them, and score the result.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Encoding = Annotated[str, Option(help="The encoding of the input files, such as cp1252 or utf-16.")]
Threads = Annotated[int | None, Option(min=1, help="How many cores to use.  [default: all]")]
Device = Annotated[str, Option(help="Where the networks run: cpu, cuda, cuda:1 or auto.")]
PrecisionOption = Annotated[
    Precision, Option(help="Of the networks; auto takes the fastest that suits the device.")
]


def _all_cores() -> int:
    """Those that a scheduler or `taskset` allows."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _show_version(asked: bool) -> None:
    if asked:
        print(f"elmolex {version('elmolex')}")
        raise typer.Exit


@app.callback()
def _start(
    _: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    # An ordinary exit removes a half-written output.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))


@app.command()
def train(
    train: Annotated[list[Path], Option(help="A treebank in CoNLL-U; repeat it for several.")],
    out: Annotated[Path, Option(help="The model folder to write.")],
    dev: Annotated[list[Path] | None, Option(help="A dev set; repeat it for several.")] = None,
    start_from: Annotated[
        Path | None, Option("--from", metavar="MODEL", help="Go on training this model.")
    ] = None,
    system: Annotated[
        str | None,
        Option(
            help="fast, best, paper, udpipe, or a YAML file that adapts one."
            "  [default: fast, or that of --from]"
        ),
    ] = None,
    lexicon: Annotated[Path | None, Option(help="A UDLexicons file or UniMorph table.")] = None,
    vectors: Annotated[Path | None, Option(help="A fastText .vec file.")] = None,
    raw_text: Annotated[Path | None, Option(help="More text for the language model.")] = None,
    udpipe_model: Annotated[Path | None, Option(help="Use this UDPipe model; train none.")] = None,
    language: Annotated[str | None, Option(help="[default: the start of --train's name]")] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a system setting.")
    ] = None,
    seed: Annotated[int, Option(min=0, help="Fixes the result on the same CPU.")] = 1,
    encoding: Encoding = "utf-8",
    resource_encoding: Annotated[
        str | None, Option(help="If that of the lexicon and vectors is not --encoding.")
    ] = None,
    threads: Threads = None,
    device: Device = "cpu",
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model at --out.")] = False,
) -> None:
    """Train a model on your own treebank."""
    from elmolex.experiment.single_model import train_model
    from elmolex.experiment.train_options import single_treebank_config

    files = {
        "train": train,
        "dev": dev,
        "start_from": start_from,
        "lexicon": lexicon,
        "vectors": vectors,
        "raw_text": raw_text,
        "udpipe_model": udpipe_model,
        "language": language,
        "encoding": encoding,
        "resource_encoding": resource_encoding,
    }
    cores = threads or _all_cores()
    with reported():
        config = single_treebank_config(files, system, assignments or (), seed, cores, device)
        if table := train_model(config, out, cores, overwrite).to_text():
            scored = "the dev set" if dev else "a held-out tenth of the treebank"
            print(f"\nF1 from the raw text of {scored}:\n\n{table}\n")
        else:
            print("No scores: the model may have learnt from every sentence.")
            hint = "" if udpipe_model else ", or hold out a tenth with --set hold_out=true"
            print(f"To get some, give --dev{hint}.")
        print(f"The model is in {out}")


@app.command()
def parse(
    model: Annotated[Path, Argument(help="A model folder.")],
    files: Annotated[
        list[Path] | None, Argument(help="One document each.  [default: standard input]")
    ] = None,
    kind: Annotated[
        documents.InputKind | None,
        Option(
            "--input",
            help="Running text, a sentence per line, the same with words separated, or CoNLL-U."
            "  [default: conllu for *.conllu, else text]",
        ),
    ] = None,
    output_format: Annotated[documents.OutputFormat, Option("--format")] = "conllu",
    output: Annotated[
        Path | None, Option("--output", "-o", help="[default: standard output]")
    ] = None,
    keep_tags: Annotated[
        bool, Option("--keep-tags", help="Keep the tags and lemmas of CoNLL-U input.")
    ] = False,
    offsets: Annotated[bool, Option("--offsets", help="Add TokenRange to MISC.")] = False,
    confidence: Annotated[bool, Option("--confidence", help="Add ArcConfidence to MISC.")] = False,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "cpu",
    precision: PrecisionOption = "auto",
) -> None:
    """Parse text or CoNLL-U."""
    paths = files or [STANDARD_INPUT]
    with reported():
        _check_paths(paths, output)
        sources = (documents.Source.of_file(path, kind, encoding) for path in paths)
        options = documents.Options(keep_tags, offsets, confidence)
        collect_garbage_seldom()
        compute = Compute(device, threads or _all_cores(), precision)
        annotated = documents.annotate_documents(
            Annotator(model, compute), sources, options, len(paths) > 1, compute.workers
        )
        if output and output != STANDARD_INPUT:
            documents.write_documents(annotated, output, output_format)
        else:
            for text in documents.render(annotated, output_format):
                sys.stdout.buffer.write(text.encode())
                sys.stdout.buffer.flush()


def _check_paths(inputs: list[Path], output: Path | None) -> None:
    """Fail now, and not after hours of parsing."""
    if output and output.is_dir():
        raise ElmolexError(f"{output}: is a folder; -o takes a file")
    for path in set(inputs) - {STANDARD_INPUT}:
        if not path.exists() or path.is_dir():
            raise ElmolexError(f"{path}: {'is a folder' if path.exists() else 'no such file'}")
        if output and output.is_file() and output.samefile(path):
            raise ElmolexError(f"{output}: the output would overwrite the input")


@app.command()
def evaluate(
    gold: Annotated[Path, Argument(help="The right annotation, in CoNLL-U.")],
    system: Annotated[Path, Argument(help="A parser's annotation of the same text.")],
    as_json: Annotated[bool, Option("--json", help="Print each metric's F1 as JSON.")] = False,
    encoding: Encoding = "utf-8",
    system_encoding: Annotated[str | None, Option(help="If SYSTEM's is not --encoding.")] = None,
) -> None:
    """Score a parse with the official CoNLL 2018 scorer."""
    from elmolex.experiment.scoring import Evaluation

    with reported():
        evaluation = Evaluation(gold, system, (encoding, system_encoding or encoding))
        print(json.dumps(evaluation.f1()) if as_json else evaluation.table(), flush=True)


@app.command()
def compare(
    gold: Annotated[Path, Argument(help="The right annotation, in CoNLL-U.")],
    a: Annotated[Path, Argument(help="One parser's annotation of the same text.")],
    b: Annotated[Path, Argument(help="Another's. Its words and sentences may differ.")],
    samples: Annotated[int, Option(min=100, max=1_000_000, help="Resamplings.")] = 10_000,
    seed: Annotated[int, Option(min=0, help="Fixes the resamplings.")] = 1,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
    encoding: Encoding = "utf-8",
    system_encoding: Annotated[str | None, Option(help="If A's and B's is not --encoding.")] = None,
) -> None:
    """Tell a real gain from noise, by a paired bootstrap of LAS, MLAS and BLEX."""
    from elmolex.experiment.bootstrap import Comparison
    from elmolex.experiment.scoring import Evaluation

    encodings = encoding, system_encoding or encoding
    with reported():
        first, second = (Evaluation(gold, path, encodings).alignment() for path in (a, b))
        comparison = Comparison(first, second, samples, seed)
        print(comparison.to_json() if as_json else comparison.to_text(), flush=True)


@app.command()
def tira(
    input_dir: Annotated[Path, Argument(help="The folder with metadata.json.")],
    output_dir: Annotated[Path, Argument(help="Where the CoNLL-U files go.")],
    models: Annotated[Path, Option(help="A folder of model folders, named by treebank.")],
    presegmented: Annotated[
        bool, Option("--presegmented", help="Start from psegmorfile, not from rawfile.")
    ] = False,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "cpu",
    precision: PrecisionOption = "auto",
) -> None:
    """Parse every test set of a shared-task input folder."""
    from elmolex.experiment.tira import ModelShelf, run_tira

    with reported():
        shelf = ModelShelf.in_folder(models)
        collect_garbage_seldom()
        compute = Compute(device, threads or _all_cores(), precision)
        if failed := run_tira(input_dir, output_dir, shelf, presegmented, compute, encoding):
            raise ElmolexError(f"no output for {', '.join(failed)}")


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(context: typer.Context) -> None:
    """Run the workflow in this folder.

    Every argument goes to Snakemake. It uses the folder's config.yaml, or else the sample's.
    """
    from elmolex.experiment.launch import snakemake_command, with_defaults

    with reported():
        os.execv(sys.executable, snakemake_command(with_defaults(context.args)))


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def papers(
    context: typer.Context,
    only: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="ablation, tagger, tags, epe or conll18; repeat it for several."
        ),
    ] = None,
) -> None:
    """Run and record both papers' experiments, then make their tables and figures.

    Other arguments go to Snakemake. The folder's config.yaml, or --configfile and --config, can
    name your own treebanks.
    """
    from elmolex.experiment.papers import run_papers

    with reported():
        run_papers(only or (), context.args)


@app.command()
def status(
    experiment: Annotated[
        str | None, Argument(help="Its name or its folder.  [default: the last one started]")
    ] = None,
) -> None:
    """Show each treebank's stage, epoch and best dev score in a run of the workflow."""
    from elmolex.experiment.status import Status

    with reported():
        print(Status.of_experiment(experiment).to_text(), flush=True)


@app.command()
def init(folder: Annotated[Path, Argument(metavar="[DIR]")] = Path()) -> None:
    """Write a starter config.yaml, and the sample data that it names."""
    from elmolex.experiment.launch import write_starter

    with reported():
        print(f"Wrote {write_starter(folder)}. Edit it, then run `elmolex run` in its folder.")
