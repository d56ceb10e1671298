"""A network on disk: its settings and vocabularies as JSON, its weights as safetensors."""

from pathlib import Path

import torch
from safetensors.torch import save

from elmolex.corpus.vectors import Vectors
from elmolex.inference.folder import DESCRIPTION
from elmolex.inference.transformer import Transformer
from elmolex.inference.weights import WEIGHTS, read_weights
from elmolex.network.network import Network
from elmolex.network.settings import NetworkSettings
from elmolex.network.vocabulary import Vocabularies
from elmolex.strict import Strict


class _Description(Strict):
    settings: NetworkSettings
    vocabularies: dict[str, list[str]]
    language_model: "_Description | None"


def save_network(network: Network, folder: Path) -> None:
    folder.mkdir()
    (folder / DESCRIPTION).write_text(_describe(network).model_dump_json(), encoding="utf-8")
    (folder / WEIGHTS).write_bytes(save(network.state_dict()))


def load_network(
    folder: Path, vectors: Vectors | None, transformer: Transformer | None = None
) -> Network:
    description = _Description.model_validate_json((folder / DESCRIPTION).read_bytes())
    network = _build(description, vectors, transformer)
    weights = read_weights(folder)
    network.load_state_dict({name: torch.from_numpy(one) for name, one in weights.items()})
    return network.eval()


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
