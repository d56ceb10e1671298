import pytest

from elmolex.evaluation.breakdown import stored_errors
from elmolex.evaluation.scoring import Evaluation
from elmolex.reports.breakdowns import error_figures, error_tables
from elmolex.reports.rebuild import read_recorded
from tests.reports.test_gains import counted, parse
from tests.support import conllu, write


def tree(*arcs):
    return conllu("\n".join(f"{i} w{i} _ X _ _ {arc}" for i, arc in enumerate(arcs, 1)))


GOLD = tree("0 root", "1 obj") + tree("0 root", *["1 obj"] * 5)
FLAWED = tree("0 root", "1 obl") + tree("0 root", *["1 obj"] * 4, "5 obj")


@pytest.fixture
def experiment(tmp_path):
    """`ours` is flawed on aa, and on bb with one of its two seeds. `old` has no counts."""

    def record(system, name, predicted, seed=1):
        files = write(tmp_path / "g", GOLD), write(tmp_path / "p", predicted)
        errors = {"test": stored_errors(Evaluation(*files).alignment(), trees=True)}
        counted(tmp_path, system, name, parse(5, 0.9, 1), seed, errors=errors)

    for name in ("aa", "bb"):
        record("base", name, GOLD)
        record("ours", name, FLAWED)
    record("ours", "bb", GOLD, seed=2)
    counted(tmp_path, "old", "aa", parse(5, 0.9, 1))
    return read_recorded(tmp_path / "scores")[0]


def test_the_tables_have_each_systems_f1_on_each_treebank_and_pooled(experiment):
    relation, arc, sentence = tables = list(error_tables(experiment))
    rows = [[tuple(map(str, row)) for row in table.rows] for table in tables]
    assert relation.header == ["treebank", "relation", "gold words", "base", "ours"]
    assert "no error counts: old on aa" in relation.caption
    # Of 6 gold and 5 predicted objects, 4 are right; with the other seed, 6, 5.5 and 5.
    assert [row for row in rows[0] if row[1] == "obj"] == [
        ("2 pooled", "obj", "12", "100.00", "80.00"),
        ("aa", "obj", "6", "100.00", "72.73"),
        ("bb", "obj", "6", "100.00", "86.96"),
    ]
    assert [row[1::3] for row in rows[1] if row[0] == "aa"] == [
        *(("root", "100.00"), ("1", "40.00"), ("2", "100.00"), ("3", "100.00"), ("4–5", "66.67"))
    ]
    assert [row[1::3] for row in rows[2] if row[0] == "aa"] == [("1–5", "50.00"), ("6–10", "83.33")]
    assert (arc.name, sentence.name) == ("errors-by-arc-length", "errors-by-sentence-length")


def test_the_figures_show_what_the_tables_do(experiment):
    figures = error_figures(experiment)
    assert list(figures) == [table.name for table in error_tables(experiment)]
    axes = figures["errors-by-sentence-length"]().axes[1]
    (ours,) = (line for line in axes.get_lines() if line.get_label() == "ours")
    assert (axes.get_title(), list(ours.get_ydata())) == ("aa", pytest.approx([50, 83.33], 0.001))
