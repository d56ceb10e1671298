"""Opt-in: ELMOLEX_TEST_DATA names a folder laid out as docs/development.md describes."""

import csv
import re

import pytest

from elmolex.evaluation.scoring import Evaluation
from elmolex.formats.checks import (
    head_faults,
    label_faults,
    missing_heads,
    read_checked,
    root_faults,
)
from elmolex.formats.conllu import read_conllu
from elmolex.lexicon.files import read_lexicon
from tests.support import REAL, assert_valid, elmolex_process, needs_real_data, sentences_of

pytestmark = needs_real_data
DATA, CASES = REAL / "data", REAL / "cases"


def rewritten(path):
    return "".join(sentence.to_conllu() for sentence in read_conllu(path)).encode()


def test_a_file_of_every_treebank_is_written_back_byte_for_byte():
    largest_first = sorted(DATA.glob("ud-*/*/*.conllu"), key=lambda path: -path.stat().st_size)
    paths = {path.parent: path for path in largest_first}.values()
    assert paths and [path.name for path in paths if rewritten(path) != path.read_bytes()] == []


def test_every_training_file_passes_the_checks():
    paths = list(DATA.glob("ud-*/*/*-train.conllu"))
    checks = [missing_heads, head_faults, root_faults, label_faults]
    assert paths and all(read_checked(path, "utf-8", lambda _: checks) for path in paths)


def test_a_real_lexicon():
    lexicon = read_lexicon(DATA / "udlexicons/UDLex_French-Apertium-E1000-6.conllul.bz2")
    assert {"NOUN", "VERB"} <= set(lexicon.tags("Porte"))


@pytest.mark.parametrize(
    ("gold", "system", "expected"),
    [
        *(("gold", name, name) for name in ("sys1", "sys2", "sys-space")),
        ("case-gold", "case-sys", "case"),
    ],
)
def test_scores_equal_the_official_ones(gold, system, expected):
    folder = DATA / "scorer-tests"
    table = Evaluation(folder / f"{gold}.conllu", folder / f"{system}.conllu").table()
    assert table.split() == (folder / f"{expected}-expected.results").read_text().split()


def test_scores_follow_from_the_official_counts():
    folder = DATA / "scorer-tests"
    lines = (folder / "func-expected.counts").read_text().splitlines()[2:]
    counts = {c[0].strip(): list(map(int, c[1:4])) for c in (line.split("|") for line in lines)}
    expected = {name: round(200 * right / (a + b), 2) for name, (right, a, b) in counts.items()}
    assert Evaluation(folder / "func-gold.conllu", folder / "func-sys.conllu").f1() == expected


def test_the_official_baseline_model_gets_its_published_scores(tmp_path):
    config = [f"ud_root={DATA}/ud-treebanks-v2.2", f"udpipe_dir={DATA}/udpipe-baseline"]
    config += ["treebanks=[fr_spoken]", "systems=[udpipe]"]
    predicted = "results/runs/conll18/predictions/udpipe/fr_spoken/test.conllu"
    result = elmolex_process("run", predicted, "--config", *config, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    (gold,) = DATA.glob("ud-treebanks-v2.2/*/fr_spoken-ud-test.conllu")
    metrics = Evaluation(gold, tmp_path / predicted).f1()
    scores = [metrics[name] for name in ("LAS", "MLAS", "BLEX", "Sentences")]
    assert scores == [65.56, 53.46, 54.67, 21.63]


def awkward_cases():
    if not (CASES / "expected.tsv").exists():
        return []
    with (CASES / "expected.tsv").open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.mark.parametrize("case", awkward_cases(), ids=lambda case: case["file"])
def test_awkward_cases(cli, model_folder, tmp_path, case):
    path, verdict = CASES / case["file"], case["verdict"]
    kind = {"presegmented.txt": "lines", "pretokenized.txt": "tokens"}.get(path.name)
    parsed = cli("parse", model_folder, path, *(["--input", kind] if kind else []))
    place = f"{path}, line {case['error_line']}:"
    if verdict == "refuse":
        assert parsed.exit_code == 1 and place in parsed.stderr
        return
    assert parsed.exit_code == 0
    sentences = sentences_of(parsed.stdout_bytes.decode())
    if case["sentences"]:
        counts = len(sentences), sum(len(sentence.words) for sentence in sentences)
        assert counts == (int(case["sentences"]), int(case["words"]))
    if path.suffix == ".txt":
        forms = "".join(token.row.form for sentence in sentences for token in sentence.tokens())
        assert forms == "".join(path.read_text("utf-8-sig").split())
    if "double-space" not in path.name and "misc-equals" not in path.name:
        assert_valid(parsed.stdout_bytes.decode(), tmp_path)
    if path.suffix == ".conllu":
        refuses_to_score = bool(re.search("refuse to train or", verdict))
        assert cli("evaluate", path, path).exit_code == refuses_to_score
    if "refuse to train" in verdict:
        assert place in cli("train", "--train", path, "--out", tmp_path / "m").stderr
    if "byte-identical" in case["right_result"]:
        assert rewritten(path) == path.read_bytes()
