"""Laying one mapping of settings over another."""

from collections.abc import Mapping
from typing import Any


def merged(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in overrides.items():
        if isinstance(value, Mapping) and isinstance(result.get(key), Mapping):
            result[key] = merged(result[key], value)
        elif value is not True or not isinstance(result.get(key), Mapping):
            # `lexicon: true` leaves on a feature that is on.
            result[key] = value
    return result
