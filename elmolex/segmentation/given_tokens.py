"""Lines whose tokens the user has already set apart."""

import re
from collections.abc import Sequence
from itertools import chain

from elmolex.choices import TokenSeparator
from elmolex.formats.rawtext import find_spans
from elmolex.segmentation.passages import Segmenter
from elmolex.segmentation.udpipe import Segment, Segmented

_SEPARATORS = {"whitespace": r"\s", "space": r"[ \t]", "tab": r"\t"}
_BREAKING_SPACE = re.compile(r"[^\S\u00a0\u2007\u202f]+")


def given_tokens(
    separator: TokenSeparator = "whitespace", expander: Segmenter | None = None, ignored: str = ""
) -> Segmenter:
    """`expander` gives the words of multiword tokens. The `ignored` characters count as spaces."""
    split = re.compile(_SEPARATORS[separator]).split
    blank = str.maketrans(dict.fromkeys(ignored, " "))

    def segment(lines: Sequence[str]) -> list[Segmented]:
        fields = (map(str.strip, split(line.translate(blank))) for line in lines)
        forms = [[_BREAKING_SPACE.sub(" ", one) for one in line if one] for line in fields]
        if expander is None:
            return [[list(map(Segment, line))] for line in forms]
        found = expander([" ".join(line) for line in forms])
        return [[_expanded(*pair)] for pair in zip(forms, found, strict=True)]

    return segment


def _expanded(forms: list[str], found: Segmented) -> list[Segment]:
    """A token is expanded where the model takes just that stretch for a multiword token."""
    text, segments = " ".join(forms), list(chain.from_iterable(found))
    spans = find_spans(text, (segment.form for segment in segments))
    parts = {span: segment.parts for span, segment in zip(spans, segments, strict=True)}
    pairs = zip(forms, find_spans(text, forms), strict=True)
    return [Segment(form, parts.get(span, ())) for form, span in pairs]
