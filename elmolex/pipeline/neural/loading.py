"""Opening a model's networks: as graphs, or else with torch, which parsing reaches only here."""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from elmolex.choices import Precision
from elmolex.errors import require_library
from elmolex.lexicon.vectors import Vectors
from elmolex.pipeline.neural.plugins import load_plugins
from elmolex.pipeline.neural.predictor import Predictor
from elmolex.store.encoders import located, require_extra
from elmolex.store.folder import SEGMENTER, VECTORS, Manifest


@dataclass(frozen=True)
class Compute:
    """Where and how the networks run."""

    device: str = "cpu"
    threads: int | None = None
    precision: Precision = "auto"
    hosted: bool = False
    """Whether the process is another program's, whose environment and allocator must stay."""
    plugins: tuple[str, ...] = ()
    """The user's own files or modules, which register features and heads."""

    @property
    def workers(self) -> int:
        """For a command. A library must not start processes behind its caller's back."""
        return (self.threads or 1) if self.device == "cpu" else 1


class Engine(Protocol):
    """What gives stored networks their back ends, where their graphs do not."""

    is_on_cpu: bool

    def open(self, folder: Path, vectors: Vectors | None) -> Predictor: ...

    def keep_to_one_thread(self) -> None: ...


class Networks:
    """Those of one model folder, which share a device, word vectors and a transformer."""

    def __init__(self, model: Path, manifest: Manifest, compute: Compute) -> None:
        if manifest.transformer:
            require_extra()
        load_plugins(compute.plugins)
        self._model, self._manifest, self._compute = model, manifest, compute

    def open(self, name: str) -> Predictor:
        """Read the network in that subfolder. The result may be used from several threads."""
        vectors = None if name == SEGMENTER else self._vectors
        if not self.runs_as_graphs(name):
            return self._engine.open(self._model / name, vectors)
        from elmolex.pipeline.neural.graphs.backend import open_graphs

        graphs = [self._model / file for file in self._manifest.graphs_of(name)]
        # The segmenter is too small to gain by less precision.
        return open_graphs(self._model / name, graphs, vectors, int8=name != SEGMENTER)

    def runs_as_graphs(self, name: str) -> bool:
        """On a CPU, unless a precision is asked for."""
        return bool(self._manifest.graphs_of(name)) and self._allows_graphs

    @cached_property
    def _allows_graphs(self) -> bool:
        if self._compute.precision != "auto":
            return False
        if self._compute.device == "auto":
            return not find_spec("torch") or self._engine.is_on_cpu
        return self._compute.device == "cpu"

    def keep_to_one_thread(self) -> None:
        """Beside busy workers, the threads of a segmenter would only wait for each other."""
        if "_engine" in vars(self):
            self._engine.keep_to_one_thread()

    @cached_property
    def _vectors(self) -> Vectors | None:
        path = self._model / VECTORS
        return Vectors.load(path) if path.exists() else None

    @cached_property
    def _engine(self) -> Engine:
        cause = "CUDA, a chosen precision, or a network that has no ONNX graph"
        require_library("torch", f"{self._model}: {cause}")
        pinned = self._manifest.transformer
        pinned = pinned and located(pinned, self._model)
        return import_module("elmolex.network.engine").TorchEngine(pinned, self._compute)
