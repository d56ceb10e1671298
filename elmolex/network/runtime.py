"""Setting up the process that runs a network."""

import contextlib
import logging
import os
from collections.abc import Iterator
from contextvars import ContextVar

import torch

from elmolex.choices import Precision
from elmolex.errors import ElmolexError
from elmolex.network.quantised import Avx2Product, VnniProduct, fastest_product
from elmolex.processes import keep_freed_memory
from elmolex.store.network_settings import TransformerSettings

log = logging.getLogger(__name__)
_SPARE_BYTES_IN_TRAINING = 1 << 30
_FIRST_GPU_WITH_BF16 = (8, 0)
_hosted = ContextVar("hosted", default=False)


@contextlib.contextmanager
def torch_state_kept() -> Iterator[None]:
    """For training in another program's process: torch is left as that program had set it."""
    threads, dtype = torch.get_num_threads(), torch.get_default_dtype()
    # torch has a setter for this, and no getter.
    flushes = bool(torch.tensor(1e-30, dtype=torch.float32, device="cpu") * 1e-10 == 0)
    gpus = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else ()
    with torch.random.fork_rng(gpus), torch.enable_grad():
        torch.set_default_dtype(torch.float32)
        hosted = _hosted.set(True)
        try:
            yield
        finally:
            _hosted.reset(hosted)
            torch.set_default_dtype(dtype)
            torch.set_num_threads(threads)
            torch.set_flush_denormal(flushes)


def prepare_for_training(threads: int, seed: int, device: str = "cpu") -> torch.device:
    torch.manual_seed(seed)
    # Adam's moments for rarely seen words decay into denormals, which are many times slower.
    torch.set_flush_denormal(True)
    if not _hosted.get():
        keep_freed_memory(_SPARE_BYTES_IN_TRAINING)
    return choose_device(device, threads)


def prepare_for_parsing(device: str, threads: int | None) -> torch.device:
    """For a process of our own. In another program's, `choose_device` is all that may be done."""
    # oneDNN keeps a kernel for each of 1,024 batch shapes, 150 MB over a long input.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "256")
    keep_freed_memory()
    return choose_device(device, threads)


def mixed_type(device: torch.device) -> torch.dtype | None:
    """The 16-bit type for a GPU. bf16 has the range of fp32, but old GPUs lack it."""
    if device.type != "cuda":
        return None
    native = torch.cuda.get_device_capability(device) >= _FIRST_GPU_WITH_BF16
    return torch.bfloat16 if native else torch.float16


def is_cpu_with_bf16(device: torch.device) -> bool:
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def encoder_type(precision: Precision, device: torch.device) -> torch.dtype:
    """The type that the LSTMs, which do most of the work, compute in when parsing."""
    # torch flattens no bf16 weights for cuDNN, which would then copy them at every call.
    if device.type == "cuda" and precision != "fp32":
        return torch.float16
    reduced = is_cpu_with_bf16(device) if precision == "auto" else precision == "bf16"
    return torch.bfloat16 if reduced else torch.float32


def transformer_type(
    precision: Precision, device: torch.device, settings: TransformerSettings
) -> torch.dtype:
    """A transformer is all matrix products, which int8 speeds up on most x86 CPUs."""
    if precision == "auto" and device.type == "cpu":
        allowed = (VnniProduct, Avx2Product) if settings.int8_with_avx2 else (VnniProduct,)
        return torch.int8 if settings.int8 and fastest_product() in allowed else torch.float32
    if precision == "auto":
        return mixed_type(device) or torch.float32
    return torch.bfloat16 if precision == "bf16" else torch.float32


def choose_device(name: str, threads: int | None) -> torch.device:
    if threads:
        torch.set_num_threads(threads)
    if name == "auto":
        gpu = start_device("cuda") if torch.cuda.device_count() else None
        if gpu is None and torch.cuda.device_count():
            log.warning("CUDA cannot start on this machine's GPU; using the CPU")
        return gpu or torch.device("cpu")
    if (device := start_device(name)) is None:
        raise ElmolexError(f"device '{name}' is not available; try cpu or auto")
    return device


def start_device(name: str) -> torch.device | None:
    """`None` if it cannot run. A GPU is counted even if its driver is too old, or it is taken."""
    try:
        return torch.ones(1, device=name).device
    except (RuntimeError, AssertionError, ImportError, torch.cuda.DeferredCudaCallError):
        return None
