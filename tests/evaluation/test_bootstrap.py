"""Word-by-word verdicts against the official scorer, and the bootstrap against theory."""

import json
import random
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elmolex.evaluation.bootstrap import Comparison
from elmolex.evaluation.counts import sentence_counts
from elmolex.evaluation.scoring import Evaluation
from elmolex.formats.sentence import Row, Sentence
from tests.support import SPANISH, conllu, write


def random_parse(text, generator):
    """With its own sentences, tokens and multiword tokens, and few enough labels to often agree."""

    def pieces(whole, chance):
        cuts = [i for i in range(1, len(whole)) if generator.random() < chance]
        return [whole[start:end] for start, end in pairwise([0, *cuts, len(whole)])]

    sentences = []
    for tokens in pieces(pieces(text, 0.85), 0.25):
        rows, count = [], 0
        for token in tokens:
            forms = [token] if generator.random() < 0.85 else [token, generator.choice("ab")]
            rows += [Row(f"{count + 1}-{count + 2}", token)] * (len(forms) - 1)
            for form in forms:
                head = (
                    count if generator.random() < 0.8 else generator.randint(min(1, count), count)
                )
                count += 1
                lemma, upos, feats, relation = map(
                    generator.choice,
                    (
                        "_xxy",
                        "XXXXY",
                        ["_", "_", "Foo=1", "Case=A"],
                        ["obj", "obj:x", "det", "dep"],
                    ),
                )
                rows.append(Row(str(count), form, lemma, upos, "_", feats, str(head), relation))
        sentences.append(Sentence(rows).to_conllu())
    return "".join(sentences)


@given(st.integers(0, 10**6))
def test_the_verdicts_add_up_to_the_official_scores(tmp_path_factory, seed):
    generator, folder = random.Random(seed), tmp_path_factory.mktemp("parses")
    text = "".join(generator.choices("ab", k=300))
    evaluation = Evaluation(*(write(folder / name, random_parse(text, generator)) for name in "gs"))
    alignment, official = evaluation.alignment(), evaluation.f1()
    totals = dict(zip(("LAS", "MLAS", "BLEX"), sentence_counts(alignment).sum(axis=0), strict=True))
    for metric in ("UPOS", "UAS"):
        right = sum(alignment.is_right(word, metric) for word in alignment.gold)
        totals[metric] = right, len(alignment.gold) + len(alignment.system)
    for metric, (right, counted) in totals.items():
        assert 200 * right / counted == pytest.approx(official[metric], abs=0.0051), metric


def one_word_sentences(path, right):
    rows = (f"1 a a X _ _ 0 {'root' if is_right else 'dep'}" for is_right in right)
    return write(path, "".join(map(conllu, rows)))


def test_the_intervals_are_binomial_and_paired(tmp_path):
    gold = one_word_sentences(tmp_path / "gold", [True] * 400)
    a, b = (
        Evaluation(
            gold, one_word_sentences(tmp_path / "s", [i < n for i in range(400)])
        ).alignment()
        for n in (200, 216)
    )
    found = Comparison(a, b, 4000, 1).metrics["LAS"]
    assert found.a == pytest.approx((50, 50 - 4.9, 50 + 4.9), abs=0.4)
    # The two scores' intervals overlap, but B is right wherever A is.
    assert found.difference == pytest.approx((4, 2.25, 6), abs=0.3)
    assert found.p < 0.001 and found.verdict == "B is better"
    assert Comparison(b, a, 200, 1).metrics["LAS"].verdict == "A is better"
    same = Comparison(a, a, 200, 1).metrics["LAS"]
    assert (same.difference, same.p, same.verdict) == ((0, 0, 0), 1, "within noise")


@pytest.mark.parametrize(("size", "verdict"), [(29, "not tested"), (30, "B is better")])
def test_few_sentences_get_no_verdict(cli, tmp_path, size, verdict):
    gold, wrong = (one_word_sentences(tmp_path / str(x), [x] * size) for x in (True, False))
    assert verdict in cli("compare", gold, wrong, gold, "--samples", 100).stdout
    found = json.loads(cli("compare", gold, wrong, gold, "--samples", 100, "--json").stdout)
    assert found["LAS"]["verdict"] == verdict


def test_compare_agrees_with_evaluate_on_different_segmentations(cli, run):
    folder, gold = run / "predictions/paper/es_sample", SPANISH["test"]
    a, b = folder / "test.conllu", folder / "test-gold-segmentation.conllu"
    compared = cli("compare", gold, a, b, "--json", "--samples", 200).stdout
    assert compared == cli("compare", gold, a, b, "--json", "--samples", 200).stdout
    for side, path in (("a", a), ("b", b)):
        official = json.loads(cli("evaluate", gold, path, "--json").stdout)
        assert all(one[side]["value"] == official[m] for m, one in json.loads(compared).items())
    assert "of 25 gold sentences.\nUnder 30" in cli("compare", gold, a, gold).stdout


def test_compare_names_the_file_with_another_text(cli):
    result = cli("compare", SPANISH["test"], SPANISH["test"], SPANISH["dev"])
    assert result.exit_code == 1 and f"{SPANISH['dev']}, line" in result.output
