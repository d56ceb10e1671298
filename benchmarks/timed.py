"""What the benchmarks share: a text of a given size, and a command's time and memory."""

import os
import select
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import psutil

from elmolex.formats.conllu import read_conllu
from elmolex.formats.rawtext import rebuild_text

# Each look takes CPU time from what is measured.
_SECONDS_BETWEEN_LOOKS = 1.0


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def write_text(path: Path, treebanks: Sequence[Path], words: int, paragraph: int | None) -> int:
    """Write the treebanks' text, again if need be, up to `words`. Returns how many are distinct.

    Words are counted as the treebanks count them. `paragraph` is in sentences.
    """
    sentences = [
        (" ".join(rebuild_text([sentence]).split()), len(sentence.words))
        for treebank in treebanks
        for sentence in read_conllu(treebank)
    ]
    written = 0
    with path.open("w", encoding="utf-8") as stream:
        for number, (text, size) in enumerate(cycle(sentences), 1):
            stream.write(text + ("\n\n" if paragraph and number % paragraph == 0 else " "))
            if (written := written + size) >= words:
                break
    return min(words, sum(size for _, size in sentences))


def measure(
    arguments: Sequence[object], cores: int, environment: Mapping[str, str] | None = None
) -> Usage:
    """Run Python on so many cores. Memory is the peak over all its processes, shared pages once."""
    allowed = sorted(os.sched_getaffinity(0))[-cores:]
    started, peak = time.monotonic(), 0
    with psutil.Popen(
        [sys.executable, *map(str, arguments)],
        env={**os.environ, "OMP_NUM_THREADS": str(cores), **(environment or {})},
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    ) as process:
        # Readable at the moment that the process ends.
        ended = os.pidfd_open(process.pid)
        while not select.select([ended], [], [], _SECONDS_BETWEEN_LOOKS)[0]:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                shares = sum(member.memory_full_info().pss for member in family)
                # A share is too low where other programs have the same libraries open.
                peak = max(peak, shares, process.memory_info().rss)
        seconds = time.monotonic() - started
        os.close(ended)
        if process.wait():
            raise subprocess.CalledProcessError(process.returncode, process.args)
    return Usage(seconds, peak / 2**20)
