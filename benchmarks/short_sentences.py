"""The median milliseconds that a loaded model takes for a line of a file, each in one call.

Usage: short_sentences.py MODEL TEXT OUTPUT
"""

import sys
import time
from pathlib import Path
from statistics import median

import elmolex


def main(model: str, text: str, output: str) -> None:
    loaded, seconds = elmolex.load(model, threads=1), []
    for line in Path(text).read_text(encoding="utf-8").splitlines():
        started = time.perf_counter()
        loaded.parse(line)
        seconds.append(time.perf_counter() - started)
    Path(output).write_text(str(1000 * median(seconds)))


if __name__ == "__main__":
    main(*sys.argv[1:])
