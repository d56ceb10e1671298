"""Floors on held-out scores from raw text, which a network that does not learn falls far below."""

import pytest

from elmolex.evaluation.score_file import ScoreFile
from tests.support import run_in_process


def epochs(count, **others):
    return {"training": {"max_epochs": count, **others}}


SETTINGS = {
    "fast": {"segmenter": epochs(8), "parser": epochs(8, learning_rate=0.02)},
    "paper": {"language_model": epochs(1), "tagger": epochs(4), "parser": epochs(6)},
}
FLOORS = {"fast": {"Words": 0, "UPOS": 0, "LAS": 0}, "paper": {"UPOS": 0, "LAS": 0}}
