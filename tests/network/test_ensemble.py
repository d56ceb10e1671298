from copy import deepcopy
from functools import partial

import pytest
from torch import nn

from elmolex.errors import ElmolexError
from elmolex.experiments.config.merging import merged
from elmolex.network.ensemble import Ensemble
from elmolex.network.stored import join_networks, load_network, save_network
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
    spelling = builders.joint().settings.model_dump()
    given = merged(spelling, {"features": {"transformer": {"size": 8}}, "companion": 0.35})
    settings = NetworkSettings(**given | {"others": {"companion": spelling}})
    return builders.ensemble(Setup(settings, State(), examples("train"), None, transformer.frozen))


def parsed(network):
    sentences = examples()
    network.predictor().annotate(sentences)
    return sentences


def columns(network):
    return [word.columns for sentence in parsed(network) for word in sentence.words]


def alone(network, member, transformer):
    settings = network.networks[member].settings.model_copy(update={"others": {}})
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


def test_members_are_joined_as_they_were_if_their_vocabularies_agree(
    network, transformer, tmp_path
):
    for member in (0, 1):
        save_network(alone(network, member, transformer), tmp_path / str(member))
    join = partial(
        join_networks, tmp_path / "0", {"other": tmp_path / "1"}, 0.35, None, transformer
    )
    assert columns(join()) == columns(network)
    swapped = network.state.vocabularies["head.upos"]
    swapped[:2] = swapped[1::-1]
    save_network(alone(network, 1, transformer), tmp_path / "1")
    with pytest.raises(ElmolexError, match="1: has other vocabularies"):
        join()


def test_the_dev_set_gives_the_say_to_the_one_that_is_right(network, transformer, tmp_path):
    unweighed = deepcopy(network.state)
    weigh_members(network.predictor(), parsed(alone(network, 1, transformer))[:3])
    assert network.state == unweighed
    for right, share in enumerate((1 - 0.15, 1 - 0.7)):
        weigh_members(network.predictor(), parsed(alone(network, right, transformer)) * 12)
        assert {network.state.member_weights[name][0] for name in ("upos", "tree")} == {share}
    save_network(network, tmp_path / "network")
    assert columns(load_network(tmp_path / "network", None, transformer)) == columns(network)


def test_less_dropout_is_trained_with_and_not_stored(network):
    rates = {}
    for factor in (1, 0.5):
        built = Ensemble(network.codec, factor)
        assert built.codec.description().settings == network.settings
        first = built.networks[0]
        rates[factor] = [
            *(one.p for one in first.modules() if isinstance(one, nn.Dropout)),
            first.encoder.layers[0].leftward.recurrent_dropout,
            first.features["ngrams"].dropout,
            first.features["transformer"].settings.dropout,
            first.settings.features.dropout,
        ]
    assert all(rates[1]) and rates[0.5] == [rate / 2 for rate in rates[1]]
