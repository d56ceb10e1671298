from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from elmolex.formats.lemma_rules import find_rule
from elmolex.formats.sentence import Row
from elmolex.lexicon.lexicon import Analysis, Lexicon
from elmolex.lexicon.vectors import Vectors
from elmolex.network.initialisation import start_from_language_model, start_from_model
from elmolex.network.runtime import is_cpu_with_bf16
from elmolex.network.stored import load_network, save_network
from elmolex.pipeline.neural.batch import Example, group_by_padded_size
from tests.network import builders
from tests.network.builders import (
    CNN,
    LEXICON,
    TAGS,
    TREE,
    WORD,
    build,
    embedded,
    examples,
    head_module,
    inputs,
    layers,
)

NETWORKS = {
    "parser": builders.parser,
    "residual parser": lambda: builders.parser(residual=True),
    "tagger": builders.tagger,
    "joint": builders.joint,
    "n-hot tagger": lambda: builders.tagger("n-hot"),
}


def states(network, group):
    return layers(network, group)[-1]


def annotation(network, group_size, predictor=None):
    sentences, predictor = examples(), predictor or network.predictor()
    for start in range(0, len(sentences), group_size):
        predictor.annotate(sentences[start : start + group_size])
    return [example.words for example in sentences]


def sentence(*forms, upos="NOUN", lexicon=LEXICON):
    return Example([Row(str(i), form, upos=upos) for i, form in enumerate(forms, 1)], lexicon)


@pytest.mark.parametrize("name", NETWORKS)
def test_a_sentence_does_not_depend_on_its_batch(name):
    network, group = NETWORKS[name](), [*examples(), sentence("x" * 90), sentence("y")]
    alone = torch.cat([states(network, [example]) for example in group])
    torch.testing.assert_close(states(network, group), alone, atol=1e-4, rtol=1e-4)
    assert annotation(network, 1) == annotation(network, 25)


@pytest.mark.parametrize("remembered", [5, 5000])
def test_a_frozen_network_predicts_the_same_whatever_it_remembers(remembered, monkeypatch):
    monkeypatch.setattr("elmolex.pipeline.neural.memory._MOST_FORMS", remembered)
    network = builders.joint()
    expected = annotation(network, 25)
    network.freeze()
    predictor = network.predictor()
    assert annotation(network, 2, predictor) == annotation(network, 25, predictor) == expected
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda size: annotation(network, size, predictor), [1, 2, 3, 25] * 2)
    assert list(found) == [expected] * 8


@pytest.mark.parametrize("name", NETWORKS)
def test_a_reloaded_network_predicts_the_same(name, tmp_path):
    network = NETWORKS[name]()
    save_network(network, tmp_path / "n")
    reloaded = load_network(tmp_path / "n", None)
    assert torch.equal(states(reloaded, examples()), states(network, examples()))
    assert annotation(reloaded, 25) == annotation(network, 25)


@pytest.mark.parametrize("residual", [False, True])
def test_the_language_model_cannot_see_the_word_that_it_predicts(residual):
    network, group = builders.language_model(residual=residual), examples()[:3]

    def scores():
        outputs = network.networks[0](inputs(network, group))
        return outputs["next_word.before"], outputs["next_word.after"]

    words = group[0].words
    for index, word in enumerate(words):
        rightward, leftward = scores()
        word.form, word.upos = "zzz", "INTJ"
        changed = [
            (new - old).abs().amax(1)[: len(words)] > 1e-6
            for new, old in zip(scores(), (rightward, leftward), strict=True)
        ]
        assert not changed[0][: index + 1].any() and not changed[1][index:].any()
        assert changed[0][index + 1 : index + 2].all() and changed[1][:index][-1:].all()


def test_the_language_model_carries_its_state_but_not_its_gradient_past_the_window():
    direction = builders.language_model(recurrent_dropout=0).networks[0].encoder.layers[0].rightward
    given = torch.randn(1, 8, direction.lstm.input_size, requires_grad=True)
    whole, windowed = direction.eval()(given), direction.train()(given)
    torch.testing.assert_close(windowed, whole)
    windowed[0, 5].sum().backward()
    assert given.grad[0].any(1).nonzero().flatten().tolist() == [3, 4, 5]


def test_elmo_is_the_scaled_mix_of_a_frozen_model():
    network = builders.parser().train()
    elmo, model = network.networks[0].features["elmo"], builders.language_model()
    inner, group = elmo.language_model, examples()
    mixed = [embedded(model, "word", group), *layers(model, group)]
    mix = sum(w * layer for w, layer in zip(elmo.layer_weights.softmax(0), mixed, strict=True))
    torch.testing.assert_close(embedded(network, "elmo", group), elmo.scale * mix)
    network.loss(group).backward()
    assert elmo.layer_weights.grad.any() and all(p.grad is None for p in inner.parameters())


def test_lexicon_attention_is_equation_7():
    network = builders.parser(randomise=False)
    feature = network.networks[0].features["lexicon"]
    torch.nn.init.normal_(feature.relevance.weight)
    hits = network.codec.features["lexicon"].vocabulary.numbers(LEXICON.features("casas", "NOUN"))
    expected = feature.relevance.weight[hits, 0].softmax(0) @ feature.embedding.weight[hits]
    found, missing = embedded(network, "lexicon", [sentence("casas", "zzz")])
    assert len(hits) > 1 and not missing.any()
    torch.testing.assert_close(found, expected)


def test_a_delexicalized_network_sees_forms_only_through_the_lexicon():
    network = build({"tags": TAGS, "lexicon": TAGS}, TREE)

    def same(first, second, lexicon):
        both = [states(network, [sentence(form, lexicon=lexicon)]) for form in (first, second)]
        return torch.equal(*both)

    assert same("casas", "perro", Lexicon()) and same("zzz", "qqq", LEXICON)
    assert not same("casas", "perro", LEXICON)


@pytest.mark.parametrize("width", [12, 4])
def test_a_word_unseen_in_training_gets_its_pretrained_vector(width):
    table = np.random.default_rng(0).normal(size=(2, width)).astype(np.float16)
    network = build({"word": WORD}, TREE, Vectors({"la": 0, "nutria": 1}, table), randomise=False)
    feature = network.networks[0].features["word"]
    seen, unseen, *unknown = embedded(network, "word", [sentence("la", "Nutria", "zzz", "<unk>")])
    expected = feature.resize(torch.tensor(table).float())
    torch.testing.assert_close(torch.stack([seen, unseen]), expected)
    assert torch.equal(*unknown)


def test_a_parser_started_from_a_language_model_computes_its_states():
    source = builders.language_model()
    # A predicted tag can be one that the language model never saw.
    grown = [sentence("ß", "ß", upos="NEW")]
    features = {"word": WORD, "characters": CNN, "tags": TAGS, "lexicon": TAGS}
    network = build(features, TREE, state=source.state, data=grown)
    start_from_language_model(network.networks[0], source.networks[0])
    torch.testing.assert_close(states(network, examples()), states(source, examples()))


def test_a_long_sentence_is_batched_alone():
    group = [*examples(), sentence(*"x" * 2000)]
    assert list(map(len, group_by_padded_size(group))) == [25, 1]


def lemmas_of(network, example):
    """With the UPOS that the words have."""
    [(batch, scores)] = network.predictor().score([example])
    network.codec.heads["lemma"].decode(batch, scores["lemma"], None)
    return [word.lemma for word in example.words]


def test_a_lemma_comes_from_the_dictionary_or_else_from_a_rule_that_fits():
    network = builders.joint()
    head, module = network.codec.heads["lemma"], head_module(network, "lemma")
    with torch.no_grad():
        module.output.bias[head.vocabulary.items.index(find_rule("olas", "ola"))] = 1000
    head.dictionary["casas", "NOUN"] = ("hogar",)
    lemmas = lemmas_of(network, sentence("casas", "Nutrias", "s"))
    assert lemmas[:2] == ["hogar", "nutria"] and lemmas[2]


def test_the_lexicon_chooses_among_likely_rules_and_supplies_irregular_lemmas():
    network = builders.joint()
    head, module = network.codec.heads["lemma"], head_module(network, "lemma")
    with torch.no_grad():
        for weights in module.parameters():
            weights.zero_()
        for score, edit in ((21, ("olas", "ola")), (20, ("mares", "mar"))):
            module.output.bias[head.vocabulary.items.index(find_rule(*edit))] = score
    pairs = [("zorzales", "zorzal"), ("xyz", "casa")]
    lexicon = Lexicon.from_entries((f, Analysis.of(f, lemma, "NOUN", "_")) for f, lemma in pairs)
    lemmas = lemmas_of(network, sentence("zorzales", "xyz", "nutries", lexicon=lexicon))
    assert lemmas == ["zorzal", "casa", "nutrie"]


def test_a_network_started_from_a_model_computes_its_states_and_can_learn_more():
    model = builders.joint(lexicon=False, data=examples())
    network = builders.joint(state=model.state, data=examples("train"))
    start_from_model(network, model)
    known = [sentence("la", "de", "el")]
    assert (
        set(network.state.vocabularies["word"])
        > set(model.state.vocabularies["word"])
        > {"la", "de", "el"}
    )
    # The n-grams that are new to the vocabulary would add their random vectors.
    ngrams = network.codec.features["ngrams"].vocabulary
    new = set(ngrams.items) - set(model.state.vocabularies["ngrams"])
    network.networks[0].features["ngrams"].embedding.weight.data[ngrams.numbers(new)] = 0
    torch.testing.assert_close(states(network, known), states(model, known))


def test_bf16_lstms_stay_close_to_fp32():
    network = builders.joint()
    exact = states(network, examples())
    network.run_lstms_in(torch.bfloat16)
    assert 0 < (states(network, examples()) - exact).abs().mean() < 0.01


@pytest.mark.skipif(not is_cpu_with_bf16(torch.device("cpu")), reason="needs a CPU with bf16")
def test_training_in_bf16_gives_each_word_its_own_spelling():
    network = builders.joint().train()
    exact = embedded(network, "characters", examples())
    network.train_lstms_in_bf16()
    assert 0 < (embedded(network, "characters", examples()) - exact).abs().max() < 0.02


@pytest.mark.parametrize("name", NETWORKS)
def test_the_loss_survives_mixed_precision(name):
    """A CPU's autocast stands in for the one that training uses on a GPU."""
    network = NETWORKS[name]()
    exact = network.loss(examples())
    plain_kernels = torch.backends.mkldnn.flags(enabled=False, allow_tf32=None)
    with plain_kernels, torch.autocast("cpu", torch.float16):
        mixed = network.loss(examples())
    torch.testing.assert_close(mixed, exact, rtol=0.02, atol=0)


def test_a_long_sentences_arcs_are_scored_in_parts_with_the_same_result(monkeypatch):
    network = builders.joint()
    member, given = network.networks[0], inputs(network, examples())
    whole = member(given)["tree.scores"]
    monkeypatch.setattr("elmolex.network.heads.tree._ROWS_AT_ONCE", 7)
    assert torch.equal(member(given)["tree.scores"], whole)
