"""`fast`'s networks as graphs: they agree with torch, ignore the batch, and are only data."""

import json
import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import elmolex
from elmolex.errors import ElmolexError
from elmolex.formats.conllu import read_conllu
from elmolex.formats.files import sha256
from elmolex.formats.rawtext import rebuild_text
from elmolex.formats.sentence import Row
from elmolex.lexicon.lexicon import Lexicon
from elmolex.lexicon.vectors import Vectors
from elmolex.network.export import export_graphs
from elmolex.network.stored import load_network, save_network
from elmolex.pipeline.neural.batch import Example, integers
from elmolex.pipeline.neural.graphs.backend import open_graphs
from elmolex.pipeline.neural.graphs.int8 import in_int8
from elmolex.pipeline.segmenters import load_segmenter
from elmolex.segmentation.learned import Knowledge
from elmolex.store.finding import find_model
from elmolex.store.graphs import Model
from tests.network import builders
from tests.support import SPANISH

ENGLISH = find_model("en")
KNOWN = sorted({word.form for one in builders.examples() for word in one.words})
FORMS = st.sampled_from(KNOWN) | st.text(st.characters(categories="LNPS"), min_size=1, max_size=40)
# Those of one length share a call.
SENTENCES = st.tuples(
    st.lists(st.lists(FORMS, min_size=1, max_size=45), min_size=1, max_size=3),
    st.integers(1, 14).flatmap(
        lambda size: st.lists(st.lists(FORMS, min_size=size, max_size=size), min_size=2, max_size=4)
    ),
).map(lambda both: both[0] + both[1])
TEXT = "We can't stay, and Ottoline's dog won't. Why didn't you ring?\n\nNo\n\nIt isn't far."


def graphs(folder, vectors=None, int8=False):
    return open_graphs(folder, list(folder.glob("graphs/*")), vectors, int8)


@pytest.fixture(scope="module", params=["preset", "other parts"])
def back_ends(request, tmp_path_factory):
    """Torch, the graphs in fp32, and twice the graphs in int8."""
    folder, vectors = tmp_path_factory.mktemp("network"), None
    styled = [one._replace(style="ab"[n % 2]) for n, one in enumerate(builders.examples())]
    if request.param == "preset":
        network = builders.joint(data=styled)
    else:
        table = np.random.default_rng(0).normal(size=(len(KNOWN), 5)).astype(np.float16)
        vectors = Vectors({form: row for row, form in enumerate(KNOWN)}, table)
        features = {"word": builders.WORD, "characters": builders.CNN, "combine": "sum"}
        features["lexicon"] = {**builders.WORD, "kind": "embedded"}
        heads = builders.TAG_HEADS | builders.TREE | {"lemmas": True}
        network = builders.build(features, heads, vectors)
    save_network(network, folder)
    export_graphs(folder, vectors)
    return network.predictor(), *(graphs(folder, vectors, int8) for int8 in (False, True, True))


def all_scores(predictor, sentences):
    """For each sentence, every head's scores, those that follow a decision too."""
    examples = [
        Example([Row("_", form) for form in forms], builders.LEXICON, style="ab"[len(forms) % 2])
        for forms in sentences
    ]
    found = {}
    for batch, scores in predictor.score(examples):
        words, before = np.arange(len(batch.words)), integers(batch.layout["position"])
        tables = [scores[name].values for name in ("upos", "xpos", "feats")]
        tables.append(scores["lemma"].follow_up(words=words))
        tables.append(predictor.heads["tree"].label_scores(batch, scores["tree"], before))
        for number, example in enumerate(batch.examples):
            own = batch.layout["sentence_of_word"] == number
            arcs = scores["tree"].values[own]
            assert np.isneginf(arcs[:, len(example.words) + 1 :]).all()
            own_tables = [arcs[:, : len(example.words) + 1], *(one[own] for one in tables)]
            found[id(example)] = np.hstack(own_tables)
    return np.concatenate([found[id(example)].flatten() for example in examples])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(SENTENCES)
def test_graphs_score_as_torch_does_whatever_the_batch(back_ends, sentences):
    in_torch, in_fp32, in_int8 = (all_scores(one, sentences) for one in back_ends[:3])
    np.testing.assert_allclose(in_fp32, in_torch, rtol=1e-4, atol=1e-3)
    assert 0 < np.abs(in_int8 - in_torch).mean() < 0.03 * np.abs(in_torch).mean()
    apart = [all_scores(back_ends[3], [forms]) for forms in sentences]
    np.testing.assert_array_equal(np.concatenate(apart), in_int8)


def test_the_english_graphs_are_those_of_its_networks():
    sentences = [["They", "baked", "it", "."], ["No"], KNOWN[:50]]
    in_torch = all_scores(load_network(ENGLISH / "parser", None).predictor(), sentences)
    in_fp32 = all_scores(graphs(ENGLISH / "parser"), sentences)
    np.testing.assert_allclose(in_fp32, in_torch, rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize("length", [1, 3, 12, 40])
def test_english_scores_a_sentence_alike_beside_others_of_its_length(length):
    """The n-grams of the last form add up to more than the usual range."""
    forms = [*TEXT.split(), *KNOWN, "ing" * 11]
    sentences = np.random.default_rng(length).choice(forms, (7, length)).tolist()
    english = graphs(ENGLISH / "parser", int8=True)
    apart = np.concatenate([all_scores(english, [forms]) for forms in sentences])
    np.testing.assert_array_equal(apart, all_scores(english, sentences))


def test_an_exported_segmenter_cuts_as_torch_does(tmp_path):
    ignored = shutil.ignore_patterns("graphs")
    export_graphs(
        folder := shutil.copytree(ENGLISH / "segmenter", tmp_path / "s", ignore=ignored), None
    )
    texts = TEXT.split("\n\n") + [" ".join(rebuild_text(read_conllu(SPANISH["dev"])).split())]
    networks = load_network(folder, None).predictor(), graphs(folder), graphs(ENGLISH / "segmenter")
    first, *others = (
        load_segmenter(network, Knowledge.load(folder), Lexicon())(texts) for network in networks
    )
    assert others == [first, first] and len(first[0][0]) > len(["We", "can't", "stay", ",", "and"])


def test_english_parses_a_paragraph_alike_alone_and_among_others():
    paragraphs = TEXT.split("\n\n") + [one.spelled_text() for one in read_conllu(SPANISH["dev"])]

    def words(model, text):
        lines = model.parse(text, confidence=True).to_conllu().splitlines()
        # The last of MISC is the confidence. The rest tells of the spaces that follow.
        return [
            (line.split("\t")[:9], line[-5:]) for line in lines if line.split("\t")[0].isdigit()
        ]

    alone, together = elmolex.load("en"), elmolex.load("en")
    apart = [word for text in paragraphs for word in words(alone, text)]
    assert apart == words(together, "\n\n".join(paragraphs))


def test_no_sum_of_two_int8_products_can_saturate():
    model, weights = Model(), np.random.default_rng(0).normal(size=(1, 16, 4)).astype(np.float32)
    constants = {"across": weights, "along": -weights, "bias": np.zeros((1, 32), np.float32)}
    lstm = model.graph.node.add(op_type="LSTM", input=["x", *constants], output=["y"])
    model.graph.input.add(name="x")
    lstm.attribute.add(name="hidden_size", i=4)
    [lstm] = (one for one in in_int8(model, [lstm], constants, {}) if "LSTM" in one.op_type)
    for name in lstm.input[1:3]:
        assert 0 < 2 * 255 * int(np.abs(constants[name].astype(int)).max()) < 2**15


def test_parsing_needs_neither_torch_nor_unix_and_reports_to_nobody():
    script = (
        "import os, sys; os.environ.pop('ORT_DISABLE_TELEMETRY', None)\n"
        "sys.modules.update(dict.fromkeys(['torch', 'onnx', 'fcntl']))\n"
        "del os.register_at_fork, os.fork; vars(os).pop('sched_getaffinity', None)\n"
        "import elmolex\n"
        "print(elmolex.load('en', device='auto').parse('Dogs bark.').to_conllu())\n"
        "print(os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "\tnsubj\t" in printed and printed.endswith("\n1\n")


def outside_file(model):
    tensor = model.graph.initializer.add(name="more", data_type=1, data_location="EXTERNAL")
    tensor.external_data.add(key="location", value="../weights.safetensors")


def outside_constant(model):
    tensor = next(one for one in model.graph.node if one.op_type == "Constant").attribute[0].t
    tensor.external_data.add(key="location", value="../weights.safetensors")


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (outside_file, "such as an outside file"),
        (outside_constant, "such as an outside file"),
        (lambda model: model.functions.add(name="mine"), "more than plain operators"),
        (lambda model: setattr(model.graph.node[0], "domain", "mine"), "a custom operator"),
        (lambda model: setattr(model.graph.node[-1], "op_type", "Mine"), "does not fit"),
        (lambda model: setattr(model.graph.output[0], "name", "mine"), "does not fit"),
        (
            lambda model: model.graph.node[-1].attribute.add(name="g").g.node.add(),
            "plain operators",
        ),
        (lambda model: model.Clear(), "does not fit"),
    ],
)
def test_a_graph_is_only_data(edit, cause, tmp_path):
    folder, name = shutil.copytree(ENGLISH, tmp_path / "m"), "segmenter/graphs/score.onnx"
    edit(model := onnx.load(folder / name))
    (folder / name).write_bytes(model.SerializeToString())
    manifest = json.loads((folder / "model.json").read_bytes())
    manifest["files"][name] = sha256(folder / name)
    (folder / "model.json").write_text(json.dumps(manifest))
    with pytest.raises(ElmolexError, match=f"score.onnx: .*{cause}"):
        elmolex.load(folder)


def test_a_lost_graph_is_named():
    some = [path for path in ENGLISH.glob("parser/graphs/*") if path.stem != "heads.tree"]
    with pytest.raises(ElmolexError, match="the graph heads.tree is missing"):
        open_graphs(ENGLISH / "parser", some, None, True)
