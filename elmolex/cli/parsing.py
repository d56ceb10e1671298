"""The commands that apply a model."""

import logging
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, get_args

from typer import Argument, Option

from elmolex.cli.options import Device, Encoding, PrecisionOption, Threads, all_cores
from elmolex.cli.progress import with_progress
from elmolex.errors import ElmolexError
from elmolex.formats.files import STANDARD_INPUT, refuse_overwriting
from elmolex.formats.records import Columns
from elmolex.formats.word_table import TableFormat
from elmolex.pipeline.annotator import Annotator, Compute
from elmolex.pipeline.documents import annotate_bursts
from elmolex.pipeline.inputs import Inputs, find_files
from elmolex.pipeline.options import Options
from elmolex.pipeline.output import OutputFormat, format_of, model_files, render, write_documents
from elmolex.pipeline.reader import Reader
from elmolex.pipeline.sources import InputKind
from elmolex.pipeline.workers import collect_garbage_seldom
from elmolex.reporting import reported
from elmolex.segmentation.abbreviations import read_abbreviations
from elmolex.segmentation.given_tokens import TokenSeparator
from elmolex.store.finding import find_model

log = logging.getLogger(__name__)


def parse(
    model: Annotated[
        str,
        Argument(help="en, a model folder, a cached model's name, or hf://owner/name."),
    ],
    files: Annotated[
        list[Path] | None,
        Argument(
            help="Files, folders, or CSV, TSV or JSON Lines tables.  [default: standard input]"
        ),
    ] = None,
    kind: Annotated[
        InputKind | None,
        Option(
            "--input",
            help="Running text, a sentence per line, the same with words separated, or CoNLL-U."
            "  [default: conllu for what is named or laid out as CoNLL, else text]",
        ),
    ] = None,
    text_column: Annotated[
        str | None, Option(help="A table's column of texts.  [default: text]")
    ] = None,
    id_column: Annotated[
        str | None, Option(help="A table's column of ids.  [default: id, if there is one]")
    ] = None,
    skip_unreadable: Annotated[
        bool, Option("--skip-unreadable", help="List the files that cannot be read, and go on.")
    ] = False,
    output_format: Annotated[
        OutputFormat | None,
        Option(
            "--format",
            help="tsv, csv and jsonl have a row for each word."
            "  [default: by the name of -o, else conllu]",
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="[default: standard output]")
    ] = None,
    keep_tags: Annotated[
        bool, Option("--keep-tags", help="Keep the tags and lemmas of CoNLL-U input.")
    ] = False,
    keep_heads: Annotated[
        bool,
        Option(
            "--keep-heads", help="Keep the heads and relations of CoNLL-U input, and add the rest."
        ),
    ] = False,
    mark_predicted: Annotated[
        bool, Option("--mark-predicted", help="List each word's predicted columns in MISC.")
    ] = False,
    abbreviations: Annotated[
        Path | None, Option(help="A file of abbreviations, one a line, that end no sentence.")
    ] = None,
    join_hyphens: Annotated[
        bool, Option("--join-hyphens", help="Join words that are hyphenated at a line end.")
    ] = False,
    token_separator: Annotated[
        TokenSeparator,
        Option(help="With --input tokens. space keeps no-break spaces in tokens, and tab all."),
    ] = "whitespace",
    expand_tokens: Annotated[
        bool, Option("--expand-tokens", help="With --input tokens: split multiword tokens.")
    ] = False,
    style: Annotated[
        str | None,
        Option(help="For a model of several treebanks: whose conventions.  [default: the first's]"),
    ] = None,
    offsets: Annotated[bool, Option("--offsets", help="Add TokenRange to MISC.")] = False,
    confidence: Annotated[bool, Option("--confidence", help="Add ArcConfidence to MISC.")] = False,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "cpu",
    precision: PrecisionOption = "auto",
) -> None:
    """Parse text, tables of texts or CoNLL-U."""
    output = None if output == STANDARD_INPUT else output
    output_format = output_format or format_of(output)
    columns = Columns(text_column or "text", id_column) if text_column or id_column else None
    with reported(), ExitStack() as progress:
        options = Options(
            keep_tags=keep_tags,
            offsets=offsets,
            confidence=confidence,
            keep_heads=keep_heads,
            mark_predicted=mark_predicted,
            abbreviations=read_abbreviations(abbreviations, encoding) if abbreviations else (),
            join_hyphens=join_hyphens,
            token_separator=token_separator,
            expand_tokens=expand_tokens,
            style=style,
        )
        found = find_files(files or [STANDARD_INPUT], output_format in get_args(TableFormat))
        paths = [file.path for file in found]
        inputs = Inputs(found, kind, columns, encoding, skip_unreadable)
        if not skip_unreadable:
            inputs.check_names()
        collect_garbage_seldom()
        compute = Compute(device, threads or all_cores(), precision)
        annotator = Annotator(find_model(model), compute)
        listed = [abbreviations] if abbreviations else []
        refuse_overwriting(output, [*paths, *listed, *model_files(annotator.path)])
        inputs.check = Reader(annotator, options).check
        annotated = annotate_bursts(
            annotator, inputs.bursts(), options, len(found) > 1, compute.workers
        )
        # Output on the same terminal shows its own progress.
        if sys.stderr.isatty() and (output or not sys.stdout.isatty()):
            annotated = with_progress(annotated, paths, lambda: inputs.bytes_read, progress)
        if output:
            write_documents(annotated, output, output_format)
        else:
            for text in render(annotated, output_format):
                sys.stdout.buffer.write(text.encode())
                sys.stdout.buffer.flush()
        progress.close()
        if inputs.skipped:
            names = "".join(f"\n  {path}" for path in inputs.skipped)
            log.warning("skipped %d of %d files:%s", len(inputs.skipped), len(found), names)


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
    from elmolex.experiments.stages.tira_interface import ModelShelf, run_tira

    with reported():
        shelf = ModelShelf.in_folder(models)
        collect_garbage_seldom()
        compute = Compute(device, threads or all_cores(), precision)
        if failed := run_tira(input_dir, output_dir, shelf, presegmented, compute, encoding):
            raise ElmolexError(f"no output for {', '.join(failed)}")
