"""How far a long parse has come, shown on a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from elmolex.formats.files import COMPRESSED
from elmolex.formats.sentence import Sentence

_LONG_BYTES, _LONG_WORDS = 50_000, 10_000


def _total_bytes(paths: Sequence[Path]) -> int | None:
    """`None` where only reading the input would tell."""
    if all(path.is_file() and path.suffix not in COMPRESSED for path in paths):
        return sum(path.stat().st_size for path in paths)
    return None


def with_progress(
    annotated: Iterable[Sentence | None],
    paths: Sequence[Path],
    bytes_read: Callable[[], int],
    shown: ExitStack,
) -> Iterator[Sentence | None]:
    """Pass the sentences on. The bar appears once the input proves long, and ends with `shown`."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    total = _total_bytes(paths)
    columns = BarColumn(), TaskProgressColumn(), "{task.fields[words]:,} words", TimeElapsedColumn()
    bar = Progress(
        *columns, console=Console(file=sys.stderr), transient=True, redirect_stdout=False
    )
    task, words = bar.add_task("", total=total, words=0), 0
    if total and total > _LONG_BYTES:
        shown.enter_context(bar)
    for sentence in annotated:
        if sentence:
            words += len(sentence.words)
            bar.update(task, completed=bytes_read(), words=words)
            if words > _LONG_WORDS and not bar.live.is_started:
                shown.enter_context(bar)
        yield sentence
