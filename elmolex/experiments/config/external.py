"""Someone else's system: commands that train and run it, or the files that it has predicted."""

import re
import shlex
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self

from pydantic import model_validator

from elmolex.errors import ElmolexError
from elmolex.experiments.config.merging import ONE_OR_SEVERAL
from elmolex.strict import Strict, validated

_ANYWHERE = {"treebank", "language", "seed"}
_ALLOWED = {
    "train": {"train", "dev", "model", "threads", *_ANYWHERE},
    "parse": {"model", "text", "words", "output", "threads", *_ANYWHERE},
    "predictions": {"team", *_ANYWHERE},
}
_NAMES = sorted(set().union(*_ALLOWED.values()))
_PLACEHOLDER = r"(?<!\$)\{(\w+)\}"
_SHELL_PART = re.compile(rf"\\.|['\"]|{_PLACEHOLDER}", re.DOTALL)


class ExternalSystem(Strict):
    train: str | None = None
    parse: str | None = None
    predictions: str | None = None
    input: Literal["text", "words"] | None = None
    """What ready `predictions` were made from; by default raw text."""
    depends_on: Annotated[tuple[str, ...], ONE_OR_SEVERAL] = ()
    """Further files and folders that the commands read, such as a script's modules."""

    @property
    def from_gold_words(self) -> bool:
        return self.input == "words" or "words" in placeholders(self.parse)

    @property
    def takes_seed(self) -> bool:
        return any("seed" in placeholders(getattr(self, key)) for key in _ALLOWED)

    @property
    def uploads(self) -> str | None:
        """The folder that has a subfolder for each team."""
        folder, team, _ = (self.predictions or "").partition("{team}/")
        return folder if team else None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.parse) == bool(self.predictions) or (self.train and not self.parse):
            raise ValueError("give parse, with or without train; or else predictions")
        for key, allowed in _ALLOWED.items():
            for name in placeholders(getattr(self, key)) - allowed:
                # Other braces are the shell's, as in awk '{print}'.
                if name in _NAMES or get_close_matches(name, _NAMES, cutoff=0.75):
                    valid = ", ".join(f"{{{one}}}" for one in sorted(allowed))
                    raise ValueError(f"{key} cannot hold {{{name}}}; it can hold {valid}")
        if "team" in placeholders(self.predictions) and (
            self.uploads is None or self.uploads[-1:] not in "/" or placeholders(self.uploads)
        ):
            raise ValueError("{team} must be a whole folder, and come before other placeholders")
        if self.depends_on and not self.parse:
            raise ValueError("depends_on is for commands, and ready predictions have none")
        if not self.parse:
            return self
        used = placeholders(self.parse)
        if "output" not in used or ("text" in used) == ("words" in used):
            raise ValueError("parse needs {output}, and either {text} or {words}")
        if "model" in used and not self.train:
            raise ValueError("parse holds {model}, but there is no train to make one")
        if self.input and self.input not in used:
            raise ValueError(f"input is {self.input}, but parse does not hold {{{self.input}}}")
        return self


def resolve_external(name: str, settings: Mapping[str, Mapping[str, Any]]) -> ExternalSystem | None:
    """`None` for a system of ours."""
    given = settings.get(name, {})
    if "external" not in given:
        return None
    if others := sorted(given.keys() - {"external"}):
        raise ElmolexError(f"settings.{name}: an external system cannot have {others[0]}")
    return validated(ExternalSystem, given["external"], f"settings.{name}.external")


def placeholders(template: str | None) -> set[str]:
    return set(re.findall(_PLACEHOLDER, template or ""))


def filled_path(template: str, values: Mapping[str, object]) -> str:
    return re.sub(_PLACEHOLDER, lambda found: str(values.get(found[1], found[0])), template)


def filled_command(template: str, values: Mapping[str, object]) -> str:
    """Each value reaches the program unchanged, whether or not its placeholder is in quotes."""
    quote = ""

    def fill(found: re.Match[str]) -> str:
        nonlocal quote
        if found[1] in values:
            return f"{quote}{shlex.quote(str(values[found[1]]))}{quote}"
        # Inside single quotes a backslash escapes nothing.
        mark = found[0][-1] if quote == "'" else found[0]
        if mark in ("'", '"') and quote in ("", mark):
            quote = "" if quote else mark
        return found[0]

    return _SHELL_PART.sub(fill, template)
