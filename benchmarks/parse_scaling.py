"""How the time and peak memory of `elmolex parse` grow with its input. For an idle Linux machine.

The input is the text of the CoNLL-U files, repeated as needed, on one line: the hardest case for
streaming.
"""

import argparse
import os
import tempfile
from pathlib import Path

from timed import measure, write_text

from elmolex.experiments.stages.provenance import processor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("conllu", type=Path, nargs="+")
    parser.add_argument("--words", type=int, nargs="+", default=[200_000, 2_000_000])
    parser.add_argument("--cores", type=int, default=1)
    arguments = parser.parse_args()
    print(f"{processor()}, {arguments.cores} core(s)\nwords\tseconds\twords/s\tpeak MB")
    with tempfile.TemporaryDirectory() as scratch:
        text = Path(scratch, "input.txt")
        for count in arguments.words:
            write_text(text, arguments.conllu, count, paragraph=None)
            command = ["-m", "elmolex", "parse", arguments.model, text, "-o", os.devnull]
            seconds, megabytes = measure(command, arguments.cores)
            print(f"{count}\t{seconds:.1f}\t{count / seconds:.0f}\t{megabytes:.0f}", flush=True)


if __name__ == "__main__":
    main()
