from unicodedata import normalize

import pytest

from elmolex.segmentation.spelling import Spelling
from elmolex.segmentation.units import cut
from tests.support import conllu, sentences_of

GLUED = " _ _ _ _ _ _ _ SpaceAfter=No"
TREEBANK = conllu(f"""
    1 Hoy
    2 el
    3 río
    4 «{GLUED}
    5 Ebro{GLUED}
    6 »
    7 d'oro
    8 de
    9 la
    10 ONU
""")


def view(text, treebank=TREEBANK):
    forms, spaces = cut(text)
    seen = Spelling.learn(sentences_of(treebank)).view(forms, lambda: spaces)
    return "".join(form + " " * space for form, space in zip(seen, spaces, strict=True)).strip()


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("el ri\u0301o ﬁ\u00adno\u200b", "el río fino"),
        ('el "río" y “el” „de“', "el «río» y «el» «de»"),
        ("d’oro d´oro dʼoro", "d'oro d'oro d'oro"),
        ("EL RÍO EBRO CRECE. LA ONU LO SABE", "El río Ebro crece. La ONU lo sabe"),
        ("es un RÍO enorme", "es un río enorme"),
        ("la OTAN y el FMI, BCE", "la OTAN y el FMI, BCE"),
        ("می\u200cرود", "می\u200cرود"),
    ],
)
def test_text_is_seen_as_the_treebank_would_write_it(text, seen):
    assert view(text) == seen


def test_a_decomposed_treebank_sees_decomposed_text():
    assert view("río", normalize("NFD", TREEBANK)) == normalize("NFD", "río")
