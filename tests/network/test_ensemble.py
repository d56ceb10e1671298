from copy import deepcopy

import pytest
import torch

from elmolex.network.stored import load_network, save_network
from elmolex.network.transformer import Transformer, pin
from elmolex.pipeline.neural.parts import Setup
from elmolex.store.network import State
from elmolex.store.network_settings import NetworkSettings, TransformerSettings
from elmolex.training.weighing import weigh_members
from tests.network import builders
from tests.network.builders import examples


@pytest.fixture
def transformer(encoder):
    return Transformer(pin(TransformerSettings(model=str(encoder))), "cpu")


@pytest.fixture
def network(transformer):
    given = builders.joint().settings.model_dump() | {"companion": 0.35}
    given["features"]["transformer"] = {"size": 8}
    settings = NetworkSettings(**given)
    return builders.ensemble(Setup(settings, State(), examples("train"), None, transformer.frozen))


def parsed(network):
    sentences = examples()
    network.predictor().annotate(sentences)
    return sentences


def columns(network):
    return [word.columns for sentence in parsed(network) for word in sentence.words]


def alone(network, member, transformer):
    settings = network.networks[member].settings.model_copy(update={"companion": 0})
    state = network.state.model_copy(update={"member_weights": {}})
    single = builders.ensemble(Setup(settings, state, transformer=transformer.frozen))
    single.networks[0].load_state_dict(network.networks[member].state_dict())
    return single


def test_the_weights_move_predictions_from_one_member_to_the_other(network, transformer):
    ends = [columns(alone(network, member, transformer)) for member in (0, 1)]
    assert columns(network) not in ends
    for share, expected in zip((1e-9, 1 - 1e-9, 0, 1), ends * 2, strict=True):
        network.state.member_weights = dict.fromkeys(network.codec.heads, (1 - share, share))
        assert columns(network) == expected


def test_the_members_learn_apart(network, transformer):
    separate = sum(alone(network, member, transformer).loss(examples()) for member in (0, 1))
    torch.testing.assert_close(network.loss(examples()), separate)


def test_the_dev_set_gives_the_say_to_the_one_that_is_right(network, transformer, tmp_path):
    unweighed = deepcopy(network.state)
    weigh_members(network.predictor(), parsed(alone(network, 1, transformer))[:3])
    assert network.state == unweighed
    for right, share in enumerate((0.85, 0.3)):
        weigh_members(network.predictor(), parsed(alone(network, right, transformer)) * 12)
        assert {network.state.member_weights[name][0] for name in ("upos", "tree")} == {share}
    save_network(network, tmp_path / "network")
    assert columns(load_network(tmp_path / "network", None, transformer)) == columns(network)


@pytest.mark.parametrize("features", [{"word": {}}, {"transformer": {}}])
def test_a_companion_needs_both_a_transformer_and_another_feature(features):
    assert len(NetworkSettings(features=features, heads=builders.TREE, companion=0.3).members) == 1
