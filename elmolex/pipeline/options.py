"""What a user can ask of one parse."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self, get_args

from elmolex.choices import StopAfter, TokenSeparator
from elmolex.errors import ElmolexError, unknown_name

_OF_LATER_STEPS = {
    "tokenize": ("keep_tags", "style", "keep_heads", "confidence"),
    "tag": ("keep_heads", "confidence"),
}


@dataclass(frozen=True)
class Options:
    """Each field is an option of `elmolex parse`, and an argument of `Model.parse`."""

    stop_after: StopAfter | None = None
    """By default, all steps run. The columns of those that do not stay as they were given."""
    keep_tags: bool = False
    offsets: bool = False
    confidence: bool = False
    keep_heads: bool = False
    mark_predicted: bool = False
    abbreviations: tuple[str, ...] = ()
    join_hyphens: bool = False
    token_separator: TokenSeparator = "whitespace"
    expand_tokens: bool = False
    style: str | None = None

    def __post_init__(self) -> None:
        check_choice("token_separator", self.token_separator, TokenSeparator)
        if self.stop_after is not None:
            check_choice("stop_after", self.stop_after, StopAfter)
            for name in _OF_LATER_STEPS.get(self.stop_after, ()):
                if self.has(name):
                    cause = f"is for a step that --stop-after {self.stop_after} leaves out"
                    raise ElmolexError(f"--{name.replace('_', '-')} {cause}")

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        """From all the arguments of a function that has one for each field."""
        given = {field.name: arguments[field.name] for field in fields(cls)}
        if isinstance(given["abbreviations"], str | os.PathLike):
            raise TypeError('abbreviations takes a list, such as ["Dr.", "Fig."]')
        given["abbreviations"] = tuple(given["abbreviations"])
        return cls(**given)

    def has(self, name: str) -> bool:
        """Whether an option is not as by default."""
        return bool(getattr(self, name) != getattr(Options, name))

    @property
    def stops_early(self) -> bool:
        return self.stop_after in ("tokenize", "tag")


def check_choice(name: str, value: object, choices: object) -> None:
    if value not in get_args(choices):
        raise ElmolexError(unknown_name(name, value, get_args(choices)))
