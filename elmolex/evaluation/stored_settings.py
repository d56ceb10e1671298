"""A system's stored settings, in a form in which those of any two versions can be compared."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from pydantic import ValidationError

from elmolex.experiments.config.systems import System
from elmolex.store.old_settings import REMOVED, changed_and_removed, leaves, without

_STORED_APART = ("transformer.int8_with_avx2", "external.input")
"""A score file tells their effect, as `precision` and `external`."""
OF_THE_MULTILINGUAL_MODEL = tuple(
    f"transfer.multilingual.{key}" for key in ("words", "misspelt", "parser", "adaptation_epochs")
)
OF_THE_TREEBANK = ("external.predictions",)


def flattened(settings: Mapping[str, Any]) -> dict[str, Any]:
    """By dotted key. A key that a later version added has its default."""
    return _flattened(json.dumps(settings))


@cache
def _flattened(stored: str) -> dict[str, Any]:
    settings = json.loads(stored)
    removed = changed_and_removed(settings)
    # Those of an external system have no defaults.
    with suppress(ValidationError):
        settings = System.model_validate(without(settings, REMOVED)).model_dump(mode="json")
    return {key: value for key, value in leaves(settings) if key not in _STORED_APART} | removed
