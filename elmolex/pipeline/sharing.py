"""A loaded model in its caller's other processes, whether forked or spawned."""

import multiprocessing
import os
import sys
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from weakref import WeakValueDictionary

from elmolex.errors import ElmolexError
from elmolex.pipeline.annotator import Annotator, Compute


@dataclass(frozen=True)
class Reference:
    """What a pickle holds of a model. A pool pickles it with every task, so it must be small."""

    path: Path
    compute: Compute
    checksum: str


_in_use: WeakValueDictionary[Reference, Annotator] = WeakValueDictionary()


def reference_to(annotator: Annotator) -> Reference:
    """This process, and those forked from it, will resolve the reference with no loading."""
    _make_forks_safe()
    reference = Reference(annotator.path.resolve(), annotator.compute, _checksum(annotator))
    _in_use[reference] = annotator
    return reference


def resolve(reference: Reference) -> Annotator:
    return _in_use.get(reference) or _load(reference)


@lru_cache(maxsize=4)
def _load(reference: Reference) -> Annotator:
    _make_forks_safe()
    compute = reference.compute
    # The processes of a pool would each take every core.
    if multiprocessing.parent_process():
        compute = replace(compute, threads=compute.threads or 1)
    annotator = Annotator(reference.path, compute)
    if _checksum(annotator) != reference.checksum:
        raise ElmolexError(f"{reference.path}: holds another model than the one that was pickled")
    return annotator.load()


def _checksum(annotator: Annotator) -> str:
    """The manifest has the checksum of every other file."""
    return sha256(annotator.manifest.model_dump_json().encode()).hexdigest()


@cache
def _make_forks_safe() -> None:
    os.register_at_fork(after_in_child=_use_one_thread)


def _use_one_thread() -> None:
    """OpenMP's threads do not survive a fork, and the child would wait for them for ever."""
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
