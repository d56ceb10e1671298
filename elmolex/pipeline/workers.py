"""Annotating in several processes, while the main one reads, segments and writes.

Much of the work is Python's, which threads cannot share out.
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
from dataclasses import fields

from elmolex.errors import ElmolexError
from elmolex.formats.sentence import Row, Sentence
from elmolex.pipeline import sharing
from elmolex.pipeline.options import Options
from elmolex.pipeline.pipeline import Pipeline
from elmolex.processes import keep_freed_memory

Batch = list[Sentence | None]
_Columns = list[str]
_WIDTH, _BATCHES_AHEAD = len(fields(Row)), 4
# Forked workers share the loaded model. The system libraries of macOS do not survive a fork.
_FORKS = hasattr(os, "fork") and sys.platform == "linux"
_CONTEXT = multiprocessing.get_context("fork" if _FORKS else "spawn")
_MOST_ON_WINDOWS = 61


def annotate_batches(
    pipeline: Pipeline, batches: Iterable[tuple[Batch, bool]], options: Options, workers: int
) -> Iterator[Sentence | None]:
    """Each comes with whether more is at hand. The result does not depend on the `workers`."""
    # A transformer's work is matrix products, which threads share out without a copy each.
    alone = workers == 1 or pipeline.manifest.transformer or options.stop_after == "tokenize"
    pending: deque[tuple[Batch, Future[_Columns]]] = deque()
    pool = None
    if sys.platform == "win32":
        workers = min(workers, _MOST_ON_WINDOWS)
    try:
        for batch, has_more in batches:
            word_lists = [sentence.words for sentence in batch if sentence]
            if alone or not (has_more or pending):
                pipeline.annotate(word_lists, options)
                yield from batch
                # Or else they would be held while the next batch is made.
                del batch, word_lists
                continue
            if not pool:
                model = sharing.reference_to(pipeline, options.stop_after)
                pipeline.networks.keep_to_one_thread()
                pool = ProcessPoolExecutor(workers, _CONTEXT, _start_worker)
            pending.append((batch, pool.submit(_annotate, model, _columns(word_lists), options)))
            most = _BATCHES_AHEAD + workers if has_more else 0
            while pending and (len(pending) > most or pending[0][1].done()):
                yield from _filled(*pending.popleft())
    except BrokenProcessPool:
        cause = "a parsing process was killed, perhaps for lack of memory; try fewer --threads"
        raise ElmolexError(cause) from None
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


def _columns(word_lists: Iterable[list[Row]]) -> _Columns:
    """One string travels between processes many times as fast as objects. No input holds NUL."""
    return ["\0".join(["\0".join(word.columns) for word in words]) for words in word_lists]


def _words(columns: str) -> Iterator[Row]:
    return map(Row, *[iter(columns.split("\0"))] * _WIDTH)


def _filled(batch: Batch, annotated: Future[_Columns]) -> Batch:
    for sentence, columns in zip(filter(None, batch), annotated.result(), strict=True):
        words = _words(columns)
        sentence.rows = [next(words) if row.id.isdigit() else row for row in sentence.rows]
    return batch


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    tune_memory_for_parsing()


def tune_memory_for_parsing() -> None:
    """Parsing makes millions of objects and no cycles; looking for some takes a fifth of it."""
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    keep_freed_memory()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _annotate(model: sharing.Reference, columns: _Columns, options: Options) -> _Columns:
    pipeline = sharing.resolve(model)
    pipeline.networks.keep_to_one_thread()
    word_lists = [list(_words(one)) for one in columns]
    pipeline.annotate(word_lists, options)
    return _columns(word_lists)
