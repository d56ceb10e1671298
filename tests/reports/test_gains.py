"""The tests against a baseline, with scipy as the oracle, and the table that papers print."""

import shutil
import subprocess

import numpy as np
import pytest
from scipy.stats import bootstrap, ttest_1samp, ttest_ind

from elmolex.evaluation.rounding import rounded
from elmolex.evaluation.score_file import METRIC_KEYS, write_score
from elmolex.evaluation.significance import holm
from elmolex.evaluation.summary import Summary
from elmolex.reports import rebuild as rebuilding
from elmolex.reports.page import render_page
from elmolex.reports.rebuild import rebuild
from elmolex.reports.table import Number, Table, latex_document
from tests.reports.test_tables import contents, record, rows_of
from tests.support import write

METRICS = ("UPOS", "LAS", "MLAS", "BLEX")
GOLD_WORDS = "test-gold-segmentation"
ON_WORDS = {"external": {"input": "words", "kind": "predictions"}, "seeded": False}


@pytest.fixture(autouse=True)
def _undrawn(monkeypatch):
    monkeypatch.setattr(rebuilding, "draw_figures", lambda *_: {})


def lengths(size):
    return np.random.default_rng(size).integers(3, 30, size)


def parse(size, accuracy, seed):
    """The right words of each sentence. Hard sentences are hard for every system."""
    hardness = np.random.default_rng(size + 1).uniform(0, 0.4, size)
    return np.random.default_rng(seed).binomial(lengths(size), accuracy - hardness)


def counted(results, system, treebank, rights, seed=1, gold=None, experiment="x", **changes):
    """Record a score from the right words of each kind of prediction."""
    score = {"experiment": experiment, "system": system, "treebank": treebank, "seed": seed}
    score |= {"baseline": "base", "seeded": True, "sentence_counts": {}}
    for kind, right in (rights if isinstance(rights, dict) else {"test": rights}).items():
        words = lengths(len(right))
        score[METRIC_KEYS[kind]] = dict.fromkeys(METRICS, round(100 * sum(right) / sum(words), 2))
        score["sentence_counts"][kind] = {
            "gold": gold or treebank.encode().hex(),
            "counted": dict.fromkeys(("words", "content_words"), " ".join(map(str, 2 * words))),
            "right": dict.fromkeys(METRICS, " ".join(map(str, right))),
        }
    path = results / f"scores/{experiment}/{system}@seed{seed}/{treebank}.json"
    write_score(path, score | changes)
    return path


def gains(results):
    rebuild(results)
    rows = rows_of(results, "x/gains")
    return {(row["system"], row["treebank"]): row for row in rows if row["metric"] == "LAS"}


def figures(row, test):
    return [float(row[f"{part} ({test})"]) for part in ("from", "to", "p")]


def test_intervals_and_p_are_those_of_scipy(tmp_path):
    sizes, scores, differences = {"aa": 300, "bb": 120}, {}, {}
    for name, size in sizes.items():
        ours = [parse(size, 0.91, size + seed) for seed in (1, 2, 3)]
        theirs = [parse(size, 0.90, size + seed) for seed in (4, 5)]
        for system, runs in (("ours", ours), ("base", theirs)):
            for seed, right in enumerate(runs):
                counted(tmp_path, system, name, right, seed)
            scores[system, name] = np.round(100 * np.sum(runs, 1) / lengths(size).sum(), 2)
        differences[name] = np.mean(ours, 0) - np.mean(theirs, 0)
    found = gains(tmp_path)
    for label, names in (("aa", ["aa"]), ("bb", ["bb"]), ("mean of 2", ["aa", "bb"])):

        def gain(*samples, axis, names=names):
            parts = (
                100 * differences[name][drawn].sum(axis) / lengths(sizes[name])[drawn].sum(axis)
                for name, drawn in zip(names, samples, strict=True)
            )
            return sum(parts) / len(names)

        sentences = [np.arange(sizes[name]) for name in names]
        np.random.seed(0)
        oracle = bootstrap(sentences, gain, method="percentile")
        row, drawn = found["ours", label], oracle.bootstrap_distribution
        *ends, p = figures(row, "sentences")
        assert ends == pytest.approx(oracle.confidence_interval, abs=0.2 * oracle.standard_error)
        assert p == pytest.approx(2 * min(np.mean(drawn <= 0), np.mean(drawn >= 0)), abs=0.03)
        a, b = (np.mean([scores[s, name] for name in names], 0) for s in ("ours", "base"))
        welch = ttest_ind(a, b, equal_var=False)
        assert float(row["gain"]) == pytest.approx(a.mean() - b.mean(), abs=0.0051)
        expected = [*welch.confidence_interval(), welch.pvalue]
        assert figures(row, "seeds") == pytest.approx(expected, abs=0.0051)
    first = contents(tmp_path)
    rebuild(tmp_path)
    assert contents(tmp_path) == first


def test_a_verdict_needs_every_test_that_can_be_made(tmp_path):
    counted(tmp_path, "base", "aa", base := parse(200, 0.8, 0), seeded=False)
    for seed, accuracy in enumerate((0.81, 0.99), 1):
        counted(tmp_path, "erratic", "aa", parse(200, accuracy, seed), seed)
        counted(tmp_path, "copy", "aa", base, seed)
    counted(tmp_path, "worse", "aa", parse(200, 0.7, 3))
    for system, accuracy in (("base", 0.5), ("tiny", 1)):
        counted(tmp_path, system, "bb", parse(3, accuracy, 1))
    found = gains(tmp_path)
    assert {system: (row["verdict"], row["note"]) for (system, _), row in found.items()} == {
        "copy": ("within noise", "no seeds"),
        "erratic": ("within noise", ""),
        "tiny": ("not tested", "too few sentences, one seed"),
        "worse": ("loss", "one seed"),
    }
    assert figures(found["copy", "aa"], "sentences") == [0, 0, 1]
    assert figures(found["erratic", "aa"], "sentences")[2] <= 0.001


def test_scores_are_paired_only_on_the_same_data_split_and_input(tmp_path):
    low, high = parse(100, 0.6, 1), parse(100, 0.95, 2)
    counted(tmp_path, "base", "aa", {"test": low, GOLD_WORDS: high})
    counted(tmp_path, "later", "aa", high, gold="0123")
    counted(tmp_path, "on_dev", "aa", {"dev": high})
    path = counted(tmp_path, "theirs", "aa", {GOLD_WORDS: high}, **ON_WORDS)
    counted(tmp_path, "base", "bb", low)
    counted(tmp_path, "theirs", "bb", {GOLD_WORDS: high}, **ON_WORDS)
    assert {key: (r["input"], r["gain"], r["note"]) for key, r in gains(tmp_path).items()} == {
        ("later", "aa"): ("raw text", "", "other data"),
        ("on_dev", "aa"): ("raw text", "", "other split"),
        ("theirs", "aa"): ("gold words", "0.00", "one seed"),
        ("theirs", "bb"): ("gold words", "", "other input"),
    }
    assert list(rows_of(tmp_path, "x/las")[0]) == ["treebank", "base"]
    assert "other data: later on aa, on_dev on aa." in (tmp_path / "tables/x/las.md").read_text()
    gold = rows_of(tmp_path, "x/las-gold-words")[0]
    assert gold["base (gold words)"] == gold["theirs (gold words)"]
    assert "theirs (gold words)" in {row["system"] for row in rows_of(tmp_path, "x/scores")}
    assert "theirs (gold words)  external" in Summary([path]).to_text()


def test_version_1_scores_get_the_test_over_seeds(tmp_path):
    values = [71.0, 71.4, 71.3]
    for seed, value in enumerate(values):
        record(tmp_path, "x", "fast", "hu_szeged", value, seed)
    record(tmp_path, "x", "unknown", "hu_szeged", 50, data_checksums={})
    version_2 = {"format_version": 2, "baseline": "base", "seeded": False}
    record(tmp_path, "x", "base", "hu_szeged", 70, **version_2)
    found = gains(tmp_path)
    row, test = found["fast", "hu_szeged"], ttest_1samp(np.array(values) - 70, 0)
    assert figures(row, "seeds") == pytest.approx([*test.confidence_interval(), test.pvalue], 0.01)
    assert (row["verdict"], row["note"]) == ("gain", "no counts")
    assert found["unknown", "hu_szeged"]["verdict"] == "not compared"
    assert "format version 1" in (tmp_path / "tables/x/gains.md").read_text()


def test_a_study_with_a_baseline_keeps_its_questions(tmp_path):
    for system in ("cnn", "lstm"):
        counted(tmp_path, system, "aa", parse(50, 0.9, 1), experiment="tagger", baseline="lstm")
    rebuild(tmp_path)
    assert rows_of(tmp_path, "tagger/questions")[0]["question"] == "lstm over cnn"
    assert rows_of(tmp_path, "tagger/gains")[0]["system"] == "cnn"


def test_the_paper_table_marks_the_best_and_the_significant(tmp_path):
    for name, accuracy in (("a_a", 0.95), ("b_b", 0.75)):
        counted(tmp_path, "base", name, parse(200, 0.8, 1))
        counted(tmp_path, "ours", name, parse(200, accuracy, 2))
    counted(tmp_path, "theirs", "a_a", {GOLD_WORDS: parse(200, 1, 3)}, **ON_WORDS)
    rebuild(tmp_path)
    lines = (tmp_path / "tables/x/las.md").read_text().translate(dict.fromkeys(b"0123456789."))
    assert lines.splitlines()[-3:] == [
        "| a_a |  | **** ↑ |",
        "| b_b | **** |  ↓ |",
        "| mean of  |  | **** ↑ |",
    ]
    latex = (tmp_path / "tables/x/las.tex").read_text()
    assert r"\label{tab:x:las}" in latex and "\\hline\nmean of 2" in latex
    if shutil.which("pdflatex"):
        long = Table("long", "c", [["a", Number(1)]] * 2500, ["a", "b"])
        write(tmp_path / "long.tex", long.to_latex())
        inputs = "".join(
            rf"\input{{{name}}}" for name in ("tables/x/las", "tables/x/gains", "long")
        )
        document = latex_document([]).replace(r"\end{document}", inputs + r"\end{document}")
        command = ["pdflatex", "-halt-on-error", "-draftmode", write(tmp_path / "p.tex", document)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0 and "Overfull" not in result.stdout, result.stdout


def test_the_terminal_and_the_tables_round_alike(tmp_path):
    assert [rounded(x) for x in (2.675, 0.125, -0.125, -0.001)] == ["2.68", "0.13", "-0.13", "0.00"]
    values = {"aa": (70.01, 70.02), "bb": (60.07, 60.08), "cc": (50.1, 50.11)}
    paths = [
        record(tmp_path, "x", "fast", name, value, seed)
        for name, seeds in values.items()
        for seed, value in enumerate(seeds)
    ]
    rebuild(tmp_path)
    tabled = [row["fast"] for row in rows_of(tmp_path, "x/las")]
    assert tabled == ["70.02", "60.08", "50.11", "60.07"]
    lines = Summary(paths, {"fast": 3}).to_text().splitlines()[2:6]
    assert all(figure in line for figure, line in zip(tabled, lines, strict=True))


@pytest.mark.parametrize(
    ("changes", "compared"),
    [({}, False), ({"release": "r2.15"}, False), ({"release": "r2.2"}, True)],
)
def test_an_unknown_checksum_needs_the_release_to_meet_published_figures(
    tmp_path, changes, compared
):
    record(tmp_path, "x", "fast", "cs_pdt", 80, **changes)
    record(
        tmp_path,
        "x",
        "theirs",
        "hu_szeged",
        80,
        metrics=None,
        **ON_WORDS,
        gold_segmentation_metrics=dict.fromkeys(METRICS, 80),
    )
    rebuild(tmp_path)
    made = [path.name for path in tmp_path.glob("tables/x/*-against-2018.md")]
    assert made == (["fast-against-2018.md"] if compared else [])


def test_an_external_system_without_a_seed_is_a_constant(tmp_path):
    upload = {"external": {"input": "text", "kind": "predictions"}, "seeded": None}
    counted(tmp_path, "base", "aa", parse(200, 0.7, 1), **upload)
    for seed, accuracy in enumerate((0.72, 0.99), 1):
        counted(tmp_path, "ours", "aa", parse(200, accuracy, seed), seed)
    row = gains(tmp_path)["ours", "aa"]
    assert figures(row, "sentences")[2] < 0.001 < 0.05 < figures(row, "seeds")[2]
    assert row["verdict"] == "within noise" and "↑ |" not in las_text(tmp_path)


def las_text(results):
    return (results / "tables/x/las.md").read_text()


@pytest.mark.parametrize(("size", "verdict", "mark"), [(29, "not tested", "?"), (30, "gain", "↑")])
def test_few_sentences_get_no_verdict_whatever_the_seeds_say(tmp_path, size, verdict, mark):
    for system, accuracy in (("base", 0.5), ("ours", 1)):
        for seed in (1, 2, 3):
            counted(tmp_path, system, "aa", parse(size, accuracy, seed), seed)
            counted(tmp_path, system, "bb", parse(200, accuracy, seed), seed)
    found = gains(tmp_path)
    assert [found["ours", name]["verdict"] for name in ("aa", "mean of 2")] == [verdict] * 2
    assert las_text(tmp_path).endswith(f"{mark} |\n")


def test_verdicts_and_marks_follow_holms_correction(tmp_path):
    base = parse(200, 0.7, 1)
    counted(tmp_path, "base", "aa", base)
    paths = [counted(tmp_path, "far", "aa", parse(200, 0.9, 2))]
    # Right in five more words, which is p = 0.013 on its own.
    paths.append(counted(tmp_path, "near", "aa", base + np.isin(range(200), range(5))))
    # So many rows that a p of 1 in 1,000 would not be enough.
    paths += (counted(tmp_path, f"copy{number}", "aa", base) for number in range(18))
    found = gains(tmp_path)
    assert figures(found["near", "aa"], "sentences")[2] < 0.05
    assert [found[system, "aa"]["verdict"] for system in ("far", "near")] == [
        "gain",
        "within noise",
    ]
    caption, *_, row, _ = las_text(tmp_path).splitlines()
    assert row.count("↑") == 1 and "seeds" not in caption
    page = render_page("x", [*paths, tmp_path / "scores/x/base@seed1/aa.json"], [])
    assert page.count('"mark">↑') == 3 and "Welch" not in page


def test_holms_correction():
    found = holm({"a": 0.01, "b": 0.04, "c": 0.03, "d": 0.005, "e": 0.6})
    assert found == pytest.approx({"d": 0.025, "a": 0.04, "c": 0.09, "b": 0.09, "e": 0.6})
