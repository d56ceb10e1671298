"""Setting up the process that runs a network."""

import contextlib
import ctypes

import torch

from elmolex.errors import ElmolexError

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def prepare_for_training(threads: int, seed: int) -> None:
    torch.set_num_threads(threads)
    torch.manual_seed(seed)
    # Adam's moments for rarely seen words decay into denormals, which are many times slower.
    torch.set_flush_denormal(True)
    # glibc hands each freed gradient back to the kernel; faulting it in again costs a tenth.
    with contextlib.suppress(AttributeError, OSError, TypeError):
        for option in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, 1 << 30)


def prepare_for_inference(name: str, threads: int | None) -> torch.device:
    if threads:
        torch.set_num_threads(threads)
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.ones(1, device=name).device
    except (RuntimeError, AssertionError, ImportError):
        raise ElmolexError(f"device '{name}' is not available; try cpu or auto") from None
