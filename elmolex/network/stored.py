"""A network on disk: its settings and vocabularies as JSON, its weights as safetensors."""

from pathlib import Path

import torch
from safetensors.torch import save

from elmolex.errors import ElmolexError
from elmolex.lexicon.vectors import Vectors
from elmolex.network.initialisation import start_from_model
from elmolex.network.network import Network
from elmolex.network.transformer import Transformer
from elmolex.network.vocabulary import Vocabularies, tidied
from elmolex.store.folder import DESCRIPTION, WEIGHTS
from elmolex.store.network_settings import NetworkSettings
from elmolex.store.weights import read_weights
from elmolex.strict import Strict


class _Description(Strict):
    settings: NetworkSettings
    vocabularies: dict[str, list[str]]
    language_model: "_Description | None"


def save_network(network: Network, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    (folder / DESCRIPTION).write_text(_describe(network).model_dump_json(), encoding="utf-8")
    (folder / WEIGHTS).write_bytes(save(network.state_dict()))


def load_network(
    folder: Path, vectors: Vectors | None, transformer: Transformer | None = None
) -> Network:
    description = _Description.model_validate_json((folder / DESCRIPTION).read_bytes())
    # Building draws random weights, in the default type of a program that may have its own.
    with torch.random.fork_rng(devices=[]):
        network = _build(description, vectors, transformer).float()
    weights = {name: torch.from_numpy(one) for name, one in read_weights(folder).items()}
    try:
        network.load_state_dict(weights)
    except RuntimeError:
        cause = "its weights do not fit the rest of the model; copy the whole folder again"
        raise ElmolexError(f"{folder}: {cause}") from None
    return network.eval()


def tidy_network(folder: Path, transformer: Transformer | None) -> None:
    """Bring the vocabularies of a stored network that reads no vectors into `tidied` form."""
    description = _Description.model_validate_json((folder / DESCRIPTION).read_bytes())
    if (vocabularies := tidied(description.vocabularies)) != description.vocabularies:
        network = _build(
            description.model_copy(update={"vocabularies": vocabularies}), None, transformer
        )
        start_from_model(network, load_network(folder, None, transformer))
        save_network(network, folder)


def _describe(network: Network) -> _Description:
    inner = network.language_model
    return _Description(
        settings=network.settings,
        vocabularies=network.vocabularies,
        language_model=_describe(inner) if inner else None,
    )


def _build(
    description: _Description, vectors: Vectors | None, transformer: Transformer | None = None
) -> Network:
    inner = _build(description.language_model, vectors) if description.language_model else None
    settings, vocabularies = description.settings, Vocabularies(description.vocabularies)
    pretrained = transformer.for_network(settings) if transformer else None
    return Network(settings, vocabularies, vectors, inner, pretrained)
