import html
import json
import re
import shutil
import subprocess

import pytest

from elmolex.evaluation.score_file import ScoreFile
from elmolex.evaluation.scoring import Evaluation
from elmolex.reports import page as paging
from elmolex.reports.curves import learning
from elmolex.reports.errors import NO_WORD, Analysis, analyse
from elmolex.reports.page import render_page
from tests.reports.test_gains import counted, parse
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
def page(analysis, tmp_path):
    """Two parsers with three seeds and a tagger, on two treebanks."""
    stored = write(tmp_path / "errors.json", analysis.model_dump_json())
    scores = [
        counted(tmp_path, system, name, parse(200, accuracy, seed), seed, route="dev")
        for system, accuracy in (("base", 0.7), ("paper", 0.9))
        for name in ("aa", "es_sample")
        for seed in (1, 2, 3)
    ]
    tags_only = {"metrics": {"UPOS": 50.0}, "sentence_counts": {}, "words_per_cpu_second": 98765}
    scores.append(counted(tmp_path, "tagger", "aa", parse(200, 0.5, 1), **tags_only))
    return render_page("x", scores, [stored])


def test_errors_are_counted_where_the_segmentation_differs(analysis):
    assert analysis.confusions["nsubj"] == {"obj": 1} and analysis.confusions["obl"] == {NO_WORD: 1}
    lengths = {one.name: (one.precision, one.recall) for one in analysis.breakdowns["arc length"]}
    assert lengths == {"root": (100, 100), "1": (0, 0), "2": (100, 0), "3": (None, 100)}
    (drawing,) = analysis.drawings
    assert drawing.right_to_left
    marks = [(node.column, node.wrong, node.unmatched) for node in drawing.predicted]
    assert marks == [(0, True, False), (1, False, False), (2, True, True), (4, False, False)]
    assert [node.level for node in drawing.gold] == [1, 4, 1, 2, 3]


def test_head_errors_are_told_from_label_errors(tmp_path):
    def tree(*arcs):
        return conllu("\n".join(f"{i} w{i} _ X _ _ {arc}" for i, arc in enumerate(arcs, 1)))

    gold = write(tmp_path / "g", tree("0 root", "1 obj", "1 obj", "1 obj", "1 obj") * 7)
    found = write(tmp_path / "p", tree("0 root", "1 obj", "2 obj", "1 obl", "2 obl") * 7)
    analysis = analyse(Evaluation(gold, found).alignment(), "s", "t", trees=True)
    assert analysis.breakdowns["relation"][0].causes == {"head": 7, "label": 7, "both": 7}
    label, head = analysis.examples.confusions
    assert (label.predicted, len(label.others), len(head.examples)) == ("obl", 9, 5)
    assert head.examples[0][1:] == (2, "w1", "w2", True)
    assert head.others == [(5, 3, "w3"), (6, 3, "w3")]
    brief = analysis.examples.at_most(1)
    assert list(brief["passages"]) == [0]
    assert brief["confusions"][1][3] == [(sentence, 3, "w3") for sentence in range(1, 7)]


CURVE = {"best_epoch": 2, "loss": [2, 1], "dev": {"UPOS": [1, 2], "LAS": [1, 2]}}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"route": "dev"}, "learnt on xx.*its held-out.*Epoch 2.*sum of UPOS and LAS"),
        ({"route": "transfer", "sources": ["yy"]}, r"\(yy\).*not the accuracy on xx"),
        ({"route": "transfer", "model_of": "yy"}, "sentences of yy, not on xx"),
        ({"route": "transfer", "training_cpu_seconds_by_rule": {"parser": 1}}, "learnt on xx"),
        ({"route": "folds", "train_sentences": 5}, "the training sentences themselves"),
        ({"learning_curves": {"parser": CURVE | {"dev": {}}}}, "every sentence. The last epoch"),
        ({"learning_curves": {}}, "not for UDPipe"),
    ],
)
def test_a_curve_says_whose_data_it_is_on(keys, expected):
    names = {"format_version": 2, "experiment": "x", "system": "s", "treebank": "xx"}
    (found,) = learning(ScoreFile(**names | {"learning_curves": {"parser": CURVE}} | keys))
    assert re.search(expected, found.explanation)


def test_the_leaderboard_is_first_and_no_other_mean_has_a_winner(page):
    first, *_ = (
        re.sub("<.*?>", " ", row).split() for row in page.split("<tbody>")[1].split("<tr>")[1:]
    )
    assert page.index("<h2>Leaderboard") == page.index("<h2>") and first[1] == "paper"
    assert not re.search("mean of(?:(?!</tr>).)*<b>", page, re.DOTALL)
    assert "<td>dev</td>" in page and '"mark">↑' in page


def test_a_large_runs_page_keeps_the_first_baselines_and_errors(analysis, tmp_path, monkeypatch):
    scores, analyses = [], []
    for system, accuracy in (("base", 0.7), ("low", 0.5), ("second", 0.8), ("top", 0.9)):
        scores.append(counted(tmp_path, system, "es_sample", parse(40, accuracy, 1)))
        own = analysis.model_copy(update={"system": system})
        analyses.append(write(tmp_path / f"{system}.json", own.model_dump_json()))
    whole = render_page("x", scores, analyses)
    assert whole.count("<section data-baseline") == 4 and "keep the page small" not in whole
    monkeypatch.setattr(paging, "_ROWS_OF_GAINS", 10)
    monkeypatch.setattr(paging, "_BYTES_OF_ANALYSES", 1)
    cut = render_page("x", scores, analyses)
    sections = [re.findall("<section data-baseline.*?</section>", p, re.S) for p in (whole, cut)]
    assert sections[1] == sections[0][::3] and "gains only over base, top." in cut
    assert (cut.count("Confusion matrix"), cut.count("errors are left out")) == (1, 3)


def test_a_runs_errors_add_up_to_its_scores(run):
    paths = list(run.glob("errors/*/*.json"))
    assert len(paths) == 12
    for path in paths:
        found = Analysis.model_validate_json(path.read_bytes())
        score = json.loads((run / "scores" / path.parent.name / path.name).read_text())
        for rows in found.breakdowns.values():
            f1 = 200 * sum(one.right for one in rows) / sum(r.gold + r.predicted for r in rows)
            assert f1 == pytest.approx(score["metrics"]["LAS"], abs=0.0051)
        wrong = sum(one.gold - one.right for one in rows)
        assert sum(sum(one.causes.values()) for one in rows) == wrong
        assert sum(len(c.examples) + len(c.others) for c in found.examples.confusions) == wrong
        stored = score["errors"]["test"]["sentence length"]
        assert [int(one.split()[2]) for one in stored.values()] == [one.right for one in rows]
        assert len(found.drawings) == 3
    assert (run / "report.html").read_text().count("<details id") == 12


def test_the_page_needs_no_other_file_and_keeps_text_as_text(page):
    assert not re.search(r"""(src|href)="(?!#|data:)|url\(|@import""", page)
    assert "<script>alert" not in page and "><b></bdi>" not in page and "<i>" not in page
    assert "&lt;script&gt;alert" in page


PROBE = """<script>
const middle = one => (one.getBoundingClientRect().left + one.getBoundingClientRect().right) / 2;
const las = [...scores.tHead.rows[0].cells].find(cell => cell.textContent === "LAS");
const click = () => {
  las.firstChild.click();
  return [...scores.tBodies[0].rows].map(row => row.cells[las.cellIndex].textContent)
    .map(parseFloat).filter(Boolean);
};
document.querySelectorAll("details").forEach(one => one.open = true);
const listed = selector => {
  document.querySelector(selector).click();
  const text = examples.textContent + examples.querySelector("mark").outerHTML;
  examples.close();
  return text;
};
const strip = scores.parentElement;
strip.scrollLeft = 1000;
const button = scores.tHead.rows[0].cells[2].firstChild;
const scrolled = strip.scrollLeft;
button.focus();
[system.value, baseline.value] = ["base", "paper"];
baseline.dispatchEvent(new Event("change", { bubbles: true }));
document.title = JSON.stringify({
  listed: [listed("[data-gold=nsubj]"), listed("[data-gold=obl][data-predicted]")],
  scrolled,
  focusIsClear: button.getBoundingClientRect().left
    >= scores.tHead.rows[0].cells[1].getBoundingClientRect().right,
  pair: [...document.querySelectorAll(".gains tbody tr")].filter(row => row.offsetParent)
    .map(row => [...row.cells].slice(0, 7).map(cell => cell.textContent)),
  names: [...scores.tBodies[0].rows[0].cells].slice(0, 2).map(middle),
  orders: [click(), click()],
  words: [...document.querySelectorAll(".word.gold")].map(middle),
  arcs: [...document.querySelectorAll(".arc.gold")].map(one => one.getBoundingClientRect()),
});
</script>"""


def chromium(path, *options):
    profile = f"--user-data-dir={path.parent / 'profile'}"
    fixed = ["--headless", "--no-sandbox", "--disable-background-networking", profile]
    command = ["chromium", *fixed, *options, path.as_uri()]
    return subprocess.run(command, capture_output=True, text=True, timeout=120).stdout


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_in_a_narrow_browser_scores_sort_errors_list_and_arcs_meet_their_words(page, tmp_path):
    path = write(tmp_path / "page.html", page.replace("</body>", f"{PROBE}</body>"))
    shown = chromium(path, "--window-size=500,800", "--dump-dom")
    found = json.loads(html.unescape(re.search("<title>(.*)</title>", shown)[1]))
    falling, rising = found["orders"]
    assert rising == sorted(rising) == falling[::-1] and len(set(rising)) > 1
    assert found["scrolled"] > 100 and 0 < found["names"][0] < found["names"][1] < 250
    assert {(row[0], row[2], row[4]) for row in found["pair"]} == {
        ("base", metric, "loss") for metric in ("LAS", "MLAS", "BLEX", "UPOS")
    }
    assert all(row[5] and row[6] for row in found["pair"]) and found["focusIsClear"]
    by_relation, by_cell = found["listed"]
    assert "Gold nsubj, predicted obj: 1" in by_relation and "<mark>הכלב</mark>" in by_relation
    assert "<script>alert(1)</script>, word 1: gold head רואה, as predicted" in by_relation
    assert f"obl, predicted {NO_WORD}" in by_cell and "nsubj" not in by_cell
    words = found["words"]
    assert words == sorted(words, reverse=True)
    for word, head, arc in zip(words, (1, 1, 3, 1, 1), found["arcs"], strict=True):
        assert [arc["left"], arc["right"]] == pytest.approx(sorted((word, words[head])), abs=8)


@pytest.mark.skipif(
    not (shutil.which("chromium") and shutil.which("pdftotext")),
    reason="Chromium or Poppler is not installed",
)
def test_on_paper_nothing_is_cut_off_or_left_closed(page, tmp_path):
    chromium(write(tmp_path / "page.html", page), f"--print-to-pdf={tmp_path / 'page.pdf'}")
    command = ["pdftotext", tmp_path / "page.pdf", "-"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "98765" in text and text.count("Training curves") == 5 and "Confusion matrix" in text
