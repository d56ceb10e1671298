"""Compare annotating the sentences that a review ranks first with annotating random ones.

docs/performance.md has the results.
"""

import random
import time
from collections.abc import Iterable
from pathlib import Path
from statistics import mean

import typer
from gold_words import examples_of, judged_by, trained

from elmolex.formats.conllu import read_conllu
from elmolex.formats.sentence import Sentence
from elmolex.review.ranking import rank


def first_words(sentences: Iterable[Sentence], words: int) -> list[Sentence]:
    """The first sentences that together fit in so many words."""
    taken = []
    for sentence in sentences:
        if (words := words - len(sentence.words)) < 0:
            break
        taken.append(sentence)
    return taken


def main(
    train: Path, dev: Path, work: Path, words: int = 1500, epochs: int = 0, seeds: int = 3
) -> None:
    """WORK keeps the networks. With --epochs 0, the schedule is that of `fast`."""
    scored, gains = examples_of(list(read_conllu(dev))), []
    for seed in range(1, seeds + 1):
        name = f"{train.stem}-words{words}-epochs{epochs}-seed{seed}"
        sentences = list(read_conllu(train))
        random.Random(seed).shuffle(sentences)
        start = first_words(sentences, words)
        pool = {sentence.line: sentence for sentence in sentences[len(start) :]}
        network = trained(start, epochs or None, seed, work / f"{name}-start")
        review = rank(judged_by(network, [one.without_annotation() for one in pool.values()]))
        orders = {
            "random": list(pool.values()),
            "ranked": [pool[candidate.judged.sentence.line] for candidate in review.next],
        }
        las = {}
        for order, offered in orders.items():
            added = first_words(offered, words)
            network = trained(start + added, epochs or None, seed, work / f"{name}-{order}")
            las[order] = network.evaluate(scored)[1]["LAS"]
            size = f"{len(added)} sentences, {sum(len(one.words) for one in added)} words"
            print(f"seed {seed}, {order}: LAS {las[order]:.2f} ({size})", flush=True)
        gains.append(las["ranked"] - las["random"])
    print(f"mean gain {mean(gains):+.2f}; {time.process_time():.0f} CPU seconds")


if __name__ == "__main__":
    typer.run(main)
