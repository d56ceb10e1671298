"""An ensemble on disk: its description as JSON, its weights as safetensors."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import save

from elmolex.errors import ElmolexError
from elmolex.lexicon.vectors import Vectors
from elmolex.network.ensemble import Ensemble
from elmolex.network.initialisation import start_from_model
from elmolex.network.modules import row_names
from elmolex.network.transformer import Transformer
from elmolex.pipeline.neural.codec import Codec
from elmolex.pipeline.neural.plugins import require_parts
from elmolex.pipeline.neural.vocabulary import tidied
from elmolex.store.folder import WEIGHTS
from elmolex.store.network import Description, read_description, write_description
from elmolex.store.weights import read_weights


def save_network(network: Ensemble, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    write_description(folder, network.codec.description())
    (folder / WEIGHTS).write_bytes(save(network.state_dict()))


def load_network(
    folder: Path, vectors: Vectors | None, transformer: Transformer | None = None
) -> Ensemble:
    network = _build(read_description(folder), folder, vectors, transformer)
    weights = {name: torch.from_numpy(one) for name, one in read_weights(folder).items()}
    try:
        network.load_state_dict(weights)
    except RuntimeError:
        cause = "its weights do not fit the rest of the model; copy the whole folder again"
        if network.settings.has_added_parts:
            cause += ", and use its plugin as that was in training"
        raise ElmolexError(f"{folder}: {cause}") from None
    return network.eval()


def join_networks(
    first: Path,
    others: Mapping[str, Path],
    companion: float,
    vectors: Vectors | None,
    transformer: Transformer | None,
) -> Ensemble:
    """Of lone networks that have learnt from the same data, and so can share the first's codec."""
    folders, stored = (first, *others.values()), read_description(first)
    members = [load_network(folder, vectors, transformer).networks[0] for folder in folders]
    named = {name: one.settings for name, one in zip(others, members[1:], strict=True)}
    settings = stored.settings.model_copy(update={"others": named, "companion": companion})
    whole = _build(stored.model_copy(update={"settings": settings}), first, vectors, transformer)
    for folder, member, place in zip(folders, members, whole.networks, strict=True):
        if list(map(row_names, member.modules())) != list(map(row_names, place.modules())):
            cause = f"has other vocabularies than {first}; remove both, to train them again"
            raise ElmolexError(f"{folder}: {cause}")
        place.load_state_dict(member.state_dict())
    return whole.eval()


def tidy_network(folder: Path, transformer: Transformer | None) -> None:
    """Bring the state of a stored network that reads no vectors into `tidied` form."""
    stored = read_description(folder)
    if (state := tidied(stored.state)) != stored.state:
        network = _build(stored.model_copy(update={"state": state}), folder, None, transformer)
        start_from_model(network, load_network(folder, None, transformer))
        save_network(network, folder)


def _build(
    stored: Description, folder: Path, vectors: Vectors | None, transformer: Transformer | None
) -> Ensemble:
    for one in filter(None, (stored, stored.language_model)):
        require_parts(one.settings, one.origins, folder)
    pretrained = transformer.for_network(stored.settings) if transformer else None
    # Building draws random weights, in the default type of a program that may have its own.
    with torch.random.fork_rng(devices=[]):
        return Ensemble(Codec.of(stored, vectors, pretrained)).float()
