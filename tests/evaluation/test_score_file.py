import json
import random

import pytest

from elmolex.errors import ElmolexError
from elmolex.evaluation.counts import f1, stored_counts
from elmolex.evaluation.score_file import ScoreFile, read_score, write_score
from elmolex.evaluation.scoring import Evaluation
from tests.evaluation.test_bootstrap import random_parse
from tests.support import write

NAMES = {"experiment": "x", "system": "theirs", "treebank": "xx"}


@pytest.fixture
def parses(tmp_path):
    generator = random.Random(1)
    return [write(tmp_path / name, random_parse("abba" * 60, generator)) for name in "gst"]


@pytest.mark.parametrize("trees", [True, False])
def test_stored_counts_give_the_official_scores(tmp_path, parses, trees):
    evaluation = Evaluation(*parses[:2], trees=trees)
    record = {"metrics": evaluation.f1(), "sentence_counts": {"test": stored_counts(evaluation)}}
    write_score(path := tmp_path / "score.json", NAMES | record)
    score = read_score(path)
    counts = score.sentence_counts["test"]
    assert score.format_version == 3 and len(path.read_text().splitlines()) < 40
    assert list(counts.right) == (["UPOS", "LAS", "MLAS", "BLEX"] if trees else ["UPOS"])
    for metric in counts.right:
        assert round(f1(counts.of(metric).sum(axis=0)), 2) == evaluation.f1()[metric]
    record["metrics"]["UPOS"] += 1
    with pytest.raises(ElmolexError, match="score.json: sentence_counts do not add up"):
        write_score(path, NAMES | record)


def test_the_digest_is_of_the_gold_annotation_alone(tmp_path, parses):
    gold, one, other = parses
    commented = write(tmp_path / "commented", "# note\n" + gold.read_text())
    pairs = (gold, one), (commented, other), (one, other)
    first, second, third = (stored_counts(Evaluation(*pair))["gold"] for pair in pairs)
    assert first == second != third


def test_an_external_system_on_gold_words_needs_no_times_or_route(tmp_path):
    record = NAMES | dict.fromkeys(("metrics", "route", "learning_curves", "hardware"))
    record["external"] = {"input": "words", "kind": "predictions"}
    record["gold_segmentation_metrics"] = {"UPOS": 90.0}
    write_score(path := tmp_path / "score.json", record)
    score = read_score(path)
    assert (score.split, score.from_gold_words, score.headline) == ("test", True, {"UPOS": 90})
    with pytest.raises(ElmolexError, match="gold words has no raw-text scores"):
        write_score(path, record | {"metrics": {"UPOS": 90.0}})


@pytest.mark.parametrize("rule", ["check_transformer", "parser"])
def test_version_1_still_opens(tmp_path, rule):
    stored = {"format_version": 1, **NAMES, "metrics": {"UPOS": 90.0}}
    stored["training_cpu_seconds_by_rule"] = {rule: 1}
    score = read_score(write(tmp_path / "score.json", json.dumps(stored)))
    assert (score.sentence_counts, score.baseline, score.external) == ({}, None, None)
    assert bool(score.pretrained) == (rule == "check_transformer")


def stored(**keys):
    return ScoreFile(**{"format_version": 3, **NAMES, "metrics": {"UPOS": 90.0}} | keys)


def test_a_failed_result_has_a_cause_and_no_scores(tmp_path):
    write_score(path := tmp_path / "score.json", NAMES | {"failure": "the upload is cut short"})
    score = read_score(path)
    assert (score.failure, score.headline) == ("the upload is cut short", {})
    with pytest.raises(ElmolexError, match="both scores and a failure"):
        write_score(path, NAMES | {"failure": "cut short", "metrics": {"UPOS": 90.0}})


@pytest.mark.parametrize(
    ("one", "other", "difference"),
    [
        ({}, {"settings": {"tag_folds": 5}}, None),
        ({}, {"settings": {"tag_folds": 3}}, "settings"),
        ({}, {"settings": {"udpipe": {"tokenizer": {"epochs": 1}}}}, "settings"),
        ({"data_checksums": {"a": "1"}}, {"data_checksums": {"a": "1", "b": "2"}}, "data"),
        (
            {"data_checksums": {"a": "1"}},
            {"data_checksums": {"a": "1"}, "outside_resources": {"lexicon": "2"}},
            "data",
        ),
        (
            {"modules": {"a": "1"}, "code": "x"},
            {"modules": {"a": "1", "b": "2"}, "code": "y"},
            None,
        ),
        ({"modules": {"a": "1"}}, {"modules": {"a": "2"}}, "code"),
        ({"modules": {"a": "1"}}, {}, "code"),
        ({"code": "x"}, {"code": "y"}, "code"),
        ({"code": "x"}, {}, None),
    ],
)
def test_two_seeds_are_of_one_state_or_say_how_they_differ(one, other, difference):
    first, second = stored(**one), stored(seed=2, **other)
    assert first.differs_from(second) == second.differs_from(first) == difference


def test_each_treebank_may_have_an_upload_of_its_own_but_not_a_command():
    def of(treebank, **external):
        return stored(treebank=treebank, settings={"external": external})

    assert of("xx", predictions="a").other_settings(of("yy", predictions="b")) == []
    assert of("xx", predictions="a").differs_from(of("xx", predictions="b")) == "settings"
    assert of("xx", parse="a").other_settings(of("yy", parse="b")) == ["external.parse"]
