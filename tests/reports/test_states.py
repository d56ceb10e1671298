"""Nothing failed or made otherwise is averaged in, and nothing is left out in silence."""

import csv
import re

import pytest
from matplotlib.figure import Figure

from elmolex.errors import ElmolexError
from elmolex.evaluation.score_file import write_score
from elmolex.evaluation.summary import Summary
from elmolex.reports import rebuild as rebuilding
from elmolex.reports.figures import draw_figures
from elmolex.reports.page import render_page
from elmolex.reports.rebuild import read_recorded, rebuild
from tests.reports.test_tables import contents, record, rows_of

UPLOAD = {"external": {"input": "text", "kind": "predictions"}}
CAUSE = "line 7 of <b>aa.conllu is cut short"
CHANGES = {
    "settings": {"settings": {"tag_folds": 3}},
    "code": {"modules": {"networks": "edited"}},
}


@pytest.fixture(autouse=True)
def _undrawn(monkeypatch):
    monkeypatch.setattr(rebuilding, "draw_figures", lambda *_: {})


def failed(results, system, treebank, seed=1, experiment="x", **keys):
    path = results / f"scores/{experiment}/{system}@seed{seed}/{treebank}.json"
    names = {"experiment": experiment, "system": system, "treebank": treebank, "seed": seed}
    write_score(path, names | {"failure": CAUSE} | keys)


def column(results, system, table="x/las"):
    rebuild(results)
    return {row["treebank"]: row[system] for row in rows_of(results, table)}


def markdown(results, name):
    return (results / f"tables/x/{name}.md").read_text()


def elsewhere(results, planned):
    """The terminal's table and the page, as words."""
    paths = sorted(results.glob("scores/x/*/*.json"))
    page = re.sub(r"<style>.*</style>|<.*?>", " ", render_page("x", paths, []), flags=re.S)
    return [" ".join(text.split()) for text in (Summary(paths, planned).to_text(), page)]


def figure_texts(results, monkeypatch):
    drawn = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: drawn.append(figure))
    files = draw_figures(*read_recorded(results / "scores"), None)
    texts = ((*one.texts, *(t for axes in one.axes for t in axes.texts)) for one in drawn)
    words = (" ".join(" ".join(text.get_text() for text in some).split()) for some in texts)
    return dict(zip(files, words, strict=True))


def test_a_failure_shows_everywhere_and_is_in_no_mean(tmp_path, monkeypatch):
    for name, value in (("aa", 80), ("bb", 60), ("cc", 40)):
        record(tmp_path, "x", "fast", name, value, baseline="fast")
        failed(tmp_path, "broken", name, **UPLOAD)
    record(tmp_path, "x", "team", "aa", 30, **UPLOAD)
    record(tmp_path, "x", "team", "bb", 10, **UPLOAD)
    failed(tmp_path, "team", "cc", **UPLOAD)
    failed(tmp_path, "fast", "aa", seed=2)
    expected = {"aa": "30.00", "bb": "10.00", "cc": "failed", "mean of 3": "", "mean of 2": "20.00"}
    assert column(tmp_path, "team") == expected
    assert "**80.00** (seed 2 failed) | failed |" in markdown(tmp_path, "las")
    verdicts = {(r["system"], r["treebank"]): r["verdict"] for r in rows_of(tmp_path, "x/gains")}
    assert verdicts["team", "cc"] == verdicts["broken", "aa"] == "failed"
    assert {row["system"]: (row["LAS"], row["note"]) for row in rows_of(tmp_path, "x/systems")} == {
        "fast": ("70.00", "failed on aa"),
        "team": ("20.00", "failed on cc"),
        "broken": ("", "failed on aa, bb, cc"),
    }
    assert [row["cause"] for row in rows_of(tmp_path, "x/failures")] == [CAUSE] * 5
    terminal, page = elsewhere(tmp_path, {"fast": 3, "team": 3})
    assert "mean of 2 team test 20.00" in terminal and "line 7 of &lt;b&gt;aa" in page
    for text in (terminal, page, figure_texts(tmp_path, monkeypatch)["systems.png"]):
        assert "Failed, with no score: broken on aa, bb, cc; team on cc." in text


@pytest.mark.parametrize(("experiment", "table"), [("x", "las"), ("ablation", "ablation")])
def test_failures_alone_still_make_tables(tmp_path, monkeypatch, experiment, table):
    monkeypatch.undo()
    failed(tmp_path, "vanilla", "aa", experiment=experiment, baseline="vanilla")
    failed(tmp_path, "elmo", "aa", experiment=experiment, baseline="vanilla")
    assert column(tmp_path, "elmo", f"{experiment}/{table}") == {"aa": "failed"}
    assert "cut short" in render_page(experiment, list(tmp_path.glob("scores/*/*/*.json")), [])


def test_teams_that_share_no_treebank_are_all_in_the_table_of_systems(tmp_path):
    for system, names in {"whole": "abc", "left": "ab", "right": "c", "alone": "d"}.items():
        for name in names:
            record(tmp_path, "x", system, name * 2, 50)
    rebuild(tmp_path)
    assert [(row["treebanks"], row["system"]) for row in rows_of(tmp_path, "x/systems")] == [
        *(("set of 2", "left"), ("set of 2", "whole")),
        ("set of 1", "alone"),
        *(("set of 1, no. 2", "right"), ("set of 1, no. 2", "whole")),
    ]


@pytest.mark.parametrize("what", ["settings", "code", "data"])
def test_seeds_of_another_state_get_a_row_of_their_own(tmp_path, caplog, what):
    changes = CHANGES.get(what, {"data_checksums": {"aa-ud-test.conllu": "other"}})
    record(tmp_path, "x", "fast", "aa", 9, seed=1)
    record(tmp_path, "x", "fast", "aa", 29, seed=2, **changes)
    record(tmp_path, "x", "fast", "aa", 11, seed=3)
    assert column(tmp_path, "fast")["aa"] == "10.00"
    assert [(row["LAS"], row["note"]) for row in rows_of(tmp_path, "x/scores")] == [
        ("10.00", ""),
        ("29.00", f"seed 2: other {what}"),
    ]
    for text in (markdown(tmp_path, "las"), *elsewhere(tmp_path, {"fast": 1})):
        assert f"for other {what}: fast on aa (seed 2)." in text and "10.00 ± 1.41" in text
    assert not [one for one in caplog.records if one.levelname == "WARNING"]


@pytest.mark.parametrize("what", ["settings", "code", "data"])
def test_a_mean_over_treebanks_is_of_one_state(tmp_path, what):
    same = {"modules": {"networks": "1"}, "release": "r2.2", "baseline": "base"}
    for name, value in (("el_gdt", 80), ("hu_szeged", 60), ("vi_vtb", 10)):
        record(tmp_path, "x", "base", name, 5, **same)
        changes = CHANGES.get(what, {"release": "r2.3"}) if name == "vi_vtb" else {"code": name}
        record(tmp_path, "x", "fast", name, value, **same | changes)
    found = column(tmp_path, "fast")
    assert (found["vi_vtb"], found["mean of 3"], found["mean of 2"]) == ("10.00", "", "70.00")
    assert column(tmp_path, "LAS", "x/fast-against-2018")["mean of 2"] == "70.00"
    assert [key for key in column(tmp_path, "gain", "x/gains") if "mean" in key] == ["mean of 2"]
    tables = (markdown(tmp_path, name) for name in ("las", "systems", "gains", "groups"))
    for text in (*tables, *elsewhere(tmp_path, {"fast": 3})):
        assert re.search(rf"Left out of the means, for other {what}.*?: fast on vi_vtb\.", text)
        assert "50.00" not in text and "Several versions" not in text


def test_older_files_keep_their_mean_and_say_that_several_versions_made_it(tmp_path):
    record(tmp_path, "x", "fast", "aa", 80, code="one", settings={})
    record(tmp_path, "x", "fast", "bb", 60, code="two", settings={"tag_folds": 5})
    assert column(tmp_path, "fast")["mean of 2"] == "70.00"
    assert "Several versions of ELMoLex made" in markdown(tmp_path, "las")


def test_conflicting_baselines_are_refused(tmp_path):
    for system, baseline in (("a", "a"), ("b", "a"), ("c", "b")):
        record(tmp_path, "x", system, "aa", 50, baseline=baseline)
    with pytest.raises(ElmolexError, match=r"different baselines: a .* and b \(as c on aa does\)"):
        rebuild(tmp_path)
    assert contents(tmp_path) == {}


def test_out_of_domain_test_sets_have_a_mean_of_their_own(tmp_path):
    for system in ("base", "fast"):
        for name, value in (("aa", 80), ("bb", 60), ("aa@yy", 30), ("aa@zz", 10)):
            treebank, _, test_set = name.partition("@")
            keys = {"test_set": test_set or name, "baseline": "base", "data_checksums": {name: ""}}
            path = record(tmp_path, "x", system, treebank, value, **keys)
            path.rename(path.with_stem(f"of-{name}"))
    found = column(tmp_path, "fast")
    assert (found["mean of 2"], found["mean of 2, out of domain"]) == ("70.00", "20.00")
    assert list(found) == [*sorted(column(tmp_path, "gain", "x/gains"))]
    assert {row["LAS"] for row in rows_of(tmp_path, "x/systems")} == {"70.00", "20.00"}
    text, page = elsewhere(tmp_path, {"fast": 2})
    assert "mean of 2 fast test 70.00" in text and "mean of 4" not in text + page
    assert "mean of 2, out of domain fast test 20.00" in text
    assert "fast 70.00" in page and "out of domain fast LAS 20.00" in page


def test_what_was_trained_on_stands_beside_the_score(tmp_path):
    seen = {"seen": {"test": 12.5, "dev": 3}, "train_sentences": 100}
    paths = [
        record(tmp_path, "x", "fast", "hu_szeged", 80, **seen),
        record(
            tmp_path, "x", "udpipe", "hu_szeged", 60, unchecked=["a.udpipe"], train_sentences=90
        ),
    ]
    rebuild(tmp_path)
    assert "| 60.00 (unchecked) | **80.00** (12.5% seen) |" in markdown(tmp_path, "las")
    for table in ("scores", "systems", "groups", "fast-against-2018"):
        assert "12.50" in [row["seen %"] for row in rows_of(tmp_path, f"x/{table}")]
    terminal, page = elsewhere(tmp_path, {})
    assert "80.00 12.5 " in terminal and "fast 12.5% seen" in page
    for text in (terminal, page, markdown(tmp_path, "las")):
        assert all(part in text for part in ("90 for udpipe", "100 for fast", "what a.udpipe"))
    rows = csv.DictReader(Summary(paths).to_tsv().splitlines(), delimiter="\t")
    assert [(row["seen"], row["unchecked"]) for row in rows] == [("12.50", "0"), ("", "1")]


def test_speeds_by_different_clocks_stay_apart(tmp_path, monkeypatch):
    times = {"words_per_cpu_second": 900, "training_cpu_seconds": 60}
    record(tmp_path, "x", "older", "aa", 50, **times)
    record(tmp_path, "x", "newer", "aa", 60, timed="process", **times)
    record(tmp_path, "x", "rival", "aa", 70, **times, **UPLOAD)
    drawn = figure_texts(tmp_path, monkeypatch)["speed.png"]
    assert drawn.endswith("or by another clock: older. newer rival newer rival")
    assert "words per CPU s words per CPU s, without start-up" in elsewhere(tmp_path, {})[1]
