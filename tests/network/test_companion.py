from copy import deepcopy

import pytest
import torch

from elmolex.network.network import Network
from elmolex.network.stored import load_network, save_network
from elmolex.network.transformer import Transformer, pin
from elmolex.network.vocabulary import Vocabularies
from elmolex.store.network_settings import NetworkSettings, TransformerSettings
from elmolex.training.companion import weigh_companion
from tests.network import builders
from tests.network.builders import examples


@pytest.fixture
def transformer(encoder):
    return Transformer(pin(TransformerSettings(model=str(encoder))), "cpu")


@pytest.fixture
def network(transformer):
    given = builders.joint().settings.model_dump() | {"companion": 0.35}
    given["features"]["transformer"] = {"size": 8}
    settings, vocabularies = NetworkSettings(**given), Vocabularies({}, examples("train"))
    built = Network(settings, vocabularies, pretrained=transformer.frozen).eval()
    with torch.no_grad():
        for weights in built.parameters():
            weights += 0.3 * torch.randn_like(weights)
    return built


def parsed(network):
    sentences = examples()
    network.annotate(sentences)
    return sentences


def columns(network):
    return [word.columns for sentence in parsed(network) for word in sentence.words]


def alone(network, transformer):
    settings = network.settings.model_copy(update={"companion": 0})
    single = Network(settings, Vocabularies(network.vocabularies), pretrained=transformer.frozen)
    single.load_state_dict(network.state_dict(), strict=False)
    return single.eval()


def test_the_share_moves_predictions_from_the_network_to_its_companion(network, transformer):
    ends = [columns(alone(network, transformer)), columns(network.companion)]
    assert columns(network) not in ends
    for share, expected in zip((1e-9, 1 - 1e-9), ends, strict=True):
        network.set_companion_shares(dict.fromkeys(network.heads, share))
        assert columns(network) == expected


def test_the_two_learn_apart(network, transformer):
    batch = network.batch(examples())
    separate = alone(network, transformer).loss(batch) + network.companion.loss(batch)
    torch.testing.assert_close(network.loss(batch), separate)


def test_the_dev_set_gives_the_say_to_the_one_that_is_right(network, transformer, tmp_path):
    unweighed = deepcopy(network.vocabularies)
    weigh_companion(network, parsed(network.companion)[:3])
    assert network.vocabularies == unweighed
    for right, share in ((alone(network, transformer), 0.15), (network.companion, 0.7)):
        weigh_companion(network, parsed(right) * 12)
        assert {network.heads[name].companion.share for name in ("upos", "tree")} == {share}
    save_network(network, tmp_path / "network")
    assert columns(load_network(tmp_path / "network", None, transformer)) == columns(network)


@pytest.mark.parametrize("features", [{"word": {}}, {"transformer": {}}])
def test_a_companion_needs_both_a_transformer_and_another_feature(features):
    assert not NetworkSettings(features=features, heads=builders.TREE, companion=0.3).of_companion
