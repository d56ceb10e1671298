from difflib import SequenceMatcher

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elmolex.formats.lemma_rules import Edits, _stem, apply_rule, edits_of, find_rule

WORDS = st.text("abABßİ_=1", min_size=1, max_size=6)


@given(WORDS, WORDS)
def test_a_rule_makes_its_lemma(form, lemma):
    assert apply_rule(find_rule(form, lemma), form) == lemma


def test_a_rule_carries_over_to_like_words():
    assert apply_rule(find_rule("gemacht", "machen"), "Gesagt") == "sagen"
    assert apply_rule(find_rule("gemacht", "machen"), "ge") is None
    assert apply_rule(find_rule("word", "_"), "other") == "_"


@given(WORDS, WORDS)
def test_the_stem_is_the_longest_common_part(form, lemma):
    assert _stem(form, lemma) == SequenceMatcher(None, form, lemma, False).find_longest_match()


@given(*[st.text("abABßİ", min_size=1, max_size=6)] * 2)
def test_a_rule_is_allowed_on_the_form_that_taught_it(form, lemma):
    assert Edits(edits_of([(form, lemma)])).allow(find_rule(form, lemma), form)


@pytest.mark.parametrize(
    ("taught", "fits", "does_not"),
    [
        (("went", "go"), "Went", "wept"),
        (("sold", "sell"), "resold", "slid"),
        (("paid", "pay"), "laid", "slid"),
        (("gemacht", "machen"), "gelacht", "belacht"),
        (("ad", "advert"), "sad", "sat"),
        (("1984", "@card@"), "7", "7th"),
        (("1984-ben", "1984"), "EU-ben", "EU-nak"),
    ],
)
def test_a_rule_is_allowed_only_where_the_form_has_what_it_removes(taught, fits, does_not):
    edits, rule = Edits(edits_of([taught])), find_rule(*taught)
    assert edits.allow(rule, fits) and not edits.allow(rule, does_not)


def test_endings_may_stack_up():
    edits = Edits(edits_of([("evler", "ev"), ("evde", "ev"), ("kitabı", "kitap")]))
    assert edits.allow(find_rule("köylerde", "köy"), "köylerde")
    assert edits.allow(find_rule("dolabıde", "dolap"), "dolabıde")
    assert not edits.allow(find_rule("köylerin", "köy"), "köylerin")


def test_no_edit_holds_a_piece_of_a_private_number():
    assert edits_of([("020,7946", "0207946"), ("4711", "47")]) == set()
