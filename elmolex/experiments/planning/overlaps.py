"""Which files share a sentence. Borrowed data that shares none keeps the jobs that it has."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from elmolex.errors import ElmolexError
from elmolex.experiments.planning.treebank import EncodedFile
from elmolex.experiments.stages.overlap import digests, read_worded
from elmolex.file_facts import FileFacts


class Overlaps:
    def __init__(self, facts: FileFacts) -> None:
        self._facts = facts
        self._digests, self._share = cache(self._read_digests), cache(self._compare)

    def any_between(self, files: Sequence[EncodedFile], other: EncodedFile) -> bool:
        return any(self._share(file, other) for file in files)

    def _compare(self, file: EncodedFile, other: EncodedFile) -> bool:
        ordered, sought = self._digests(file), self._digests(other)
        return bool((ordered.searchsorted(sought, "right") > ordered.searchsorted(sought)).any())

    def _read_digests(self, file: EncodedFile) -> NDArray[np.uint64]:
        """A file that cannot be read counts as empty; its check then says what is wrong."""
        path, encoding = file
        try:
            stored = self._facts.get(
                path,
                f"sentences {encoding}",
                lambda _: np.unique(digests(read_worded([file]))).tobytes().hex(),
            )
        except (ElmolexError, OSError):
            stored = ""
        return np.frombuffer(bytes.fromhex(stored), np.uint64)
