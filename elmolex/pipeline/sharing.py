"""A loaded model in its caller's other processes, whether forked or spawned."""

import multiprocessing
import os
import sys
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from weakref import WeakValueDictionary

from elmolex.choices import StopAfter
from elmolex.errors import ElmolexError
from elmolex.pipeline.neural.loading import Compute
from elmolex.pipeline.pipeline import Pipeline


@dataclass(frozen=True)
class Reference:
    """What a pickle holds of a model. A pool pickles it with every task, so it must be small."""

    path: Path
    compute: Compute
    stop_after: StopAfter | None
    checksum: str


_in_use: WeakValueDictionary[Reference, Pipeline] = WeakValueDictionary()


def reference_to(pipeline: Pipeline, stop_after: StopAfter | None) -> Reference:
    """Load so far. This process, and those forked from it, resolve it with no more loading."""
    _make_forks_safe()
    reference = Reference(
        pipeline.path.resolve(), pipeline.compute, stop_after, _checksum(pipeline)
    )
    _in_use[reference] = pipeline.load(stop_after)
    return reference


def resolve(reference: Reference) -> Pipeline:
    return _in_use.get(reference) or _load(reference)


@lru_cache(maxsize=4)
def _load(reference: Reference) -> Pipeline:
    _make_forks_safe()
    compute = reference.compute
    # The processes of a pool would each take every core.
    if multiprocessing.parent_process():
        compute = replace(compute, threads=compute.threads or 1)
    pipeline = Pipeline(reference.path, compute)
    if _checksum(pipeline) != reference.checksum:
        raise ElmolexError(f"{reference.path}: holds another model than the one that was pickled")
    return pipeline.load(reference.stop_after)


def _checksum(pipeline: Pipeline) -> str:
    """The manifest has the checksum of every other file."""
    return sha256(pipeline.manifest.model_dump_json().encode()).hexdigest()


@cache
def _make_forks_safe() -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_use_one_thread)


def _use_one_thread() -> None:
    """OpenMP's threads do not survive a fork, and the child would wait for them for ever."""
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
