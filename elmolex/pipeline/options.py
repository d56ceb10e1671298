"""What a user can ask of one parse."""

from dataclasses import dataclass
from typing import get_args

from elmolex.errors import ElmolexError, unknown_name
from elmolex.segmentation.given_tokens import TokenSeparator


@dataclass(frozen=True)
class Options:
    """Each field is an option of `elmolex parse`, and an argument of `Model.parse`."""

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
        if self.token_separator not in (valid := get_args(TokenSeparator)):
            raise ElmolexError(unknown_name("token_separator", self.token_separator, valid))
