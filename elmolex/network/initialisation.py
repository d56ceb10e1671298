"""Starting a network from the weights of another."""

import torch
from torch import Tensor, nn

from elmolex.network.heads.tags import ClassifierModule
from elmolex.network.modules import row_names
from elmolex.network.network import Network


def take_language_model(network: Network, language_model: Network) -> None:
    """Give the network's ELMo its weights."""
    inner = network.features["elmo"].get_submodule("language_model")
    inner.load_state_dict(language_model.state_dict())


@torch.no_grad()
def start_from_language_model(network: Network, language_model: Network) -> None:
    """Copy the features and LSTMs, so that both encoders compute the same states (3.2).

    The network's vocabularies extend the model's, and new items keep their own rows. Weights with
    no counterpart, which read another feature or the other direction, start at zero.
    """
    for name, feature in language_model.features.items():
        start_from_model(network.features[name], feature)
    targets = dict(network.encoder.named_parameters())
    for name, source in language_model.encoder.named_parameters():
        target = targets[name].zero_()
        # Lexicon and ELMo inputs come last; above the first layer, so does the leftward half.
        if "leftward" in name and not name.startswith("layers.0."):
            target[..., -source.shape[-1] :] = source
        else:
            target[..., : source.shape[-1]] = source


@torch.no_grad()
def start_from_model(network: nn.Module, model: nn.Module) -> None:
    """Copy a network of the same shape, but for other vocabularies or missing last features.

    New items keep their random rows. The columns that read a new feature start at zero.
    """
    for module in model.modules():
        if isinstance(module, ClassifierModule):
            module.clear_shared_parts()
    targets = network.state_dict()
    for name, source in model.state_dict().items():
        owner = name.rpartition(".")[0]
        if names := row_names(model.get_submodule(owner)):
            own = {one: row for row, one in enumerate(row_names(network.get_submodule(owner)))}
            shared = [row for row, one in enumerate(names) if one in own]
            rows = [own[names[row]] for row in shared]
            moved = targets[name][rows]
            _fill_corner(moved, source[shared])
            targets[name][rows] = moved
        else:
            _fill_corner(targets[name], source)


def _fill_corner(target: Tensor, source: Tensor) -> None:
    target[: len(source)].zero_()[..., : source.shape[-1]] = source
