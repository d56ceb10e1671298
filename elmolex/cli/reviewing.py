"""The command that says what to correct, and what to annotate next."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from elmolex.cli.options import Assignments, Device, Encoding, Plugins, Seed, Threads
from elmolex.processes import all_cores
from elmolex.reporting import reported

_IN_A_TERMINAL, _ON_A_PAGE = 20, 100


def review(
    file: Annotated[Path, Argument(help="CoNLL-U, which may be partly annotated.")],
    model: Annotated[
        str | None, Option(help="Ask this model, unless it has trained on the sentences.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write an HTML page with the trees.")
    ] = None,
    limit: Annotated[
        int | None,
        Option(min=1, help="Of each list.  [default: 20; on a page 100; in JSON none]"),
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
    """Rank a treebank's likeliest errors, and the sentences most worth annotating next."""
    from elmolex.experiments.running.execution import check_writable
    from elmolex.experiments.single.reviewing import FoldOptions, review_file
    from elmolex.formats.files import display_name, refuse_overwriting, written_whole
    from elmolex.pipeline.neural.loading import Compute
    from elmolex.review.output import review_json, review_page, review_text
    from elmolex.store.finding import find_model
    from elmolex.store.folder import model_files

    with reported():
        if output:
            check_writable(output.absolute().parent)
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
        if output:
            page = review_page(found, limit or _ON_A_PAGE, display_name(file))
            with written_whole(output) as partial:
                partial.write_bytes(page.encode(errors="replace"))
        if as_json:
            sys.stdout.buffer.write(review_json(found, limit).encode())
        elif not output:
            sys.stdout.buffer.write(review_text(found, limit or _IN_A_TERMINAL).encode())
        sys.stdout.buffer.flush()
