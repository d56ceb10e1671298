"""Annotating in several processes, while the main one reads, segments and writes.

Half of the work is Python's, which threads cannot share out.
"""

import atexit
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice

from elmolex.errors import ElmolexError
from elmolex.formats.sentence import Row, Sentence
from elmolex.pipeline import sharing
from elmolex.pipeline.annotator import Annotator
from elmolex.pipeline.marking import predictions_marked
from elmolex.pipeline.options import Options

Block = list[Sentence | None]
"""Sentences that are batched together. `None` ends a document."""
_Columns = list[list[tuple[str, ...]]]
_BLOCKS_AHEAD = 4


def annotate_blocks(
    annotator: Annotator, blocks: Iterator[Block], options: Options, workers: int
) -> Iterator[Block]:
    """Yield the blocks in order. The result does not depend on the number of workers."""
    # A transformer's work is matrix products, which threads share out without a copy each.
    first = list(islice(blocks, 2 if workers > 1 and not annotator.manifest.transformer else 0))
    blocks = chain(first, blocks)
    if len(first) == 2:
        yield from _in_workers(annotator, blocks, options, workers)
        return
    for block in blocks:
        _annotate(annotator, [s.words for s in block if s], options)
        yield block


def _annotate(annotator: Annotator, word_lists: list[list[Row]], options: Options) -> None:
    with predictions_marked(word_lists, options):
        annotator.annotate(
            word_lists, options.keep_tags, options.confidence, options.keep_heads, options.style
        )


def _in_workers(
    annotator: Annotator, blocks: Iterable[Block], options: Options, workers: int
) -> Iterator[Block]:
    model = sharing.reference_to(annotator.load())
    annotator.keep_to_one_thread()
    # Forked workers share the loaded model. The system libraries of macOS do not survive a fork.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pending: deque[tuple[Block, Future[_Columns]]] = deque()
    pool = ProcessPoolExecutor(workers, context, _start_worker)
    try:
        for block in blocks:
            columns = _columns(s.words for s in block if s)
            pending.append((block, pool.submit(_annotate_columns, model, columns, options)))
            while pending and (len(pending) > _BLOCKS_AHEAD + workers or pending[0][1].done()):
                yield _filled(*pending.popleft())
        while pending:
            yield _filled(*pending.popleft())
    except BrokenProcessPool:
        cause = "a parsing process was killed, perhaps for lack of memory; try fewer --threads"
        raise ElmolexError(cause) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _columns(word_lists: Iterable[list[Row]]) -> _Columns:
    """Tuples travel between processes several times as fast as objects."""
    return [[word.columns for word in words] for words in word_lists]


def _filled(block: Block, annotated: Future[_Columns]) -> Block:
    for sentence, columns in zip(filter(None, block), annotated.result(), strict=True):
        words = iter(columns)
        sentence.rows = [Row(*next(words)) if row.id.isdigit() else row for row in sentence.rows]
    return block


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    collect_garbage_seldom()


def collect_garbage_seldom() -> None:
    """Parsing makes millions of objects and no cycles; looking for some takes a fifth of it."""
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _annotate_columns(model: sharing.Reference, columns: _Columns, options: Options) -> _Columns:
    annotator = sharing.resolve(model)
    annotator.keep_to_one_thread()
    word_lists = [[Row(*word) for word in words] for words in columns]
    _annotate(annotator, word_lists, options)
    return _columns(word_lists)
