"""Spreading the jobs of one machine over its GPUs, which Snakemake counts but does not assign."""

import os
import tempfile
from collections.abc import Sequence
from functools import cache
from itertools import count
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout


@cache
def own_device(name: str) -> str:
    """For `cuda` or `auto`, the GPU that the fewest jobs use. It is ours until the process ends.

    If CUDA can start none, the name is left for `choose_device` to fall back or to refuse.
    """
    import torch

    from elmolex.network.runtime import start_device

    if name not in ("cuda", "auto") or not torch.cuda.is_available():
        return name
    try:
        # Jobs that a scheduler started may each number the GPUs differently.
        uuids = [torch.cuda.get_device_properties(i).uuid for i in range(torch.cuda.device_count())]
    except (RuntimeError, torch.cuda.DeferredCudaCallError):
        return name
    untried = dict(enumerate(map(str, uuids)))
    while untried:
        place, lock = claim(list(untried.values()))
        index = list(untried)[place]
        if start_device(f"cuda:{index}"):
            _held.append(lock)
            torch.cuda.set_device(index)
            return f"cuda:{index}"
        lock.release()
        del untried[index]
    return name


_held: list[BaseFileLock] = []


def claim(gpus: Sequence[str]) -> tuple[int, BaseFileLock]:
    """No GPU gets a second job while another has none."""
    for turn in count():
        seat, index = divmod(turn, len(gpus))
        name = f"elmolex-{os.getuid()}-{gpus[index]}-{seat}.lock"
        lock = FileLock(Path(tempfile.gettempdir(), name))
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        break
    return index, lock
