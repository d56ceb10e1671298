"""A system's settings as earlier releases stored them, in today's terms."""

from collections.abc import Container, Iterator
from typing import Any

REMOVED = {
    "distillation.gold_only": 0.1,
    "distillation.least_confidence": 0,
    "language_model.companion": 0,
    "segmenter.companion": 0,
    "transfer.multilingual.start_below": 500,
    "transfer.multilingual.start_sources": 10,
}
"""Keys that a system no longer has, with the values that now always hold."""


def upgraded_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """A removed key stays where it has another value, so that such a result still differs."""
    return without(settings, REMOVED.keys() - changed_and_removed(settings).keys())


def changed_and_removed(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in leaves(settings) if value != REMOVED.get(key, value)}


def leaves(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The values that are set, by dotted key."""
    for key, value in settings.items():
        if isinstance(value, dict) and value:
            yield from leaves(value, f"{prefix}{key}.")
        elif value not in (None, []):
            yield f"{prefix}{key}", value


def without(settings: dict[str, Any], keys: Container[str], prefix: str = "") -> dict[str, Any]:
    return {
        key: without(value, keys, f"{prefix}{key}.") if isinstance(value, dict) else value
        for key, value in settings.items()
        if f"{prefix}{key}" not in keys
    }
