import numpy as np
import pytest
import torch

from elmolex.formats.lemma_rules import find_rule
from elmolex.formats.sentence import Row
from elmolex.lexicon.lexicon import Analysis, Lexicon
from elmolex.lexicon.vectors import Vectors
from elmolex.network.batch import Example, group_by_padded_size
from elmolex.network.initialisation import start_from_language_model, start_from_model
from elmolex.network.runtime import is_cpu_with_bf16
from elmolex.network.stored import load_network, save_network
from elmolex.network.vocabulary import Vocabularies
from tests.network import builders
from tests.network.builders import CNN, LEXICON, TAGS, TREE, WORD, build, examples

NETWORKS = {
    "parser": builders.parser,
    "residual parser": lambda: builders.parser(residual=True),
    "tagger": builders.tagger,
    "joint": builders.joint,
    "n-hot tagger": lambda: builders.tagger("n-hot"),
}


def states(network, group):
    batch = network.batch(group)
    return batch.flatten(network.encode(batch)[-1])


def annotation(network, group_size):
    sentences = examples()
    for start in range(0, len(sentences), group_size):
        network.annotate(sentences[start : start + group_size])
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
    monkeypatch.setattr("elmolex.network.batch.CACHED_FORMS", remembered)
    network = builders.joint()
    expected = annotation(network, 25)
    network.freeze()
    assert annotation(network, 2) == annotation(network, 25) == expected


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
        batch = network.batch(group)
        return network.heads["next_word"].scores(states(network, group), batch)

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
    direction = builders.language_model(recurrent_dropout=0).encoder.layers[0].rightward
    inputs = torch.randn(1, 8, direction.lstm.input_size, requires_grad=True)
    whole, windowed = direction.eval()(inputs), direction.train()(inputs)
    torch.testing.assert_close(windowed, whole)
    windowed[0, 5].sum().backward()
    assert inputs.grad[0].any(1).nonzero().flatten().tolist() == [3, 4, 5]


def test_elmo_is_the_scaled_mix_of_a_frozen_model():
    network = builders.parser().train()
    elmo, batch = network.features["elmo"], network.batch(examples())
    inner = elmo.language_model
    layers = [inner.features["word"].embed(batch), *map(batch.flatten, inner.encode(batch))]
    mix = sum(w * layer for w, layer in zip(elmo.layer_weights.softmax(0), layers, strict=True))
    torch.testing.assert_close(elmo.embed(batch), elmo.scale * mix)
    network.loss(batch).backward()
    assert elmo.layer_weights.grad.any() and all(p.grad is None for p in inner.parameters())


def test_lexicon_attention_is_equation_7():
    network = builders.parser(randomise=False)
    feature = network.features["lexicon"]
    torch.nn.init.normal_(feature.relevance.weight)
    hits = feature.vocabulary.numbers(LEXICON.features("casas", "NOUN"))
    expected = feature.relevance.weight[hits, 0].softmax(0) @ feature.embedding.weight[hits]
    found, missing = feature.embed(network.batch([sentence("casas", "zzz")]))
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
    feature = network.features["word"]
    seen, unseen, *unknown = feature.embed(
        network.batch([sentence("la", "Nutria", "zzz", "<unk>")])
    )
    expected = feature.resize(torch.tensor(table).float())
    torch.testing.assert_close(torch.stack([seen, unseen]), expected)
    assert torch.equal(*unknown)


def test_a_parser_started_from_a_language_model_computes_its_states():
    source = builders.language_model()
    # A predicted tag can be one that the language model never saw.
    grown = Vocabularies(dict(source.vocabularies), [sentence("ß", "ß", upos="NEW")])
    features = {"word": WORD, "characters": CNN, "tags": TAGS, "lexicon": TAGS}
    network = build(features, TREE, vocabularies=grown)
    start_from_language_model(network, source)
    torch.testing.assert_close(states(network, examples()), states(source, examples()))


def test_a_long_sentence_is_batched_alone():
    group = [*examples(), sentence(*"x" * 2000)]
    assert list(map(len, group_by_padded_size(group))) == [25, 1]


def test_a_lemma_comes_from_the_dictionary_or_else_from_a_rule_that_fits():
    network = builders.joint()
    head, batch = network.heads["lemma"], network.batch([sentence("casas", "Nutrias", "s")])
    with torch.no_grad():
        head.output.bias[head.vocabulary.items.index(find_rule("olas", "ola"))] = 1000
    head.dictionary["casas", "NOUN"] = "hogar"
    lemmas = head.predict(torch.zeros(3, head.dense[0].in_features), batch)["lemma"]
    assert lemmas[:2] == ["hogar", "nutria"] and lemmas[2]


def test_the_lexicon_chooses_among_likely_rules_and_supplies_irregular_lemmas():
    network = builders.joint()
    head = network.heads["lemma"]
    with torch.no_grad():
        for weights in head.parameters():
            weights.zero_()
        for score, edit in ((21, ("olas", "ola")), (20, ("mares", "mar"))):
            head.output.bias[head.vocabulary.items.index(find_rule(*edit))] = score
    pairs = [("zorzales", "zorzal"), ("xyz", "casa")]
    lexicon = Lexicon.from_entries((f, Analysis.of(f, lemma, "NOUN", "_")) for f, lemma in pairs)
    batch = network.batch([sentence("zorzales", "xyz", "nutries", lexicon=lexicon)])
    lemmas = head.predict(torch.zeros(3, head.dense[0].in_features), batch)["lemma"]
    assert lemmas == ["zorzal", "casa", "nutrie"]


def test_a_network_started_from_a_model_computes_its_states_and_can_learn_more():
    model = builders.joint(lexicon=False, vocabularies=Vocabularies({}, examples()))
    network = builders.joint(vocabularies=Vocabularies(dict(model.vocabularies), examples("train")))
    start_from_model(network, model)
    known = [sentence("la", "de", "el")]
    assert set(network.vocabularies["word"]) > set(model.vocabularies["word"]) > {"la", "de", "el"}
    # The n-grams that are new to the vocabulary would add their random vectors.
    ngrams = network.features["ngrams"]
    new = set(ngrams.vocabulary.items) - set(model.vocabularies["ngrams"])
    ngrams.embedding.weight.data[ngrams.vocabulary.numbers(new)] = 0
    torch.testing.assert_close(states(network, known), states(model, known))


def test_bf16_lstms_stay_close_to_fp32():
    network = builders.joint()
    exact = states(network, examples())
    network.run_lstms_in(torch.bfloat16)
    assert 0 < (states(network, examples()) - exact).abs().mean() < 0.01


@pytest.mark.skipif(not is_cpu_with_bf16(torch.device("cpu")), reason="needs a CPU with bf16")
def test_training_in_bf16_gives_each_word_its_own_spelling():
    network = builders.joint().train()
    characters, batch = network.features["characters"], network.batch(examples())
    exact = characters.embed(batch)
    network.train_lstms_in_bf16()
    assert 0 < (characters.embed(batch) - exact).abs().max() < 0.02


@pytest.mark.parametrize("name", NETWORKS)
def test_the_loss_survives_mixed_precision(name):
    """A CPU's autocast stands in for the one that training uses on a GPU."""
    network = NETWORKS[name]()
    exact = network.loss(network.batch(examples()))
    plain_kernels = torch.backends.mkldnn.flags(enabled=False, allow_tf32=None)
    with plain_kernels, torch.autocast("cpu", torch.float16):
        mixed = network.loss(network.batch(examples()))
    torch.testing.assert_close(mixed, exact, rtol=0.02, atol=0)


def test_a_long_sentences_arcs_are_scored_in_parts_with_the_same_result(monkeypatch):
    network, group = builders.joint(), examples()
    arguments = states(network, group), network.batch(group)
    whole = network.heads["tree"].scores(*arguments).arcs
    monkeypatch.setattr("elmolex.network.heads.tree._ROWS_AT_ONCE", 7)
    assert torch.equal(network.heads["tree"].scores(*arguments).arcs, whole)
