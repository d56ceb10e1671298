"""What a user can ask of one parse."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self, get_args

from elmolex.choices import StopAfter, TokenSeparator
from elmolex.errors import ElmolexError, unknown_name

_OF_LATER_STEPS = {
    "tokenize": ("keep_tags", "style", "keep_heads", "confidence"),
    "tag": ("keep_heads", "confidence"),
}
_LISTS = {
    "abbreviations": '["Dr.", "Fig."]',
    "protect": '["C++", "New York"]',
    "protect_pattern": '["IL-[0-9]+"]',
}
_FLAGS = {"a": re.ASCII, "i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE}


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
    protect: tuple[str, ...] = ()
    protect_pattern: tuple[str, ...] = ()
    join_hyphens: bool = False
    token_separator: TokenSeparator = "whitespace"
    expand_tokens: bool = False
    style: str | None = None
    enhanced: bool = True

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
        if isinstance(patterns := given["protect_pattern"] or (), str | re.Pattern):
            patterns = [patterns]
        given["protect_pattern"] = map(_pattern_source, patterns)
        for name, example in _LISTS.items():
            entries = given[name]
            given[name] = None if isinstance(entries, str | os.PathLike) else tuple(entries)
            if given[name] is None or not all(isinstance(one, str) for one in given[name]):
                raise TypeError(f"{name} takes a list of strings, such as {example}")
        return cls(**given)

    def has(self, name: str) -> bool:
        """Whether an option is not as by default."""
        return bool(getattr(self, name) != getattr(Options, name))

    @property
    def stops_early(self) -> bool:
        return self.stop_after in ("tokenize", "tag")


def _pattern_source(pattern: str | re.Pattern[str]) -> str:
    if not isinstance(pattern, re.Pattern):
        return pattern
    flags = (f"(?{letter})" for letter, flag in _FLAGS.items() if pattern.flags & flag)
    return "".join([*flags, pattern.pattern])


def check_choice(name: str, value: object, choices: object) -> None:
    if value not in get_args(choices):
        raise ElmolexError(unknown_name(name, value, get_args(choices)))
