"""What a user can ask of one parse."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    """Each field is an option of `elmolex parse`, and an argument of `Model.parse`."""

    keep_tags: bool = False
    offsets: bool = False
    confidence: bool = False
    keep_heads: bool = False
    mark_predicted: bool = False
