"""What planning needs to know of a CoNLL-U file, found without parsing it."""

import re
from collections import Counter
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from elmolex.errors import ElmolexError
from elmolex.file_facts import FileFacts
from elmolex.formats.files import read_chunks

# A word's ID, and its form too if that is an underscore.
_WORD = re.compile(r"\n *(\d+ *\t(?:_\t)?)")


class Survey(NamedTuple):
    sentences: int = 0
    words: int = 0
    underscores: int = 0
    """The words whose form is `_`."""

    @property
    def withheld(self) -> bool:
        """UD ships a few treebanks with `_` for each word, as their text may not be shared."""
        return self.underscores > self.words / 2


def survey(path: Path, encoding: str, facts: FileFacts) -> Survey:
    """A file that cannot be read counts as empty; its check then says what is wrong."""
    try:
        return Survey(*facts.get(path, f"survey {encoding}", partial(_count, encoding=encoding)))
    except (ElmolexError, OSError):
        return Survey()


def _count(path: Path, encoding: str) -> list[int]:
    starts: Counter[str] = Counter()
    unfinished = ""
    for chunk in chain(read_chunks(path, encoding), ["\n"]):
        lines, _, unfinished = (unfinished + chunk.replace("\r", "\n")).rpartition("\n")
        starts.update(_WORD.findall(f"\n{lines}"))
    sentences = sum(count for start, count in starts.items() if start.split()[0] == "1")
    return [sentences, starts.total(), sum(n for start, n in starts.items() if "_" in start)]
