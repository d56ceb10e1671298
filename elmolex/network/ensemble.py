"""An ensemble's networks in torch, with the codec that they share: what is trained and stored."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any, cast

import torch
from torch import Tensor, nn

from elmolex.network.encoder import Encoder
from elmolex.network.features.characters import CharacterModule
from elmolex.network.features.transformer import TransformerModule
from elmolex.network.heads.tags import ClassifierModule
from elmolex.network.network import Network, layout_of
from elmolex.pipeline.neural.batch import Array, Arrays, Batch, Example
from elmolex.pipeline.neural.codec import Codec
from elmolex.pipeline.neural.ensemble import SCORES
from elmolex.pipeline.neural.predictor import Predictor


class Ensemble(nn.Module):
    """Most have one member, and so has each while it is trained."""

    def __init__(self, codec: Codec, dropout: float = 1.0) -> None:
        """`dropout` multiplies the rates of the settings, which are stored as they are."""
        super().__init__()
        self.codec, self.settings, self.state = codec, codec.settings, codec.state
        self.networks = [Network(codec, one.with_dropout(dropout)) for one in self.settings.members]
        self.members = nn.ModuleList(self.networks)

    @property
    def transformer(self) -> TransformerModule | None:
        return cast(TransformerModule | None, self.networks[0].features.get("transformer"))

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def run_lstms_in(self, precision: torch.dtype) -> None:
        """For parsing. The weights are rounded in place."""
        for module in self.modules():
            if isinstance(module, nn.LSTM):
                module.to(precision)

    def train_lstms_in_bf16(self) -> None:
        for module in self.modules():
            if isinstance(module, Encoder | CharacterModule):
                module.train_in_bf16()

    def freeze(self) -> None:
        """For parsing: the weights will not change again, so what follows from them is kept."""
        for module in self.modules():
            if isinstance(module, ClassifierModule):
                module.fold_parts()

    def predictor(self) -> Predictor:
        """With the weights as they are now."""
        return Predictor(self.codec, [TorchBackend(one) for one in self.eval().networks])

    def evaluate(self, examples: Sequence[Example]) -> tuple[float, dict[str, float]]:
        return self.predictor().evaluate(examples)

    def loss(self, examples: Sequence[Example]) -> Tensor:
        """Summed over the heads and the words."""
        batch, device, heads = Batch(examples), self.device, self.codec.heads
        inputs = tensors(self.codec.inputs(batch, self.training), device)
        targets = {name: tensors(head.targets(batch), device) for name, head in heads.items()}
        layout, losses, [network] = layout_of(inputs), [], self.networks
        for name, states in network.states_by_head(inputs, layout).items():
            outputs = (module := network.heads[name])(states, layout)
            hard = heads[name].hard_targets(batch, module.hardest(outputs, targets[name]))
            losses.append(module.loss(outputs, targets[name] | tensors(hard, device), layout))
        return torch.stack(losses).sum()


class TorchBackend:
    forms_at_once = words_at_once = sys.maxsize

    def __init__(self, network: Network) -> None:
        self._network, self._device = network, next(network.parameters()).device

    @torch.inference_mode()
    def embed_forms(self, feature: str, inputs: Arrays) -> Array:
        return _array(self._network.features[feature](**tensors(inputs, self._device)))

    @torch.inference_mode()
    def score(self, inputs: Arrays) -> Mapping[str, Any]:
        outputs = self._network(tensors(inputs, self._device)).items()
        return {name: _array(one) if name.endswith(f".{SCORES}") else one for name, one in outputs}

    @torch.inference_mode()
    def follow_up(self, head: str, inputs: Mapping[str, Any]) -> Array:
        module: Any = self._network.heads[head]
        return _array(module.follow_up(**tensors(inputs, self._device)))


def tensors(arrays: Mapping[str, Any], device: torch.device) -> dict[str, Tensor]:
    return {
        name: torch.as_tensor(one).to(device, non_blocking=True) for name, one in arrays.items()
    }


def _array(tensor: Tensor) -> Array:
    return tensor.float().cpu().numpy()
