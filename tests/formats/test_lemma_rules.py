from hypothesis import given
from hypothesis import strategies as st

from elmolex.formats.lemma_rules import apply_rule, find_rule

WORDS = st.text("abABßİ_=1", min_size=1, max_size=6)


@given(WORDS, WORDS)
def test_a_rule_makes_its_lemma(form, lemma):
    assert apply_rule(find_rule(form, lemma), form) == lemma


def test_a_rule_carries_over_to_like_words():
    assert apply_rule(find_rule("gemacht", "machen"), "Gesagt") == "sagen"
    assert apply_rule(find_rule("gemacht", "machen"), "ge") is None
    assert apply_rule(find_rule("word", "_"), "other") == "_"
