"""One step of training: AdamW, clipping, loss scaling on CUDA, and the weights' average."""

import torch
from torch import Tensor

from elmolex.network.ensemble import Ensemble
from elmolex.network.modules import HeadModule
from elmolex.network.runtime import is_cpu_with_bf16, mixed_type
from elmolex.training.averaging import WeightAverage
from elmolex.training.checkpoint import Snapshot
from elmolex.training.settings import TrainingSettings

_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


class Optimiser:
    def __init__(self, network: Ensemble, settings: TrainingSettings) -> None:
        self._network, self._clip = network, settings.clip
        weights = [weight for weight in network.parameters() if weight.requires_grad]
        tuned = dict.fromkeys(network.transformer.tuned if network.transformer else ())
        heads = (one for one in network.modules() if isinstance(one, HeadModule))
        apart = [(list(head.parameters()), head.own_rate) for head in heads if head.own_rate]
        of_heads = {weight for own, _ in apart for weight in own}
        rest = [weight for weight in weights if weight not in of_heads]
        self._clipped = [rest, *(own for own, _ in apart)]
        rates = [
            ([weight for weight in rest if weight not in tuned], settings.learning_rate),
            (list(tuned), settings.transformer_learning_rate),
            *apart,
        ]
        # Each group's `share` is its part of the learning rate.
        groups = [{"params": own, "share": rate / settings.learning_rate} for own, rate in rates]
        self._adam = torch.optim.AdamW(
            groups, betas=settings.betas, weight_decay=settings.weight_decay, fused=True
        )
        self._mixed_type = mixed_type(network.device)
        if settings.bf16 and is_cpu_with_bf16(network.device):
            network.train_lstms_in_bf16()
        # With bf16 too, as autocast may run cuDNN's LSTMs in fp16 all the same.
        self._scaler = torch.amp.GradScaler(network.device.type, enabled=self.skips_overflows)
        self.average = WeightAverage(weights, settings.averaging)

    @property
    def skips_overflows(self) -> bool:
        """Whether a step whose gradients are not finite leaves the weights as they are."""
        return self._mixed_type is not None

    def mixed_precision(self) -> torch.autocast:
        device = self._network.device.type
        return torch.autocast(device, self._mixed_type, enabled=self._mixed_type is not None)

    def step(self, loss: Tensor, rate: float) -> None:
        for group in self._adam.param_groups:
            group["lr"] = rate * group["share"]
        self._scaler.scale(loss).backward()
        self._scaler.unscale_(self._adam)
        for weights in self._clipped:
            torch.nn.utils.clip_grad_norm_(weights, self._clip)
        self._scaler.step(self._adam)
        self._scaler.update()
        self._adam.zero_grad()
        self.average.update()

    def restart(self) -> None:
        self._adam.state.clear()
        self.average.restart()

    def snapshot(self) -> Snapshot:
        states = self._adam.state_dict()["state"]
        tensors = {kind: {str(i): one[kind] for i, one in states.items()} for kind in _MOMENTS}
        values = {"scaler": self._scaler.state_dict(), "updates": self.average.updates}
        return Snapshot(tensors | {"average": self.average.averages}, values)

    def restore(self, snapshot: Snapshot) -> None:
        tensors, values = snapshot
        states = {
            int(index): {kind: tensors[kind][index] for kind in _MOMENTS}
            for index in tensors.get("step", ())
        }
        self._adam.load_state_dict(self._adam.state_dict() | {"state": states})
        # A scaler that was off, as on a CPU, has no state.
        if values["scaler"]:
            self._scaler.load_state_dict(values["scaler"])
        self.average.updates = values["updates"]
        for name, average in self.average.averages.items():
            average.copy_(tensors["average"][name])
