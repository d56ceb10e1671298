import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from elmolex.network.quantised import Avx2Product, Int8Linear, VnniProduct, fastest_product
from elmolex.network.runtime import transformer_type
from elmolex.network.transformer import Transformer, pin
from elmolex.pipeline.neural.features.context import Passage
from elmolex.store.network_settings import TransformerSettings
from tests.tiny_encoder import LONGEST, save_other_encoder, save_tiny_encoder


def load(folder, cached=False, **settings):
    pinned = pin(TransformerSettings(model=str(folder), **settings))
    return Transformer(pinned, "cpu", cached).frozen


def passage(*words):
    starts = [sum(len(word) + 1 for word in words[:i]) for i in range(len(words))]
    spans = tuple((start, start + len(word)) for start, word in zip(starts, words, strict=True))
    return Passage(" ".join(words), spans)


def count_calls(pretrained):
    calls = []
    pretrained.module.register_forward_hook(lambda *_: calls.append(1))
    return calls


def test_vectors_equal_the_whole_encoders_though_later_layers_do_not_run(encoder):
    words = ["la", "casa", "de", "mar"]
    pretrained = load(encoder, layers=[1, 2])
    assert len(pretrained.module.encoder.layer) == 2
    encoding = AutoTokenizer.from_pretrained(encoder)(" ".join(words), return_tensors="pt")
    states = AutoModel.from_pretrained(encoder)(**encoding, output_hidden_states=True).hidden_states
    mean = (states[1][0] + states[2][0]) / 2
    found = pretrained.vectors([passage(*words)])
    for vector, (start, end) in zip(found, passage(*words).spans, strict=True):
        first, last = encoding.char_to_token(start), encoding.char_to_token(end - 1)
        torch.testing.assert_close(vector[:-2], (mean[first] + mean[last]) / 2)


@pytest.mark.parametrize("kind", ["modernbert", "bert", "deberta-v2"])
def test_other_architectures_give_their_own_vectors_in_any_batch_and_in_int8(tmp_path, kind):
    pretrained = load(save_other_encoder(tmp_path, kind))
    text = passage("la", "ħaġa", "de", "mar", "ⲡⲉ")
    encoding = AutoTokenizer.from_pretrained(tmp_path)(text.text, return_tensors="pt")
    whole = AutoModel.from_pretrained(tmp_path).requires_grad_(False)
    states = whole(encoding.input_ids, output_hidden_states=True).hidden_states
    # ModernBERT normalises the last layer that runs.
    mean = (states[3][0] + getattr(whole, "final_norm", torch.clone)(states[4][0])) / 2
    offsets = encoding[0].offsets
    passages = [text, passage(*["una", "casa"] * 30), passage("\u200b"), passage("a")]
    found = pretrained.vectors(passages)
    for vector, (start, end) in zip(found, text.spans, strict=False):
        own = [at for at, (first, last) in enumerate(offsets) if first < end and last > start]
        torch.testing.assert_close(
            vector[:-2], (mean[own[0]] + mean[own[-1]]) / 2, atol=1e-4, rtol=0
        )
    pretrained.compute_in(torch.int8)
    assert 0 < (pretrained.vectors(passages) - found).norm() < 0.1 * found.norm()


def test_a_passage_does_not_depend_on_its_batch(encoder):
    pretrained = load(encoder)
    passages = [passage("sí"), passage(*["una", "casa"] * 30), passage("\u200b"), passage("a", "b")]
    alone = torch.cat([pretrained.vectors([one]) for one in passages])
    torch.testing.assert_close(pretrained.vectors(passages), alone, atol=1e-4, rtol=0)


def test_int8_is_close_to_fp32_and_exactly_the_same_in_any_batch(encoder):
    passages = [passage(*["una", "casa", str(n)] * (1 + n % 5)) for n in range(30)]
    exact = load(encoder).vectors(passages)
    pretrained = load(encoder)
    pretrained.compute_in(torch.int8)
    rounded = pretrained.vectors(passages)
    assert 0 < (rounded - exact).norm() < 0.05 * exact.norm()
    assert torch.equal(rounded, torch.cat([pretrained.vectors([one]) for one in passages]))


needs_x86 = pytest.mark.skipif(not fastest_product(), reason="this CPU has no AVX2")
each_product = pytest.mark.parametrize(
    "product", [VnniProduct, pytest.param(Avx2Product, marks=needs_x86)]
)


@each_product
def test_a_product_is_exact_even_when_every_value_is_extreme(product):
    signs = torch.randint(2, (50, 256), generator=torch.Generator().manual_seed(0)) * 2.0 - 1
    signs[0], signs[1] = 1, -1
    rows, weight = signs * 127, signs[:40] * product.largest_weight
    expected = rows.long() @ weight.long().T
    assert torch.equal(product(weight)(rows).long(), expected)


@pytest.mark.parametrize(
    ("product", "settings", "expected"),
    [
        (VnniProduct, {}, torch.int8),
        (Avx2Product, {}, torch.float32),
        (Avx2Product, {"int8_with_avx2": True}, torch.int8),
        (Avx2Product, {"int8_with_avx2": True, "int8": False}, torch.float32),
        (None, {"int8_with_avx2": True}, torch.float32),
    ],
)
def test_without_vnni_int8_is_only_for_models_that_ask(monkeypatch, product, settings, expected):
    monkeypatch.setattr("elmolex.network.runtime.fastest_product", lambda: product)
    found = transformer_type("auto", torch.device("cpu"), TransformerSettings(**settings))
    assert found == expected


@each_product
def test_int8_keeps_small_dimensions_beside_a_huge_one(product):
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(64, 8).requires_grad_(False), torch.randn(200, 64)
    inputs[:, 0] += 1000
    error = Int8Linear(linear, inputs[:100], product)(inputs[100:]) - linear(inputs[100:])
    assert error.abs().max() < 0.05


@pytest.mark.parametrize("length", [LONGEST - 3, LONGEST - 2, LONGEST - 1, 7 * LONGEST + 3])
def test_every_word_past_the_encoders_length_gets_its_own_vector(encoder, length):
    pretrained = load(encoder, layers=[0])
    pretrained.module.embeddings.position_embeddings.weight.zero_()
    words = [("de", "la")[bin(i).count("1") % 2] for i in range(length)]
    expected = torch.cat([pretrained.vectors([passage(word)]) for word in words])
    torch.testing.assert_close(pretrained.vectors([passage(*words)]), expected)


def test_the_cache_is_keyed_on_model_layers_and_text(encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("ELMOLEX_CACHE_DIR", str(tmp_path / "cache"))
    text = [passage("la", "casa")]
    stored = load(encoder, cached=True).vectors(text)
    torch.testing.assert_close(stored, load(encoder).vectors(text), atol=1e-2, rtol=0)
    calls = count_calls(again := load(encoder, cached=True))
    assert torch.equal(again.vectors(text), stored) and not calls
    assert not torch.equal(again.vectors([passage("la", "cosa")]), stored)
    other = save_tiny_encoder(tmp_path / "other", seed=1)
    assert not torch.equal(load(other, cached=True).vectors(text), stored)
    assert not torch.equal(load(encoder, cached=True, layers=[1]).vectors(text), stored)
    again.compute_in(torch.int8)
    assert not torch.equal(again.vectors(text), stored)


def test_the_cache_is_bounded_and_changes_no_result(encoder, tmp_path, monkeypatch):
    passages = [passage(str(number), *["la"] * 30) for number in range(400)]
    unbounded = load(encoder, cached=True).vectors(passages)
    monkeypatch.setenv("ELMOLEX_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("ELMOLEX_CACHE_GB", str(100_000 / 2**30))
    pretrained = load(encoder, cached=True)
    assert torch.equal(pretrained.vectors(passages), unbounded)
    assert 0 < sum(path.stat().st_size for path in tmp_path.rglob("*.pack")) <= 100_000
