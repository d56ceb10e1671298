"""Fingerprints of the source, which tell whether a result comes from the code that is here now."""

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)
_LIBRARIES = {
    "torch": "torch",
    "transformers": "transformers",
    "ufal": "ufal.udpipe",
    "udtools": "udtools",
    "gensim": "gensim",
}
"""By module, the distributions whose version can change a result."""


@cache
def package_fingerprint() -> str:
    return _digest(path.read_bytes() for path in sorted(_PACKAGE.rglob("*.py")))


@cache
def fingerprint(module: str) -> str:
    """Of a module, all of the package that it imports, and the libraries that those compute with.

    So an edit to the network outdates no UDPipe model, and an edit to a report outdates no model.
    """
    found, pending = set[str](), [module]
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += _imported_by(name)
    sources = (_source(name) for name in sorted(found))
    versions = (_version(_LIBRARIES[name]) for name in sorted(found & _LIBRARIES.keys()))
    return _digest(text.encode() for text in (*sources, *versions) if text)


@cache
def _source(module: str) -> str:
    """Empty for a package, a library, or a name that is no module."""
    package, *parts = module.split(".")
    path = _PACKAGE.joinpath(*parts).with_suffix(".py")
    return path.read_text("utf-8") if package == "elmolex" and parts and path.is_file() else ""


def _imported_by(module: str) -> list[str]:
    """Imports inside functions count too."""
    names = []
    for origin, members, plain in _IMPORT.findall(_source(module)):
        if (origin or plain).startswith("elmolex"):
            names += [origin or plain, *(f"{origin}.{one}" for one in re.findall(r"\w+", members))]
        else:
            names.append((origin or plain).partition(".")[0])
    return names


def _version(distribution: str) -> str:
    with suppress(PackageNotFoundError):
        return version(distribution)
    return ""


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]
