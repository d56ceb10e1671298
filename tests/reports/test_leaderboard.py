"""The ranks against brute force, and the means against those published in 2018."""

from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.score_file import ScoreFile
from elmolex.locations import PROJECT
from elmolex.reports.leaderboard import leaderboards
from elmolex.reports.ranking import tied_ranks
from elmolex.reports.rebuild import read_recorded
from tests.reports.test_gains import GOLD_WORDS, ON_WORDS, counted, lengths, parse
from tests.reports.test_states import failed
from tests.reports.test_tables import record

UPLOAD = {"seeded": False, "external": {"input": "text", "kind": "predictions"}}


def boards(results):
    return leaderboards(*read_recorded(results / "scores"))


def places(found):
    return [(one.rank, one.system) for one in found.standings]


@given(st.lists(st.booleans(), min_size=15, max_size=15))
def test_ranks_are_the_finest_that_tie_every_pair_which_cannot_be_told_apart(apart):
    alike = [pair for pair, told in zip(combinations(range(6), 2), apart, strict=True) if not told]
    every = (np.maximum.accumulate(np.arange(6) * [0, *cuts]) for cuts in product((0, 1), repeat=5))
    allowed = [ranks for ranks in every if all(ranks[a] == ranks[b] for a, b in alike)]
    finest = max(allowed, key=lambda ranks: len(set(ranks)))
    assert tied_ranks(6, [0.001 if told else 0.3 for told in apart]) == list(finest + 1)


def test_ranks_are_corrected_for_their_number():
    assert tied_ranks(2, [0.04]) == [1, 2]
    assert tied_ranks(3, [0.04, 0, 0.04]) == [1, 1, 1]


def test_means_intervals_and_ties_are_those_of_a_plain_bootstrap(tmp_path):
    sizes, rights, means = {"aa": 200, "bb": 60}, {}, Counter()
    accuracies = {"top": 0.95, "close": 0.85, "copy": 0.85, "near": 0.848, "part": 0.99}
    for (system, accuracy), (name, size) in product(accuracies.items(), sizes.items()):
        if (system, name) != ("part", "bb"):
            rights[system, name] = parse(size, accuracy, round(1000 * accuracy))
            counted(tmp_path, system, name, rights[system, name], **UPLOAD, group=name * 2)
    failed(tmp_path, "none", "aa", **UPLOAD)
    generator, drawn = np.random.default_rng(0), {system: np.zeros(4000) for system in accuracies}
    for name, size in sizes.items():
        words = lengths(size)
        samples = generator.integers(size, size=(4000, size))
        for system in (system for system in accuracies if (system, name) in rights):
            drawn[system] += 50 * rights[system, name][samples].sum(1) / words[samples].sum(1)
            means[system] += 50 * rights[system, name].sum() / words.sum()
    assert 0.1 < np.mean(drawn["near"] > drawn["close"]) < 0.9
    (board,) = boards(tmp_path)
    *scored, last = board.main[0].standings
    assert {one.system: (one.rank, one.missing) for one in (*scored, last)} == {
        **{"top": (1, 0), "close": (2, 0), "copy": (2, 0), "near": (2, 0)},
        **{"part": (5, 1), "none": (6, 2)},
    }
    for one in scored:
        assert one.score == pytest.approx(means[one.system], abs=0.0051)
        oracle = np.percentile(drawn[one.system], (2.5, 97.5))
        assert one.interval[:2] == pytest.approx(oracle, abs=0.25 * drawn[one.system].std())
    assert places(board.rankings["aaaa", "MLAS"])[:2] == [(1, "part"), (2, "top")]
    assert "ranked too low: part, none." in board.table().caption
    assert board.table().to_tsv().splitlines()[-1].startswith("6\tnone\t0.00\t")


def test_a_lead_that_the_seeds_do_not_bear_out_is_a_tie(tmp_path):
    counted(tmp_path, "steady", "aa", parse(200, 0.8, 0), seeded=False)
    for seed, accuracy in enumerate((0.81, 0.99), 1):
        counted(tmp_path, "erratic", "aa", parse(200, accuracy, seed), seed)
    assert places(boards(tmp_path)[0].main[0]) == [(1, "erratic"), (1, "steady")]


def test_too_few_sentences_give_no_interval_and_marked_ranks(tmp_path):
    for system, accuracy in {"a": 0.7, "b": 0.9, "c": 0.9}.items():
        counted(tmp_path, system, "aa", parse(25, accuracy, 0))
    table = boards(tmp_path)[0].table()
    assert "from" not in table.header and "under 30 sentences" in table.caption
    assert all(row in table.to_markdown() for row in ("| 1 ? | b ", "| 1 ? | c ", "| 3 ? | a "))


def test_other_inputs_splits_and_data_are_not_ranked_together(tmp_path):
    right = parse(40, 0.8, 0)
    for system in ("a", "b"):
        counted(tmp_path, system, "aa", {"test": right, GOLD_WORDS: right})
    counted(tmp_path, "a", "dd", {"dev": right})
    counted(tmp_path, "other", "aa", parse(40, 0.99, 0), gold="ff")
    counted(tmp_path, "words", "aa", {GOLD_WORDS: parse(40, 0.99, 0)}, **ON_WORDS)
    text, words = boards(tmp_path)
    assert places(text.main[0]) == [(1, "a"), (1, "b"), (3, "other")]
    assert text.main[0].test_sets == ["aa"] and "other data: other on aa" in text.table().caption
    assert places(text.rankings["dev", "LAS"]) == [(1, "a")]
    assert (words.table().name, places(words.main[0])[0]) == (
        "leaderboard-gold-words",
        (1, "words"),
    )


@pytest.mark.parametrize(("kind", "ranked_on"), [(UPLOAD, ["aa", "bb"]), ({}, ["aa"])])
def test_a_score_from_other_code_is_no_zero(tmp_path, kind, ranked_on):
    for system, name, code in (
        ("a", "aa", "1"),
        ("a", "bb", "2"),
        ("b", "aa", "1"),
        ("b", "bb", "1"),
    ):
        right = parse(40, 0.9 if system == "a" else 0.6, 0)
        counted(tmp_path, system, name, right, modules={"scores": code}, **kind)
    found = boards(tmp_path)[0].main[0]
    assert (found.test_sets, places(found)) == (ranked_on, [(1, "a"), (2, "b")])


def test_a_test_set_that_every_system_ran_otherwise_is_left_out(tmp_path):
    for system, (name, folds) in product("ab", {"aa": 2, "bb": 2, "cc": 3}.items()):
        record(tmp_path, "x", system, name, 50, settings={"tag_folds": folds})
    (board,) = boards(tmp_path)
    assert [one.score for one in board.main[0].standings] == [50, 50]
    assert "for other settings (tag_folds): a on cc; b on cc" in board.table().caption


def test_a_built_in_system_gets_no_0_where_it_was_not_run(tmp_path):
    for system, name, las in (("weak", "aa", 50), ("weak", "bb", 50), ("strong", "aa", 60)):
        record(tmp_path, "x", system, name, las)
    (board,) = boards(tmp_path)
    assert places(board.main[0]) == [(1, "strong"), (2, "weak")]
    assert board.main[0].test_sets == ["aa"] and "alike there: 1." in board.table().caption
    record(tmp_path, "x", "other", "bb", 70)
    assert not boards(tmp_path)


def test_the_share_seen_is_that_of_the_ranked_test_sets(tmp_path):
    for system, name, seen in (("wide", "aa", 2), ("wide", "bb", 9), ("narrow", "aa", 2)):
        record(tmp_path, "x", system, name, 50, seen={"test": seen})
    (board,) = boards(tmp_path)
    assert [row[2].remark for row in board.table().rows] == ["2.0% seen"] * 2


def test_a_metric_is_ranked_where_it_exists(tmp_path):
    basic = dict.fromkeys(("UPOS", "LAS", "MLAS", "BLEX"), 50)
    for system, name in product("ab", ("aa", "bb")):
        enhanced = {"ELAS": 40 + 10 * (system == "b")} if name == "aa" else {}
        record(tmp_path, "x", system, name, 0, metrics=basic | enhanced)
    *_, found = boards(tmp_path)[0].main
    assert [(one.system, one.score) for one in found.standings] == [("b", 50), ("a", 40)]


def test_the_means_of_2018_come_out_as_published():
    figures = yaml.safe_load((PROJECT / "elmolex/reports/published-2018.yaml").read_text())
    scores = [
        ScoreFile(
            **{"format_version": 3, "experiment": "x", "system": system, "treebank": name},
            metrics=dict(zip(("LAS", "MLAS", "BLEX"), row[system], strict=True)),
        )
        for name, row in figures.items()
        for system in ("baseline", "ELMoLex")
    ]
    (board,) = leaderboards(Experiment("x", scores))
    published = {
        ("all", "LAS"): {"ELMoLex": 70.64, "baseline": 65.80},
        ("all", "MLAS"): {"ELMoLex": 55.74, "baseline": 52.42},
        ("big", "BLEX"): {"ELMoLex": 70.95, "baseline": 64.67},
        ("small", "LAS"): {"ELMoLex": 60.84, "baseline": 55.01},
        ("pud", "LAS"): {"baseline": 66.63, "ELMoLex": 64.09},
        ("low-resource", "LAS"): {"baseline": 17.17, "ELMoLex": 16.52},
    }
    for key, means in published.items():
        found = {one.system: one.score for one in board.rankings[key].standings}
        assert found == pytest.approx(means, abs=0.0051) and list(found) == list(means)
