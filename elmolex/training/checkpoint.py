"""The file from which an interrupted training goes on."""

import json
import logging
import os
import time
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from elmolex.errors import ElmolexError
from elmolex.formats.files import written_whole
from elmolex.processes import cpu_seconds

log = logging.getLogger(__name__)
Tensors = dict[str, Tensor]


class Snapshot(NamedTuple):
    tensors: dict[str, Tensors]
    """By owner, then by name."""
    values: dict[str, Any]


class Checkpoint:
    def __init__(self, path: Path, key: str, seconds: float) -> None:
        """`key` stands for the data and the settings: what another key wrote is never loaded."""
        self._path, self._key, self._seconds = path, key, seconds
        self._saved = time.monotonic()
        self._earlier_cpu_seconds = 0.0

    def cpu_seconds(self) -> float:
        """This process's, and those that went into what it loaded."""
        return self._earlier_cpu_seconds + cpu_seconds()

    @property
    def due(self) -> bool:
        return time.monotonic() - self._saved >= self._seconds

    def save(self, snapshot: Snapshot) -> None:
        tensors = {
            f"{owner}/{name}": tensor.detach().cpu().contiguous()
            for owner, owned in snapshot.tensors.items()
            for name, tensor in owned.items()
        }
        notes = {
            "key": self._key,
            "values": json.dumps(snapshot.values),
            "cpu_seconds": str(self.cpu_seconds()),
        }
        try:
            with written_whole(self._path) as partial, partial.open("wb") as stream:
                stream.write(safetensors.torch.save(tensors, notes))
                stream.flush()
                os.fsync(stream.fileno())
        except OSError as error:
            raise ElmolexError(f"{self._path}: cannot be written: {error.strerror}") from None
        self._saved = time.monotonic()

    def load(self) -> Snapshot | None:
        if not self._path.exists():
            return None
        tensors: dict[str, Tensors] = {}
        try:
            with safe_open(self._path, "pt") as stored:
                notes = stored.metadata() or {}
                if notes.get("key") != self._key:
                    log.info("the checkpoint is from other data or settings; starting again")
                    return None
                for label in stored.keys():  # noqa: SIM118
                    owner, _, name = label.partition("/")
                    tensors.setdefault(owner, {})[name] = stored.get_tensor(label).clone()
        except SafetensorError as error:
            log.warning("%s is damaged (%s); starting again", self._path, error)
            return None
        self._earlier_cpu_seconds = float(notes["cpu_seconds"])
        return Snapshot(tensors, json.loads(notes["values"]))
