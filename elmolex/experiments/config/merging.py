"""Laying one mapping of settings over another, and reading a list of one."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BeforeValidator

ONE_OR_SEVERAL = BeforeValidator(lambda v: [v] if isinstance(v, str | Path) else v or ())


def merged(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in overrides.items():
        if isinstance(value, Mapping) and isinstance(result.get(key), Mapping):
            result[key] = merged(result[key], value)
        elif value is not True or not isinstance(result.get(key), Mapping):
            # `lexicon: true` leaves on a feature that is on.
            result[key] = value
    return result
