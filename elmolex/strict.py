"""The base of every settings class: frozen, with mistyped keys refused by name."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from elmolex.errors import error_of_all, unknown_name


class Strict(BaseModel):
    # A job uses few of the classes that it imports.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _name_nearest_key(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown_name("key", key, cls.model_fields))
        return given


Settings = TypeVar("Settings", bound=BaseModel)


def validated(kind: type[Settings], given: object, source: object) -> Settings:
    """Build `kind` from plain values, or say what is wrong with them and where in `source`."""
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            place = ".".join(map(str, problem["loc"]))
            cause = problem["msg"].removeprefix("Value error, ")
            if problem["type"] not in ("value_error", "missing"):
                cause += f", not {problem['input']!r:.60}"
            problems.append(": ".join(filter(None, (str(source), place, cause))))
        raise error_of_all(problems, source) from None
