"""The command that draws trees."""

import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from elmolex.cli.options import Encoding
from elmolex.errors import ElmolexError
from elmolex.reporting import reported


def show(
    file: Annotated[Path, Argument(help="CoNLL-U, which may be partly annotated; - for a pipe.")],
    second: Annotated[
        Path | None, Argument(help="Another annotation of the same text, to compare with.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write an HTML page, and print nothing.")
    ] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Draw a file's trees, or two files' trees with their differences marked."""
    from elmolex.drawing.html import trees_page
    from elmolex.drawing.sentences import drawings_of, drawings_of_both
    from elmolex.drawing.terminal import printable, tree_text
    from elmolex.formats.conllu import read_conllu
    from elmolex.formats.files import display_name, refuse_overwriting, written_whole
    from elmolex.formats.sentence import Sentence

    def read(path: Path) -> Iterator[Sentence]:
        sentences = read_conllu(path, encoding)
        if (first := next(sentences, None)) is None:
            raise ElmolexError(f"{display_name(path)}: holds no sentence")
        return chain([first], sentences)

    paths = [file, second] if second else [file]
    with reported():
        refuse_overwriting(output, paths)
        files = list(map(read, paths))
        drawings = (
            drawings_of_both(list(files[0]), list(files[1])) if second else drawings_of(files[0])
        )
        if output:
            page = trees_page(list(drawings), [display_name(path) for path in paths])
            with written_whole(output) as partial:
                partial.write_bytes(page.encode(errors="replace"))
            return
        differing = []
        for drawing in drawings:
            differing.append(drawing.differs)
            sys.stdout.buffer.write(f"{tree_text(drawing)}\n".encode())
        if second:
            count = f"{sum(differing):,} of {len(differing):,} differ"
            sides = f"Left: {display_name(file)}. Right: {display_name(second)}."
            sys.stdout.buffer.write(f"{count}, at ✗. {printable(sides)}\n".encode(errors="replace"))
        sys.stdout.buffer.flush()
