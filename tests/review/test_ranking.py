import json
from itertools import product

import numpy as np
import pytest

from elmolex.formats.sentence import Row
from elmolex.review.calibration import fit_temperatures
from elmolex.review.choices import Choice, WordChoices, arc_marginals
from elmolex.review.output import review_json, review_page, review_text, with_doubts
from elmolex.review.ranking import Judged, rank
from tests.support import conllu, sentences_of


def is_tree(heads):
    def reaches_root(word):
        for _ in heads:
            word = heads[word - 1] if word else 0
        return word == 0

    return heads.count(0) == 1 and all(map(reaches_root, range(1, len(heads) + 1)))


@pytest.mark.parametrize("words", [1, 2, 3, 5])
def test_arc_marginals_are_the_sums_over_all_trees(words):
    arcs = np.random.default_rng(words).normal(0, 2, (words, words + 1))
    expected, places = np.zeros_like(arcs), np.arange(words)
    for heads in filter(is_tree, product(range(words + 1), repeat=words)):
        expected[places, heads] += np.exp(arcs[places, heads].sum())
    assert arc_marginals(arcs) == pytest.approx(expected / expected[0].sum(), abs=1e-5)


def test_sure_heads_that_make_a_cycle_still_have_marginals():
    assert arc_marginals(np.array([[0, 0, 900.0], [0, 900, 0]])).sum(1) == pytest.approx([1, 1])


def test_calibration_finds_how_much_too_sure_a_network_is():
    generator, tags, words = np.random.default_rng(1), list("ABCD"), []
    for _ in range(3000):
        true = Choice(tags, generator.normal(0, 2, 4))
        word = Row("1", "x", upos=str(generator.choice(tags, p=true.probabilities(1))))
        words.append((word, WordChoices(*[Choice(tags, 2.5 * true.scores)] * 4)))
    assert fit_temperatures(words) == (None, None, pytest.approx(2.5, rel=0.12))


def choice(**probabilities):
    values = [name.removeprefix("h") for name in probabilities]
    return Choice(values, np.log(list(probabilities.values())))


@pytest.fixture
def review():
    sentences = sentences_of(
        conllu("""
        # sent_id = <b>a
        1 dogs _ VERB _ _ 2 nsubjj
        2 \x1b[2Jbark _ NOUN _ _ 0 root
        """)
    )
    relation, root = choice(nsubj=0.9, obj=0.099, det=0.001), choice(root=1)

    def choices(sure):
        heads = [choice(h0=1 - sure, h2=sure), choice(h0=sure, h1=1 - sure)]
        return [
            WordChoices(heads[0], relation, choice(NOUN=0.8, VERB=0.2), relation),
            WordChoices(heads[1], root, choice(NOUN=0.1, VERB=0.9), root),
        ]

    return rank([Judged(*sentences, "<b>a", choices(0.9))])


def test_the_worst_doubt_is_first(review):
    found = json.loads(review_json(review, None))
    first, second = found["doubts"]
    assert first == {
        **{"sent_id": "<b>a", "word": 1, "form": "dogs", "line": 2},
        **{"column": "DEPREL", "given": "nsubjj", "suggested": "nsubj"},
        **{"given_probability": 0, "suggested_probability": 0.9, "also": first["also"]},
        "needs": [],
    }
    assert [(cell["given"], cell["given_probability"]) for cell in first["also"]] == [("VERB", 0.2)]
    assert (second["word"], second["suggested"]) == (2, "VERB")


def test_a_rare_subtype_ranks_below_a_common_relation_that_is_less_unlikely():
    relations = ["obl:agent", "nsubjj", *["obj"] * 20]
    rows = "\n".join(f"{n} w _ _ _ _ _ {name}" for n, name in enumerate(relations, 1))
    unsure, relation = choice(h0=1), choice(nsubj=0.989, obj=0.01, det=0.001)
    choices = [WordChoices(unsure, relation, unsure, relation)] * len(relations)
    doubts = rank([Judged(*sentences_of(conllu(rows)), "1", choices)]).doubts
    assert [doubts[place].word.deprel for place in (0, 1, -1)] == ["nsubjj", "obj", "obl:agent"]


def test_a_files_text_stays_text(review):
    text, page = review_text(review, 2), review_page(review, 1, "<i>.conllu")
    assert "\x1b" not in text
    assert "(2)" in text and "(1 of 2)" in page
    assert "to calibrate" in text
    assert "&lt;b&gt;a" in page
    assert "<b>a" not in page
    assert "<i>.conllu" not in page


def review_of(given, suggested):
    rows = (f"{n} w{n} _ X _ _ {head} dep _ Doubt=mine" for n, head in enumerate(given, 1))
    ids, one = list(map(str, range(len(given) + 1))), choice(dep=1)
    heads = (Choice(ids, np.eye(len(ids))[head] * n) for n, head in enumerate(suggested, 1))
    choices = [WordChoices(head, one, one, one) for head in heads]
    return rank([Judged(*sentences_of(conllu("\n".join(rows))), "s", choices)])


def test_each_group_of_suggestions_leaves_a_tree_and_no_doubt_is_left_out():
    trees = list(filter(is_tree, product(range(5), repeat=4)))
    for given, suggested in product(trees[::5], trees):
        review = review_of(given, suggested)
        for group in review.groups(4):
            heads = list(given)
            for doubt in group:
                assert doubt is group[0] or not is_tree(heads)
                heads[int(doubt.word.id) - 1] = int(doubt.changes["head"])
            assert is_tree(heads)
        shown = {id(doubt) for group in review.groups(4) for doubt in group}
        assert shown == set(map(id, review.doubts))


def test_a_change_beyond_the_limit_stands_with_the_one_that_needs_it():
    review = review_of((0, 1, 1), (2, 0, 1))
    page = review_page(review, 1, "f")
    assert page.count("<section") == 1 and page.count("<td><bdi>HEAD") == 2 and "✗" not in page
    (sentence,) = with_doubts(review, 1, [review.doubts[0].judged.sentence])
    marks = [word.misc.removeprefix("Doubt=mine") for word in sentence.words]
    assert marks == [*(f"|ReviewDoubt=1,HEAD:{head},DEPREL:dep" for head in (2, 0)), ""]
