"""Setting up the process that runs a network."""

import contextlib
import ctypes
import os

import torch

from elmolex.errors import ElmolexError
from elmolex.network.settings import Precision

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def prepare_for_training(threads: int, seed: int, device: str = "cpu") -> torch.device:
    torch.manual_seed(seed)
    # Adam's moments for rarely seen words decay into denormals, which are many times slower.
    torch.set_flush_denormal(True)
    _keep_freed_memory()
    return choose_device(device, threads)


def prepare_for_parsing(device: str, threads: int | None) -> torch.device:
    # oneDNN keeps a kernel for each of 1,024 batch shapes, which seldom recur in parsing. Filling
    # that cache adds 150 MB over a long input.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16")
    return choose_device(device, threads)


def encoder_type(precision: Precision, device: torch.device) -> torch.dtype:
    """The type that the LSTMs, which do most of the work, compute in when parsing."""
    if precision == "auto" and device.type == "cuda":
        return torch.float16
    native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    reduced = native if precision == "auto" else precision == "bf16"
    return torch.bfloat16 if reduced else torch.float32


def transformer_type(precision: Precision, device: torch.device, int8: bool) -> torch.dtype:
    """A transformer is all matrix products, which int8 speeds up only where the CPU has VNNI."""
    if precision == "auto" and device.type == "cpu":
        return torch.int8 if int8 and torch.cpu._is_vnni_supported() else torch.float32
    return encoder_type(precision, device)


def _keep_freed_memory() -> None:
    """glibc hands each freed tensor back to the kernel; faulting it in again costs a tenth."""
    with contextlib.suppress(AttributeError, OSError, TypeError):
        for option in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, 1 << 30)


def choose_device(name: str, threads: int | None) -> torch.device:
    if threads:
        torch.set_num_threads(threads)
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.ones(1, device=name).device
    except (RuntimeError, AssertionError, ImportError):
        raise ElmolexError(f"device '{name}' is not available; try cpu or auto") from None
