"""The F1 and the speed of several models' segmenters, such as `fast`'s and `udpipe`'s, on the raw
text of one CoNLL-U file. The time is one thread's CPU time, without loading.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from tabulate import tabulate

from elmolex.evaluation.scoring import Evaluation
from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.formats.rawtext import rebuild_text
from elmolex.pipeline.annotator import Annotator, Compute
from elmolex.pipeline.workers import collect_garbage_seldom
from elmolex.segmentation.passages import sentences_of
from elmolex.segmentation.text import read_text
from elmolex.segmentation.udpipe import Segmented


def measure(model: Path, gold: Path) -> Iterator[object]:
    annotator, seconds = Annotator(model, Compute(threads=1)).load(), 0.0

    def segment(texts: Sequence[str]) -> list[Segmented]:
        nonlocal seconds
        started = time.process_time()
        found = annotator.segment(texts)
        seconds += time.process_time() - started
        return found

    sentences = list(sentences_of(read_text([rebuild_text(read_conllu(gold))], segment)))
    # The scorer wants trees.
    for sentence in sentences:
        for head, word in enumerate(sentence.words):
            word.head, word.deprel = str(head), "dep"
    with tempfile.TemporaryDirectory() as scratch:
        write_conllu(path := Path(scratch, "found.conllu"), sentences)
        scores = Evaluation(gold, path).f1()
    words = sum(len(sentence.words) for sentence in sentences)
    yield from (model, scores["Words"], scores["Sentences"], round(words / seconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conllu", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    arguments = parser.parse_args()
    collect_garbage_seldom()
    rows = [list(measure(model, arguments.conllu)) for model in arguments.models]
    print(tabulate(rows, ["model", "Words", "Sentences", "words/s"], "github", floatfmt=".2f"))


if __name__ == "__main__":
    main()
