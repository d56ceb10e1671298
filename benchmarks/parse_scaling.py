"""How the time and peak memory of `elmolex parse` grow with its input. Run it on an idle machine.

The input is the text of the CoNLL-U files, repeated as needed, on one line: the hardest case for
streaming.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from elmolex.corpus.conllu import read_conllu
from elmolex.corpus.rawtext import rebuild_text
from elmolex.experiment.provenance import processor


def measure(model: Path, text: Path) -> tuple[float, float]:
    """Seconds, start-up included, and peak megabytes."""
    command = ["parse", str(model), str(text), "--threads", "1", "-o", os.devnull]
    started = time.monotonic()
    process = subprocess.Popen([sys.executable, "-m", "elmolex", *command])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("elmolex parse failed")
    return time.monotonic() - started, usage.ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("conllu", type=Path, nargs="+")
    parser.add_argument("--words", type=int, nargs="+", default=[200_000, 2_000_000])
    arguments = parser.parse_args()
    words = [word for path in arguments.conllu for word in rebuild_text(read_conllu(path)).split()]
    print(f"{processor()}, one thread\nwords\tseconds\twords/s\tpeak MB")
    with tempfile.TemporaryDirectory() as scratch:
        text = Path(scratch, "input.txt")
        for count in arguments.words:
            # Written piece by piece: a child's peak memory starts from its parent's.
            with text.open("w", encoding="utf-8") as stream:
                stream.writelines(f"{word} " for word in islice(cycle(words), count))
            seconds, megabytes = measure(arguments.model, text)
            print(f"{count}\t{seconds:.1f}\t{count / seconds:.0f}\t{megabytes:.0f}", flush=True)


if __name__ == "__main__":
    main()
