import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import elmolex
from elmolex.errors import ElmolexError
from elmolex.segmentation.protected import protecting
from elmolex.segmentation.udpipe import Segment
from tests.support import write


def by(token):
    """A segmenter that ends a sentence at every stop."""
    return lambda texts: [
        [
            [Segment(form, ("de", "el") * (form == "del")) for form in re.findall(token, part)]
            for part in re.split(r"(?<=[.!])", text)
            if part.strip()
        ]
        for text in texts
    ]


EAGER, LAZY = by(r"[^\W\d]+|\S"), by(r"\S+")


def shown(text, segmenter=EAGER, short=(), tokens=(), patterns=()):
    (found,) = protecting(short, tokens, patterns)(segmenter)([text])
    return " ¶ ".join("|".join("+".join(s.parts) or s.form for s in one) for one in found)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("C++, C y CC++", {"tokens": ["C", "C++"]}, "C++|,|C|y|CC|+|+"),
        ("(C++), ya", {"tokens": ["C++"], "segmenter": LAZY}, "(|C++|),|ya"),
        ("a San\n  José del sur", {"tokens": ["San Jose\u0301"]}, "a|San José|de+el|sur"),
        ("del sur", {"tokens": ["del"]}, "del|sur"),
        ("Yahoo! vende. Yahoo! Sí", {"tokens": ["Yahoo!"]}, "Yahoo!|vende|. ¶ Yahoo! ¶ Sí"),
        ("我爱北京大学", {"tokens": ["北京"]}, "我爱|北京|大学"),
        ("v1.2.3 y xv1", {"patterns": [r"v[\d.]+ ?", "z*"]}, "v1.2.3|y|xv|1"),
        ("Z. B. hier. Da", {"short": ["z. B."]}, "Z.|B.|hier|. ¶ Da"),
    ],
)
def test_a_match_is_one_word(text, options, expected):
    assert shown(text, **options) == expected


@given(st.text("ab1.! \n\u0301", max_size=30), st.sampled_from([EAGER, LAZY]))
def test_no_character_is_lost(text, segmenter):
    (found,) = protecting(["a."], ["b 1", "!"], [r"1\W+", r"\.."])(segmenter)([text])
    forms = [segment.form for sentence in found for segment in sentence]
    assert "".join("".join(forms).split()) == "".join(text.split())
    assert all(found) and all(form and form == form.strip() for form in forms)


def test_the_command_and_python_agree(cli, tmp_path):
    text, listed = "We put IL-2 in New York.", write(tmp_path / "list.txt", "\ufeffNew York\r\n")
    result = cli("parse", "en", "--protect", listed, "--protect-pattern", r"IL-\d", input=text)
    assert "\tIL-2\t" in result.stdout and "\tNew York\t" in result.stdout
    model = elmolex.load("en")
    (words,) = model.parse(text, protect=["New York"], protect_pattern=re.compile(r"il-\d", re.I))
    assert [word["form"] for word in words] == ["We", "put", "IL-2", "in", "New York", "."]
    with pytest.raises(ElmolexError, match="no regular expression"):
        model.parse(text, protect_pattern="(")
    with pytest.raises(TypeError, match="takes a list"):
        model.parse(text, protect="C++")
