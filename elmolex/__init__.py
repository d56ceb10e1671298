"""ELMoLex: from Universal Dependencies treebanks to trained parsers and official scores.

The names below are the package's public interface. Each is imported on first use, as every job of
the workflow starts a process, and parsing needs nothing of training.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from elmolex.errors import ElmolexError, require_full_package
from elmolex.locations import IS_SLIM

if TYPE_CHECKING:
    from elmolex.bridges.document import Document
    from elmolex.bridges.model import Model, load
    from elmolex.experiments.single.api import train
    from elmolex.locations import SNAKEFILE

__all__ = ["Document", "ElmolexError", "Model", "load"]
if not IS_SLIM:
    __all__ += ["SNAKEFILE", "train"]
_MODULES = {
    "SNAKEFILE": "locations",
    "Document": "bridges.document",
    "Model": "bridges.model",
    "load": "bridges.model",
    "train": "experiments.single.api",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'elmolex' has no attribute '{name}'")
    if name not in __all__:
        require_full_package(f"elmolex.{name}")
    return getattr(import_module(f"elmolex.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
