"""Starting a network from the weights of another."""

import torch

from elmolex.network.network import Network


@torch.no_grad()
def start_from_language_model(network: Network, language_model: Network) -> None:
    """Copy the features and LSTMs, so that both encoders compute the same states (3.2).

    The network's vocabularies extend the model's, and new items keep their own rows. Weights with
    no counterpart, which read another feature or the other direction, start at zero.
    """
    for name, feature in language_model.features.items():
        own = network.features[name].state_dict()
        for key, source in feature.state_dict().items():
            own[key][: len(source)] = source
    targets = dict(network.encoder.named_parameters())
    for name, source in language_model.encoder.named_parameters():
        target = targets[name].zero_()
        # Lexicon and ELMo inputs come last; above the first layer, so does the leftward half.
        if "leftward" in name and not name.startswith("layers.0."):
            target[..., -source.shape[-1] :] = source
        else:
            target[..., : source.shape[-1]] = source


@torch.no_grad()
def start_from_model(network: Network, model: Network) -> None:
    """Copy a network of the same shape, but for smaller vocabularies or missing last features.

    New items keep their random rows. The columns that read a new feature start at zero.
    """
    targets = network.state_dict()
    for name, source in model.state_dict().items():
        rows = targets[name][: len(source)].zero_()
        rows[..., : source.shape[-1]] = source
