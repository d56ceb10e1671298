"""A system's settings as earlier releases stored them, in today's terms."""

from typing import Any


def upgraded_settings(settings: dict[str, Any]) -> dict[str, Any]:
    return settings
