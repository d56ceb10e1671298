"""Fingerprints of the source, which tell whether a result comes from the code that is here now."""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import NamedTuple

from elmolex.cache import cache_folder
from elmolex.file_facts import FileFacts

_PACKAGE = Path(__file__).resolve().parents[2]
_LIBRARIES = {
    "torch": "torch",
    "onnxruntime": "onnxruntime",
    "transformers": "transformers",
    "ufal": "ufal.udpipe",
    "udtools": "udtools",
    "gensim": "gensim",
}
"""By module, the distributions whose version can change a result."""


class _Source(NamedTuple):
    digest: str = ""
    imports: Sequence[str] = ()


@cache
def package_fingerprint() -> str:
    return _digest(_read(path).digest for path in sorted(_PACKAGE.rglob("*.py")))


@cache
def fingerprint(module: str) -> str:
    """Of a module, all of the package that it imports, and the libraries that those compute with.

    So an edit to the network outdates no UDPipe model, and an edit to a report outdates no model.
    """
    found, pending = set[str](), [module]
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += _source(name).imports
    sources = (_source(name).digest for name in sorted(found))
    versions = (_version(_LIBRARIES[name]) for name in sorted(found & _LIBRARIES.keys()))
    return _digest(filter(None, (*sources, *versions)))


def joined_code(parts: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """The fingerprints of several jobs by module, which differ if it was edited between them."""
    found = defaultdict(set)
    for module, code in (item for part in parts for item in part.items()):
        found[module].update(code.split("+"))
    return {module: "+".join(sorted(found[module])) for module in sorted(found)}


def _source(module: str) -> _Source:
    """Empty for a package, a library, or a name that is no module."""
    package, *parts = module.split(".")
    path = _PACKAGE.joinpath(*parts).with_suffix(".py")
    return _read(path) if package == "elmolex" and parts and path.is_file() else _Source()


@cache
def _read(path: Path) -> _Source:
    return _Source(*FileFacts(cache_folder("file-facts")).get(path, "code", _parse))


def _parse(path: Path) -> _Source:
    """Comments, docstrings and layout make no difference. Imports inside functions count too."""
    tree, names = ast.parse(path.read_bytes()), []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(body := getattr(node, "body", None), list):
            body[:] = [statement for statement in body if not _is_docstring(statement)]
    imports = {name if name.startswith("elmolex") else name.partition(".")[0] for name in names}
    return _Source(_digest([ast.unparse(tree)]), sorted(imports))


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _version(distribution: str) -> str:
    with suppress(PackageNotFoundError):
        return version(distribution)
    return ""


def _digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:12]
