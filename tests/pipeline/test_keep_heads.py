import pytest

import elmolex
from elmolex.formats.conllu import read_conllu
from tests.support import SPANISH, assert_valid, conllu, sentences_of, write
from tests.trees import assert_tree, blanked

HALF_DONE = conllu("""
    1 El _ DET _ _ 3 amod _ Checked
    2 gato _ _ _ _ _ vocative
    3 duerme dormir _ _ _ _ _ _ Predicted=LEMMA
""")


@pytest.mark.parametrize("system", ["paper", "fast", "best"])
def test_given_heads_and_relations_are_kept(run, cli, tmp_path, system):
    given = blanked(list(read_conllu(SPANISH["dev"])), "head", "deprel")
    path = write(tmp_path / "half.conllu", "".join(one.to_conllu() for one in given))
    folder = run / "models" / system / "es_sample"
    text = cli("parse", folder, path, "--keep-heads", "--threads", 1).stdout
    assert_valid(text, tmp_path)
    for before, after in zip(given, sentences_of(text), strict=True):
        assert_tree(after)
        for old, new in zip(before.words, after.words, strict=True):
            assert old.head in ("_", new.head) and old.deprel in ("_", new.deprel)
    (document,) = elmolex.load(folder).parse_many(
        [path.read_text()], input="conllu", keep_heads=True
    )
    assert document.to_conllu() == text


def test_a_kept_tree_keeps_its_enhanced_graph(model):
    text = conllu("1 Ana _ _ _ _ 0 root 1.1:nsubj\n1.1 va _ _ _ _ _ _ 0:root")
    (sentence,) = sentences_of(model.parse(text, input="conllu", keep_heads=True).to_conllu())
    assert [row.deps for row in sentence.rows] == ["1.1:nsubj", "0:root"]


@pytest.mark.parametrize(
    ("arcs", "message"),
    [
        (["2 _", "1 _", "_ _"], "line 1: a cycle of words 1 and 2"),
        (["0 _", "_ root", "_ _"], "line 1: more than one root: words 1 and 2"),
        (["_ _", "9 obj", "_ _"], "line 2: HEAD '9' is not"),
        (["_ _", "_ _", "1 root"], "line 3: 'root' with HEAD 1"),
        (["_ _", "0 obj", "_ _"], "line 2: 'obj' with HEAD 0"),
        (["2 _", "_ obj", "_ det"], "line 1: no word can be the root"),
    ],
)
def test_arcs_that_fit_no_tree_get_their_line_and_cause(model, arcs, message):
    text = conllu("\n".join(f"{i} a _ _ _ _ {arc}" for i, arc in enumerate(arcs, 1)))
    with pytest.raises(elmolex.ElmolexError, match=message):
        model.parse(text, input="conllu", keep_heads=True)


def test_udpipe_cannot_keep_heads(run):
    with pytest.raises(elmolex.ElmolexError, match="only a neural parser can keep heads"):
        elmolex.load(run / "models/udpipe/es_sample").parse(
            HALF_DONE, input="conllu", keep_heads=True
        )


def test_predicted_cells_are_marked(run):
    model = elmolex.load(run / "models/fast/es_sample")

    def marks(**options):
        (sentence,) = model.parse(HALF_DONE, input="conllu", mark_predicted=True, **options)
        assert "Checked" in sentence[0]["misc"]
        return [set(word["misc"]["Predicted"].split(",")) - {"XPOS", "FEATS"} for word in sentence]

    everything = {"LEMMA", "UPOS", "HEAD", "DEPREL"}
    assert marks() == [everything] * 3
    assert marks(keep_heads=True, keep_tags=True) == [
        {"LEMMA"},
        everything - {"DEPREL"},
        everything,
    ]
