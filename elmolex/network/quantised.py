"""Linear layers that multiply in int8, which a CPU with VNNI does four times as fast as fp32."""

from collections import defaultdict
from collections.abc import Callable

import torch
from torch import Tensor, nn

_LARGEST = 127
_TINY = 1e-8
# 1 would move all of the unevenness into the weights, which are rounded too.
_EVENING = 0.4


class Int8Linear(nn.Module):
    """Each row of the input has its own scale, so a word's result does not depend on its batch.

    A few of a transformer's dimensions are a hundred times the rest, and would leave those no
    bits. So each is centred and evened out as in `sample`, and the weights make up for it.
    """

    def __init__(self, linear: nn.Linear, sample: Tensor) -> None:
        super().__init__()
        centre = sample.mean(0)
        spread = (sample - centre).abs().amax(0)
        evening = spread.clamp(min=spread.median() + _TINY) ** _EVENING
        weight, self.scale = _rounded(linear.weight * evening)
        self.weight, self.bias = weight.T.contiguous(), linear(centre)
        self.gain, self.shift = 1 / evening, -centre / evening

    def forward(self, inputs: Tensor) -> Tensor:
        rows, scale = _rounded(torch.addcmul(self.shift, inputs.flatten(0, -2), self.gain))
        product = torch._int_mm(rows, self.weight).float().mul_(scale)
        torch.addcmul(self.bias, product, self.scale.T, out=product)
        return product.view(*inputs.shape[:-1], -1)


def _rounded(rows: Tensor) -> tuple[Tensor, Tensor]:
    """The rows as int8, and what to multiply each by. `rows` is overwritten."""
    largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
    scale = largest / _LARGEST + _TINY
    return rows.mul_(1 / scale).round_().to(torch.int8), scale


@torch.no_grad()
def quantise(module: nn.Module, run_on_sample: Callable[[], object]) -> None:
    """Replace each plain linear layer that the sample passes through."""
    seen: dict[nn.Module, list[Tensor]] = defaultdict(list)

    def observe(linear: nn.Module, inputs: tuple[Tensor]) -> None:
        seen[linear].append(inputs[0].flatten(0, -2))

    linears = [one for one in module.modules() if type(one) is nn.Linear]
    hooks = [linear.register_forward_pre_hook(observe) for linear in linears]
    run_on_sample()
    for hook in hooks:
        hook.remove()
    for parent in list(module.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear) and child in seen:
                setattr(parent, name, Int8Linear(child, torch.cat(seen[child])))
