"""Section 2.7: UDPipe leaves many a conjunction و on the next word, which it then cannot tag."""

from collections.abc import Callable

from elmolex.formats.sentence import Row
from elmolex.segmentation.udpipe import Segment

_WAW = "و"


def split_waw(segments: list[Segment], tag: Callable[[list[Row]], None]) -> list[Segment]:
    """Make a two-word token of each one-word token that starts with و and is tagged X."""
    groups = [[Row("_", form) for form in s.parts or (s.form,)] for s in segments]
    tag([word for group in groups for word in group])
    return [
        Segment(form, (_WAW, form[1:]))
        if not parts and word.upos == "X" and form[0] == _WAW != form and " " not in form
        else Segment(form, parts)
        for (form, parts), (word, *_) in zip(segments, groups, strict=True)
    ]
