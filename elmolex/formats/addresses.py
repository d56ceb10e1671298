"""E-mail and web addresses, which most treebanks lack and a network then tags by their spelling."""

import re
from collections import Counter
from collections.abc import Sequence

from elmolex.formats.private import is_private
from elmolex.formats.sentence import Row

_ADDRESS = re.compile(r"(https?://|ftp://|www\.)\S+|[\w.+:-]+@[\w-]+(\.[\w-]+)+", re.IGNORECASE)
_ENOUGH_TO_LEARN = 10


def is_address(form: str) -> bool:
    return "." in form and bool(_ADDRESS.fullmatch(form))


def choose_stand_in(words: Sequence[Row]) -> str | None:
    """The commonest name, or else noun. `None` if the words show how to treat an address."""
    if sum(is_address(word.form) for word in words if word.upos != "_") >= _ENOUGH_TO_LEARN:
        return None
    public = [word for word in words if not is_private(word.form)]
    for tag in ("PROPN", "NOUN"):
        if forms := Counter(word.form for word in public if word.upos == tag):
            return forms.most_common(1)[0][0]
    return None
