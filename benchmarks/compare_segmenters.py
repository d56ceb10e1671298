"""The F1 and the speed of several models' segmenters, such as `fast`'s and `udpipe`'s, on the raw
text of one CoNLL-U file. The time is one thread's CPU time, without loading.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from tabulate import tabulate

from elmolex.evaluation.scoring import Evaluation
from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.formats.rawtext import rebuild_text
from elmolex.formats.sources import Source
from elmolex.pipeline.documents import annotate_documents
from elmolex.pipeline.neural.loading import Compute
from elmolex.pipeline.options import Options
from elmolex.pipeline.pipeline import Pipeline
from elmolex.pipeline.workers import tune_memory_for_parsing


def measure(model: Path, gold: Path) -> Iterator[object]:
    pipeline = Pipeline(model, Compute(threads=1)).load("tokenize")
    source = Source([rebuild_text(read_conllu(gold))], "text", str(gold))
    started = time.process_time()
    found = annotate_documents(pipeline, [source], Options(stop_after="tokenize"))
    sentences, seconds = list(filter(None, found)), time.process_time() - started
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
    tune_memory_for_parsing()
    rows = [list(measure(model, arguments.conllu)) for model in arguments.models]
    print(tabulate(rows, ["model", "Words", "Sentences", "words/s"], "github", floatfmt=".2f"))


if __name__ == "__main__":
    main()
