"""Users' own features and heads: importing the code that registers them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from elmolex.errors import unknown_name
from elmolex.store.network_settings import NetworkSettings


def _file_in_full(name: str) -> str:
    return str(Path(name).expanduser().absolute()) if name.endswith(".py") else name


Plugin = Annotated[str, AfterValidator(_file_in_full)]
"""A Python file, or the name of a module."""


def load_plugins(names: Iterable[str]) -> None:
    """Only ever with names that the user has given, never with those from a model or a result."""


def check_parts(settings: NetworkSettings) -> None:
    for key in ("features", "heads"):
        for name in (group := getattr(settings, key)).model_extra:
            raise ValueError(f"{key}: {unknown_name('key', name, type(group).model_fields)}")
