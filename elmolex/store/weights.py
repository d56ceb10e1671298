"""A network's weights on disk, in full or with the large matrices rounded to 8 bits."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from elmolex.store.folder import WEIGHTS
from elmolex.store.older_networks import upgraded_weights

_SCALE = ":scale"
_FEWEST_ROUNDED, _LARGEST = 4096, 127


def read_weights(network: Path) -> dict[str, np.ndarray]:
    stored = upgraded_weights(load_file(network / WEIGHTS))
    return {
        name: values * stored[name + _SCALE] if name + _SCALE in stored else values
        for name, values in stored.items()
        if not name.endswith(_SCALE)
    }


def round_weights(network: Path) -> None:
    """To a quarter of their size. Each row has a scale of its own."""
    stored = read_weights(network)
    for name, values in list(stored.items()):
        if values.ndim == 2 and values.size >= _FEWEST_ROUNDED:
            scale = np.abs(values).max(axis=1, keepdims=True).clip(min=1e-12) / _LARGEST
            stored[name], stored[name + _SCALE] = np.rint(values / scale).astype(np.int8), scale
    (network / WEIGHTS).write_bytes(save(stored))
