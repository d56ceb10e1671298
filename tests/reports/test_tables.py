import csv
import json
import shutil
import subprocess

import pytest
from scipy.stats import ttest_1samp, ttest_ind

from elmolex.errors import ElmolexError
from elmolex.evaluation.scoring import METRICS
from elmolex.locations import PROJECT
from elmolex.reports import rebuild as rebuilding
from elmolex.reports.rebuild import rebuild
from elmolex.reports.table import Number, Table, latex_document
from elmolex.treebanks.catalogue import read_catalogue, read_checksums
from tests.support import elmolex_process, write

AWKWARD = r"=1+1 a_b & 100% #1 $x {y} ~^\z <i>|* [w] --"


def record(results, experiment, system, treebank, value, seed=1, split="test", **changes):
    name = f"{treebank}-ud-{split}.conllu"
    score = {
        "format_version": 1,
        **{"experiment": experiment, "system": system, "treebank": treebank, "seed": seed},
        "metrics" if split == "test" else "dev_metrics": dict.fromkeys(METRICS, value),
        "data_checksums": {name: read_checksums().get(name, "")},
        "learning_curves": {"parser": {"best_epoch": 1, "loss": [1], "dev": {"LAS": [value]}}},
    }
    path = results / f"scores/{experiment}/{system}@seed{seed}/{treebank}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    return write(path, json.dumps(score | changes))


def rows_of(results, name):
    with (results / f"tables/{name}.tsv").open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def contents(folder):
    made = [*folder.glob("tables/*/*"), *folder.glob("figures/*/*")]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in made}


@pytest.fixture
def undrawn(monkeypatch):
    monkeypatch.setattr(rebuilding, "draw_figures", lambda *_: {})


def test_the_tables_need_no_data(tmp_path):
    record(tmp_path / "results", "x", "fast", "hu_szeged", 70)
    write(tmp_path / "config.yaml", "treebanks: [gone]\nud_root: nowhere\n")
    result = elmolex_process("run", "tables", cwd=tmp_path)
    assert result.stderr.count("writing ") == 1
    assert result.returncode == 0, result.stderr
    assert "| hu_szeged | fast |" in (tmp_path / "results/tables/x/scores.md").read_text()


def test_the_tracked_tables_are_those_of_the_tracked_scores(tmp_path, monkeypatch):
    shutil.copytree(PROJECT / "results/scores", tmp_path / "results/scores")
    # A figure's bytes depend on the version of matplotlib, so only its name is compared.
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)
    rebuild(tmp_path / "results")
    made, tracked = contents(tmp_path / "results"), contents(PROJECT / "results")
    assert made.keys() == tracked.keys(), "run `snakemake tables`"
    assert [name for name in made if "tables/" in name and made[name] != tracked[name]] == []


@pytest.mark.usefixtures("undrawn")
def test_peers_stand_only_beside_scores_of_their_release(tmp_path):
    for experiment, release in (("same", "r2.15"), ("other", "r2.16")):
        for treebank, value in (("cy_ccg", 80), ("en_ewt", 90)):
            record(tmp_path, experiment, "fast", treebank, value, release=release)
    rebuild(tmp_path)
    gaps = [
        float(row["LAS - UDPipe 2 (published)"])
        for row in rows_of(tmp_path, "same/fast-against-peers")
    ]
    assert gaps == pytest.approx([80 - 81.57, 90 - 89.14, 85 - (81.57 + 89.14) / 2], abs=0.01)
    welsh, _, both = rows_of(tmp_path, "same/fast-against-highest")
    assert float(both["LAS - highest (published)"]) == pytest.approx(-0.835, abs=0.01)
    assert welsh["highest (published)"] == "81.76, UDPipe 2 on UD 2.17"
    assert not list(tmp_path.glob("tables/other/*-against-[ph]*"))


def test_a_rebuild_gives_the_same_bytes_and_removes_only_its_own_files(tmp_path, monkeypatch):
    record(tmp_path, "x", "fast", "hu_szeged", 70, words_per_cpu_second=9, training_cpu_seconds=9)
    gone = record(tmp_path, "x", "mine", "hu_szeged", 71)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1")
    rebuild(tmp_path)
    first = contents(tmp_path)
    assert {f"figures/x/{name}.png" for name in ("systems", "speed", "curves")} < first.keys()
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1000000")
    rebuild(tmp_path)
    assert contents(tmp_path) == first
    gone.unlink()
    notes = write(tmp_path / "tables/x/notes.md", "mine")
    rebuild(tmp_path)
    assert notes.exists() and not list(tmp_path.glob("tables/x/mine-*"))


def test_averages_compare_the_same_treebanks(tmp_path, undrawn):
    for treebank, value in (("hu_szeged", 80), ("vi_vtb", 40), ("own", 10)):
        record(tmp_path, "x", "fast", treebank, value)
    record(tmp_path, "x", "fast", "el_gdt", 1, data_checksums={"el_gdt-ud-test.conllu": "later"})
    record(tmp_path, "x", "fast", "tr_imst", 1, split="dev")
    record(tmp_path, "x", "paper", "tr_imst", 60)
    record(tmp_path, "x", "paper", "hu_szeged", 70)
    rebuild(tmp_path)
    hungarian, _, both = rows_of(tmp_path, "x/fast-against-2018")
    assert hungarian["LAS - ELMoLex (published)"] == f"{80 - 74.36:.2f}"
    assert both["LAS - best 2018 (published)"] == f"{60 - (82.66 + 55.22) / 2:.2f}"
    groups = {(row["system"], row["group"]): row for row in rows_of(tmp_path, "x/groups")}
    assert [groups["fast", "big"][key] for key in ("treebanks", "LAS")] == ["2 of 61", "60.00"]
    shared = {row["system"]: row["LAS"] for row in rows_of(tmp_path, "x/systems")}
    assert (shared["fast"], shared["paper"]) == ("80.00", "70.00")
    assert shared["ELMoLex (published)"] == "74.36"


def test_transfer_sources_that_are_not_the_papers_are_named(tmp_path, undrawn):
    large = [code for code, entry in read_catalogue().items() if entry.train_sentences > 50]
    for treebank, sources in {
        "kk_ktb": ["ug_udt", "tr_imst"],
        "bxr_bdt": ["tr_imst"],
        "th_pud": large,
        "br_keb": large[:20],
    }.items():
        record(tmp_path, "x", "paper", treebank, 30, route="transfer", sources=sources)
    rebuild(tmp_path)
    table = (tmp_path / "tables/x/paper-against-2018.md").read_text()
    assert "Table 1: br_keb (20 treebanks); bxr_bdt (tr_imst)." in table


def test_a_study_marks_smaller_networks_and_counts_the_epochs_that_ran(tmp_path, undrawn):
    for treebank, size in {"el_gdt": 128, "fr_spoken": 512}.items():
        parser = {"encoder": {"layers": 3, "size": size}, "training": {"max_epochs": 10}}
        curve = {"best_epoch": 1, "loss": [3, 2, 1], "dev": {"LAS": [60, 59, 58]}}
        keys = {"settings": {"parser": parser}, "learning_curves": {"parser": curve}}
        record(tmp_path, "ablation", "vanilla", treebank, 60, 1, "dev", **keys)
    rebuild(tmp_path)
    rows = rows_of(tmp_path, "ablation/ablation")
    assert [row["vanilla"] for row in rows if row["measure"] in ("LSTM", "epochs")] == [
        *("3 × 128, reduced", "3"),
        *("3 × 512", "3"),
    ]


@pytest.mark.parametrize(
    ("treebank", "split", "published"),
    [("en_ewt", "test", ["77.2", "71.8", "76.7"]), ("en_ewt", "dev", []), ("en_lines", "test", [])],
)
def test_udpipes_published_runs_stand_beside_their_test_set_alone(
    tmp_path, undrawn, treebank, split, published
):
    record(tmp_path, "epe", "beam20", treebank, 70, split=split)
    rebuild(tmp_path)
    assert [row["LAS"] for row in rows_of(tmp_path, "epe/epe")] == ["70.00", *published]
    assert ("UD 2.0" in (tmp_path / "tables/epe/epe.md").read_text()) == bool(published)


def test_udpipes_settings_are_listed_for_udpipe_alone(tmp_path, undrawn):
    record(tmp_path, "epe", "beam20", "en_ewt", 70, learning_curves={})
    record(tmp_path, "epe", "fast", "en_ewt", 80)
    rebuild(tmp_path)
    assert [row["system"] for row in rows_of(tmp_path, "epe/runs")] == ["beam20"]


def test_gains_have_the_intervals_of_a_t_test(tmp_path, undrawn):
    seeds = {"cnn": [94.0, 94.9, 94.2], "lstm": [95.0, 95.1, 95.3, 95.2], "lstm_embedded": [96.0]}
    for system, values in seeds.items():
        for seed, value in enumerate(values):
            record(tmp_path, "tagger-mine", system, "fr_spoken", value, seed, "dev")
    record(tmp_path, "tagger-mine", "udpipe_tagger", "fr_spoken", 93, 1, "dev", learning_curves={})
    rebuild(tmp_path)
    gains = {row["question"]: row for row in rows_of(tmp_path, "tagger-mine/gains")}
    tests = {
        "lstm over cnn": (ttest_ind(seeds["lstm"], seeds["cnn"], equal_var=False), "within noise"),
        "lstm over udpipe_tagger": (ttest_1samp([v - 93 for v in seeds["lstm"]], 0), "gain"),
    }
    for question, (test, verdict) in tests.items():
        found = [float(gains[question][end]) for end in ("from", "to")]
        assert found == pytest.approx(test.confidence_interval(), abs=0.0051)
        assert gains[question]["verdict"] == verdict
    single = gains["lstm_embedded over udpipe_tagger"]
    assert (single["verdict"], single["gain (published)"]) == ("needs more seeds", "2.01")
    ours, theirs, _ = rows_of(tmp_path, "tagger-mine/tagger")
    assert (ours["lstm"], ours["lstm sd"], theirs["udpipe_tagger"]) == ("95.15", "0.13", "93.70")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:40], "line 1: not JSON"),
        (lambda text: "[]", "dictionary"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 99'), "upgrade"),
        (lambda text: text.replace('"MLAS"', '"other"'), "lacks MLAS"),
        (lambda text: text.replace('"system": "fast"', '"system": "../x"'), "cannot name"),
        (lambda text: text.replace('"seed": 2', '"seed": 1'), "different scores"),
    ],
)
def test_a_bad_score_file_is_named_and_nothing_is_written(tmp_path, damage, cause):
    record(tmp_path, "x", "fast", "hu_szeged", 70)
    path = record(tmp_path, "x", "fast", "hu_szeged", 71, seed=2)
    write(path, "\ufeff" + damage(path.read_text()))
    with pytest.raises(ElmolexError, match=f"seed2/hu_szeged.json.*{cause}"):
        rebuild(tmp_path)
    assert contents(tmp_path) == {}


def test_text_stays_text():
    table = Table("t", "c", [[AWKWARD, Number(-0.001)], ["_x_", Number(-1.5)]], ["a", "b"])
    assert table.to_tsv().splitlines()[1:] == [f"'{AWKWARD}\t0.00", "_x_\t-1.50"]
    assert r"a_b \& 100% #1 \$x {y} \~^\\z \<i\>\|\* \[w\]" in table.to_markdown()
    assert r"| \_x\_ | −1.50 |" in table.to_markdown()
    assert r"a\_b \& 100\% \#1 \$x \{y\} \textasciitilde{}" in table.to_latex()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_compiles_and_fits_its_pages(tmp_path):
    table = Table(
        "t", AWKWARD, [["[x]", Number(-1, deviation=1)], [AWKWARD, None]] * 41, ["†", "*"]
    )
    own = write(tmp_path / "own.tex", latex_document([table]))
    for path in (own, *PROJECT.glob("results/tables/*/all.tex")):
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", path]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout
        assert "Overfull" not in result.stdout and "too large" not in result.stdout, path
