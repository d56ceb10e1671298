"""What a model must not pass on from its data or its machine: addresses, numbers and paths."""

import re
from pathlib import PurePath
from random import Random
from string import ascii_lowercase, digits
from typing import Any

_LOCATOR = re.compile(
    r"[^\s@]@\w|\w://|\bwww\.|\w{3}\.[a-z]{2}|\w\.(com|org|net|edu|gov)\b"
    r"|^[~.]{0,2}/\w[^/]*/|^~/\w|^[a-z]:[\\/]|\w\\\w",
    re.IGNORECASE,
)
FEWEST_DIGITS = 3
"""Of a private number. Telephone numbers are often cut into groups of three."""
_LONG_NUMBER = re.compile(r"\D*".join([r"\d"] * FEWEST_DIGITS))
_SCHEME = re.compile(r"([a-z]+://|mailto:)?(www\.)?", re.IGNORECASE)


def is_locator(text: str) -> bool:
    """Whether it is, or holds, an e-mail or web address, or a file's name or path."""
    return not text.isalnum() and bool(_LOCATOR.search(text))


def is_private(text: str) -> bool:
    """Whether it holds a locator, or three digits or more."""
    return not text.isalpha() and (bool(_LONG_NUMBER.search(text)) or is_locator(text))


def disguised(text: str, seed: int) -> str:
    """For a learner that stores all its words: a private one's shape, with random content.

    With one seed, a form and its lemma keep their common start.
    """
    if not is_private(text):
        return text
    generator, scheme = Random(seed), _SCHEME.match(text)
    first_letter = scheme.end() if scheme and is_locator(text) else len(text)

    def drawn(place: int, character: str) -> str:
        digit, letter = generator.choice(digits), generator.choice(ascii_lowercase)
        if character.isalpha() and place >= first_letter:
            return letter.upper() if character.isupper() else letter
        return digit if character.isdigit() else character

    return "".join(drawn(*pair) for pair in enumerate(text))


def without_paths(settings: Any, key: str = "") -> Any:
    """Plain settings, with each file and folder given by its last name alone."""
    if isinstance(settings, dict):
        return {name: without_paths(value, name) for name, value in settings.items()}
    if isinstance(settings, list | tuple):
        return [without_paths(value, key) for value in settings]
    if not isinstance(settings, str):
        return settings
    path = PurePath(settings)
    return path.name if path.is_absolute() or key == "teacher" or "_file" in key else settings
