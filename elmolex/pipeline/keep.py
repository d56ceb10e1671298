"""What a parse leaves as it was given."""

from typing import NamedTuple


class Keep(NamedTuple):
    """What the words have already, and the prediction must agree with."""

    tags: bool = False
    heads: bool = False
    """And relations."""


KEEP_NOTHING = Keep()
