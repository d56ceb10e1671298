"""The commands that apply a model."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from elmolex.cli.options import Device, Encoding, PrecisionOption, Threads, all_cores
from elmolex.cli.reporting import reported
from elmolex.corpus.files import STANDARD_INPUT
from elmolex.errors import ElmolexError
from elmolex.inference import documents
from elmolex.inference.annotator import Annotator, Compute
from elmolex.inference.options import Options
from elmolex.inference.sources import InputKind, Source
from elmolex.inference.workers import collect_garbage_seldom


def parse(
    model: Annotated[Path, Argument(help="A model folder.")],
    files: Annotated[
        list[Path] | None, Argument(help="One document each.  [default: standard input]")
    ] = None,
    kind: Annotated[
        InputKind | None,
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
        sources = (Source.of_file(path, kind, encoding) for path in paths)
        options = Options(keep_tags=keep_tags, offsets=offsets, confidence=confidence)
        collect_garbage_seldom()
        compute = Compute(device, threads or all_cores(), precision)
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
    from elmolex.stages.tira_interface import ModelShelf, run_tira

    with reported():
        shelf = ModelShelf.in_folder(models)
        collect_garbage_seldom()
        compute = Compute(device, threads or all_cores(), precision)
        if failed := run_tira(input_dir, output_dir, shelf, presegmented, compute, encoding):
            raise ElmolexError(f"no output for {', '.join(failed)}")
