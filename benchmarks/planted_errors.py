"""Plant errors in 1% of a treebank's words, and count those that a review ranks in its top 5%.

It also measures how well the confidences are calibrated. docs/performance.md has the results.
"""

import random
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import typer
from gold_words import judged_by, trained

from elmolex.formats.conllu import read_conllu
from elmolex.formats.sentence import Row, Sentence
from elmolex.review.calibration import Temperatures, fit_temperatures
from elmolex.review.ranking import Judged, rank
from elmolex.training.blocks import split_block

_NEAREST_HEADS = 4


def plant_errors(sentences: Sequence[Sentence], seed: int) -> dict[int, str]:
    """Returns the column that was changed, by the `id` of its word."""
    generator = random.Random(seed)
    words = [(word, one) for one in sentences for word in one.words]
    # Wrong values are as common as right ones, so that rarity gives none away.
    values = {c: [getattr(w, c) for w, _ in words if w.head != "0"] for c in ("deprel", "upos")}
    planted: dict[int, str] = {}
    while len(planted) < len(words) // 100:
        column = Temperatures._fields[len(planted) % 3]
        word, sentence = generator.choice(words)
        if id(word) in planted or (word.head == "0" and column != "upos"):
            continue
        options = _near_heads(word, sentence) if column == "head" else values[column]
        if options := [value for value in options if value != getattr(word, column)]:
            setattr(word, column, generator.choice(options))
            planted[id(word)] = column
    return planted


def _near_heads(word: Row, sentence: Sentence) -> list[str]:
    """The nearest other heads that leave the sentence a tree."""
    heads = {one.id: one.head for one in sentence.words}

    def is_below(node: str) -> bool:
        return node == word.id or (node != "0" and is_below(heads[node]))

    others = [node for node in heads if node != word.head and not is_below(node)]
    return sorted(others, key=lambda node: abs(int(node) - int(word.id)))[:_NEAREST_HEADS]


def calibration_errors(judged: Sequence[Judged], temperatures: Temperatures) -> str:
    words = [pair for one in judged for pair in one.words()]
    pairs = {
        column: [
            (choice.probabilities(temperatures.of(column)).max(), choice.best == getattr(w, column))
            for w, choices in words
            if len((choice := getattr(choices, column)).values) > 1
        ]
        for column in Temperatures._fields
    }
    return ", ".join(f"{name} {_calibration_error(found):.1f}" for name, found in pairs.items())


def _calibration_error(pairs: list[tuple[float, float]]) -> float:
    """The mean gap between confidence and accuracy in ten bins of equal size, in points."""
    bins = np.array_split(np.array(sorted(pairs, key=lambda pair: pair[0])), 10)
    return 100 * float(np.mean([abs(np.subtract(*one.mean(0))) for one in bins]))


def main(treebank: Path, work: Path, folds: int = 5, epochs: int = 0, seed: int = 1) -> None:
    """WORK keeps the networks. With --epochs 0, the schedule is that of `fast`."""
    sentences = list(read_conllu(treebank))
    planted, by_fold = plant_errors(sentences, seed), []
    for fold in range(folds):
        rest, held_out = split_block(sentences, fold, folds)
        name = f"{treebank.stem}-fold{fold + 1}of{folds}-epochs{epochs}-seed{seed}"
        by_fold.append(judged_by(trained(rest, epochs or None, seed, work / name), held_out))
    doubts = rank([one for judged in by_fold for one in judged]).doubts
    words, totals = sum(len(one.words) for one in sentences), Counter(planted.values())
    print(f"{len(planted)} errors in {words} words; {len(doubts)} words are doubted")
    for percent in (1, 2, 5, 10):
        top = (id(doubt.word) for doubt in doubts[: words * percent // 100])
        found = Counter(planted[word] for word in top if word in planted)
        columns = ", ".join(f"{c} {found[c] / total:.1%}" for c, total in totals.items())
        print(f"top {percent}%: {found.total() / len(planted):.1%} ({columns})")
    others = [pair for judged in by_fold[1:] for one in judged for pair in one.words()]
    print("calibration error in fold 1")
    print("  as trained:", calibration_errors(by_fold[0], Temperatures()))
    print("  fitted on the others:", calibration_errors(by_fold[0], fit_temperatures(others)))
    print(f"{time.process_time():.0f} CPU seconds")


if __name__ == "__main__":
    typer.run(main)
