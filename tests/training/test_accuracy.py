"""Floors on held-out scores from raw text, which a network that does not learn falls far below."""

import pytest

from elmolex.evaluation.score_file import read_score
from tests.support import run_in_process


def epochs(count, **others):
    return {"training": {"max_epochs": count, **others}}


SETTINGS = {
    "fast": {"segmenter": epochs(8), "parser": epochs(8, learning_rate=0.02)},
    "paper": {"language_model": epochs(1), "tagger": epochs(4), "parser": epochs(6)},
}
FLOORS = {
    "fast": {"Sentences": 70, "Words": 95, "UPOS": 78, "Lemmas": 80, "LAS": 48},
    "paper": {"UPOS": 78, "LAS": 48},
}


@pytest.mark.parametrize("system", FLOORS)
def test_a_newly_trained_system_has_learnt(system, tmp_path):
    plan = run_in_process(tmp_path, treebanks=["es_sample"], systems=[system], settings=SETTINGS)
    scores = read_score(tmp_path / plan.run / f"scores/{system}/es_sample.json").headline
    assert not {name: scores[name] for name, low in FLOORS[system].items() if scores[name] < low}
