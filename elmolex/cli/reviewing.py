"""The commands that say what to correct, and that take the corrections back."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from elmolex.cli.options import Assignments, Device, Encoding, Plugins, Seed, Threads
from elmolex.errors import ElmolexError
from elmolex.processes import all_cores
from elmolex.reporting import reported

_IN_A_TERMINAL, _IN_A_FILE = 20, 100


def review(
    file: Annotated[Path, Argument(help="CoNLL-U, which may be partly annotated.")],
    model: Annotated[
        str | None, Option(help="Ask this model, unless it has trained on the sentences.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="Write an HTML page with the trees; or, if it is named .conllu, "
            "a copy of the file with the doubts in MISC.",
        ),
    ] = None,
    limit: Annotated[
        int | None,
        Option(min=1, help="Of the doubts.  [default: 20; with -o 100; in JSON none]"),
    ] = None,
    folds: Annotated[int, Option(min=2, max=100, help="With no model, train so many.")] = 5,
    system: Annotated[
        str | None, Option(help="For the folds: fast, best, or a YAML file that adapts one.")
    ] = None,
    start_from: Annotated[
        str | None, Option("--from", metavar="MODEL", help="Start the folds from this model.")
    ] = None,
    lexicon: Annotated[Path | None, Option(help="A lexicon for the folds.")] = None,
    assignments: Assignments = None,
    seed: Seed = 1,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "cpu",
    plugins: Plugins = None,
) -> None:
    """Rank a treebank's likeliest errors."""
    from elmolex.experiments.running.execution import check_writable
    from elmolex.experiments.single.reviewing import FoldOptions, review_file
    from elmolex.formats.conllu import is_conllu, read_conllu
    from elmolex.formats.files import display_name, refuse_overwriting, written_whole
    from elmolex.formats.output import write_documents
    from elmolex.pipeline.neural.loading import Compute
    from elmolex.review.output import review_json, review_page, review_text, with_doubts
    from elmolex.store.finding import find_model
    from elmolex.store.folder import model_files

    with reported():
        if output:
            check_writable(output.absolute().parent)
            if is_conllu(output) and (file.is_fifo() or str(file) == "-"):
                raise ElmolexError(f"{display_name(file)}: a pipe cannot be copied; name a file")
        folder, start = (find_model(name) if name else None for name in (model, start_from))
        models = [path for one in (folder, start) if one for path in model_files(one)]
        refuse_overwriting(output, map(Path, filter(None, [file, lexicon, system, *models])))
        options = FoldOptions(folds, system, assignments or (), start, lexicon, seed)
        found = review_file(
            file,
            encoding,
            folder,
            options,
            Compute(device, threads or all_cores(), plugins=tuple(plugins or ())),
        )
        if output and is_conllu(output):
            marked = with_doubts(found, limit or _IN_A_FILE, read_conllu(file, encoding))
            write_documents(marked, output, "conllu")
        elif output:
            page = review_page(found, limit or _IN_A_FILE, display_name(file))
            with written_whole(output) as partial:
                partial.write_bytes(page.encode(errors="replace"))
        if as_json:
            sys.stdout.buffer.write(review_json(found, limit).encode())
        elif not output:
            sys.stdout.buffer.write(review_text(found, limit or _IN_A_TERMINAL).encode())
        sys.stdout.buffer.flush()


def merge(
    treebank: Annotated[Path, Argument(help="CoNLL-U, which is not changed.")],
    files: Annotated[list[Path], Argument(help="CoNLL-U with corrected or new sentences.")],
    output: Annotated[Path, Option("--output", "-o", help="The new treebank.")],
    checked: Annotated[
        bool, Option("--checked", help="You have checked all of FILES: drop their Predicted marks.")
    ] = False,
    edited_text: Annotated[
        bool, Option("--edited-text", help="A correction may change its sentence's text.")
    ] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Put corrected sentences back into a treebank by sent_id, and add new ones."""
    from elmolex.formats.files import refuse_overwriting
    from elmolex.formats.output import write_documents
    from elmolex.review.merging import merge_files

    with reported():
        refuse_overwriting(output, [treebank, *files])
        merged = merge_files(treebank, files, encoding, checked, edited_text)
        write_documents(merged, output, "conllu")
