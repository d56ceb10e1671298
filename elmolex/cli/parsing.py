"""The commands that apply a model."""

import logging
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, get_args

from typer import Argument, Option

from elmolex.choices import InputKind, OutputFormat, StopAfter, TableFormat, TokenSeparator
from elmolex.cli.options import Device, Encoding, Plugins, PrecisionOption, Threads
from elmolex.errors import ElmolexError
from elmolex.processes import all_cores
from elmolex.reporting import reported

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
    stop_after: Annotated[
        StopAfter | None,
        Option(help="Run no later step, and leave its columns as given.  [default: the last]"),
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
    protect: Annotated[
        Path | None, Option(help="A file of tokens, one a line, that stay whole.")
    ] = None,
    protect_pattern: Annotated[
        list[str] | None,
        Option(metavar="REGEX", help="Each match is one token. Repeatable."),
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
    enhanced: Annotated[
        bool, Option(help="Fill DEPS, if the model has learnt enhanced dependencies.")
    ] = True,
    offsets: Annotated[bool, Option("--offsets", help="Add TokenRange to MISC.")] = False,
    confidence: Annotated[bool, Option("--confidence", help="Add ArcConfidence to MISC.")] = False,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "cpu",
    precision: PrecisionOption = "auto",
    plugins: Plugins = None,
) -> None:
    """Parse text, tables of texts or CoNLL-U."""
    from elmolex.cli.progress import with_progress
    from elmolex.formats.files import STANDARD_INPUT, refuse_overwriting
    from elmolex.formats.inputs import Inputs, find_files
    from elmolex.formats.output import format_of, render, write_documents
    from elmolex.formats.records import Columns
    from elmolex.pipeline.documents import annotate_documents
    from elmolex.pipeline.neural.loading import Compute
    from elmolex.pipeline.options import Options
    from elmolex.pipeline.pipeline import Pipeline
    from elmolex.pipeline.reader import Reader
    from elmolex.pipeline.workers import tune_memory_for_parsing
    from elmolex.segmentation.protected import abbreviation_fault, read_entries, token_fault
    from elmolex.store.finding import find_model
    from elmolex.store.folder import model_files

    output = None if output == STANDARD_INPUT else output
    output_format = output_format or format_of(output)
    columns = Columns(text_column or "text", id_column) if text_column or id_column else None
    with reported(), ExitStack() as progress:
        short = read_entries(abbreviations, encoding, abbreviation_fault) if abbreviations else ()
        whole = read_entries(protect, encoding, token_fault) if protect else ()
        options = Options.among(locals() | {"abbreviations": short, "protect": whole})
        found = find_files(files or [STANDARD_INPUT], output_format in get_args(TableFormat))
        paths = [file.path for file in found]
        inputs = Inputs(found, kind, columns, encoding, skip_unreadable)
        if not skip_unreadable:
            inputs.check_names()
        tune_memory_for_parsing()
        compute = Compute(device, threads or all_cores(), precision, plugins=tuple(plugins or ()))
        pipeline = Pipeline(find_model(model), compute)
        listed = map(Path, filter(None, [abbreviations, protect, *compute.plugins]))
        refuse_overwriting(output, [*paths, *listed, *model_files(pipeline.path)])
        sources = inputs.sources(Reader(pipeline, options).check)
        annotated = annotate_documents(pipeline, sources, options, len(found) > 1, compute.workers)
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
    plugins: Plugins = None,
) -> None:
    """Parse every test set of a shared-task input folder."""
    from elmolex.experiments.stages.tira_interface import ModelShelf, run_tira
    from elmolex.pipeline.neural.loading import Compute
    from elmolex.pipeline.workers import tune_memory_for_parsing

    with reported():
        shelf = ModelShelf.in_folder(models)
        tune_memory_for_parsing()
        compute = Compute(device, threads or all_cores(), precision, plugins=tuple(plugins or ()))
        if failed := run_tira(input_dir, output_dir, shelf, presegmented, compute, encoding):
            raise ElmolexError(f"no output for {', '.join(failed)}")
