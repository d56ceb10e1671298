import html
import json
import re
import shutil
import subprocess

import pytest

from elmolex.evaluation.scoring import Evaluation
from elmolex.reports.errors import NO_WORD, Analysis, analyse
from elmolex.reports.page import render_page
from tests.support import conllu, write

GOLD = """
    # sent_id = <script>alert(1)</script>
    1 הכלב _ NOUN _ _ 2 nsubj
    2 רואה _ VERB _ _ 0 root
    3-4 בבית
    3 ב _ ADP _ _ 4 case
    4 בית _ NOUN _ _ 2 obl:x
    5 <b> _ NOUN _ _ 2 <i>
"""
PREDICTED = """
    1 הכלב _ NOUN _ _ 2 obj
    2 רואה _ VERB _ _ 0 root
    3 בבית _ NOUN _ _ 2 obl
    4 <b> _ NOUN _ _ 2 <i>
"""


@pytest.fixture
def analysis(tmp_path):
    files = (write(tmp_path / name, conllu(t)) for name, t in (("g", GOLD), ("p", PREDICTED)))
    return analyse(Evaluation(*files).alignment(), "paper", "es_sample", trees=True)


@pytest.fixture
def page(run, analysis, tmp_path):
    stored = write(tmp_path / "errors.json", analysis.model_dump_json())
    first = run / "scores/paper/es_sample.json"
    return render_page("x", [first, *run.glob("scores/udpipe/*.json")], [stored])


def test_errors_are_counted_where_the_segmentation_differs(analysis):
    assert analysis.confusions["nsubj"] == {"obj": 1} and analysis.confusions["obl"] == {NO_WORD: 1}
    lengths = {one.name: (one.precision, one.recall) for one in analysis.by_length}
    assert lengths == {"root": (100, 100), "1": (0, 0), "2": (100, 0), "3": (None, 100)}
    (drawing,) = analysis.drawings
    assert drawing.right_to_left
    marks = [(node.column, node.wrong, node.unmatched) for node in drawing.predicted]
    assert marks == [(0, True, False), (1, False, False), (2, True, True), (4, False, False)]
    assert [node.level for node in drawing.gold] == [1, 4, 1, 2, 3]


def test_a_runs_errors_add_up_to_its_scores(run):
    paths = list(run.glob("errors/*/*.json"))
    assert len(paths) == 12
    for path in paths:
        found = Analysis.model_validate_json(path.read_bytes())
        score = json.loads((run / "scores" / path.parent.name / path.name).read_text())
        for rows in (found.by_label, found.by_length):
            f1 = 200 * sum(one.right for one in rows) / sum(r.gold + r.predicted for r in rows)
            assert f1 == pytest.approx(score["metrics"]["LAS"], abs=0.0051)
        assert len(found.drawings) == 3
    assert (run / "report.html").read_text().count("<details") == 12


def test_the_page_needs_no_other_file_and_keeps_text_as_text(page):
    assert not re.search(r"""(src|href)="(?!#|data:)|url\(|@import""", page)
    assert "<script>alert" not in page and "<b>" not in page and "<i>" not in page
    assert "&lt;script&gt;alert" in page


PROBE = """<script>
const middle = one => (one.getBoundingClientRect().left + one.getBoundingClientRect().right) / 2;
const las = [...scores.tHead.rows[0].cells].find(cell => cell.textContent === "LAS");
const click = () => {
  las.firstChild.click();
  return [...scores.tBodies[0].rows].map(row => +row.cells[las.cellIndex].textContent);
};
document.querySelectorAll("details").forEach(one => one.open = true);
document.title = JSON.stringify({
  orders: [click(), click()],
  words: [...document.querySelectorAll(".word.gold")].map(middle),
  arcs: [...document.querySelectorAll(".arc.gold")].map(one => one.getBoundingClientRect()),
});
</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_in_a_browser_scores_sort_and_arcs_meet_their_words(page, tmp_path):
    path = write(tmp_path / "page.html", page.replace("</body>", f"{PROBE}</body>"))
    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    command = ["chromium", *options, f"--user-data-dir={tmp_path / 'profile'}", path.as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    found = json.loads(html.unescape(re.search("<title>(.*)</title>", shown)[1]))
    falling, rising = found["orders"]
    assert rising == sorted(rising) == falling[::-1] and len(set(rising)) > 1
    words = found["words"]
    assert words == sorted(words, reverse=True)
    for word, head, arc in zip(words, (1, 1, 3, 1, 1), found["arcs"], strict=True):
        assert [arc["left"], arc["right"]] == pytest.approx(sorted((word, words[head])), abs=8)
