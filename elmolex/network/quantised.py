"""Linear layers that multiply in int8: four times as fast as fp32 with VNNI, twice with AVX2."""

from collections import defaultdict
from collections.abc import Callable

import torch
from torch import Tensor, nn

_LARGEST = 127
_TINY = 1e-8
# 1 would move all of the unevenness into the weights, which are rounded too.
_EVENING = 0.4


class VnniProduct:
    """The exact product of rows of whole numbers with a matrix of them."""

    largest_weight = _LARGEST

    def __init__(self, weight: Tensor) -> None:
        self._weight = weight.to(torch.int8).T.contiguous()

    def __call__(self, rows: Tensor) -> Tensor:
        return torch._int_mm(rows.to(torch.int8), self._weight).float()


class Avx2Product:
    """The same without VNNI, where `_int_mm` is a plain loop. `rows` is overwritten.

    AVX2 multiplies unsigned bytes by signed ones and adds each pair in 16 bits. So the rows are
    shifted above zero, and the weights give up a bit, or the sum would overflow.
    """

    largest_weight = _LARGEST // 2

    def __init__(self, weight: Tensor) -> None:
        self._weight = torch.ops.onednn.qlinear_prepack(weight.to(torch.int8), None)
        self._unshift = -_LARGEST * weight.sum(1)
        self._unscaled = weight.new_ones(len(weight)), torch.zeros(len(weight), dtype=torch.long)

    def __call__(self, rows: Tensor) -> Tensor:
        shifted = rows.add_(_LARGEST).to(torch.uint8), 1.0, 0
        as_plain_floats = 1.0, 0, torch.float32, "none", (), ""
        return torch.ops.onednn.qlinear_pointwise(
            *shifted, self._weight, *self._unscaled, self._unshift, *as_plain_floats
        )


Product = type[VnniProduct | Avx2Product]


def fastest_product() -> Product | None:
    """`None` on a CPU where fp32 is faster."""
    if torch.cpu._is_vnni_supported():
        return VnniProduct
    has_avx2 = torch.cpu._is_avx2_supported() and torch.backends.mkldnn.is_available()
    return Avx2Product if has_avx2 else None


class Int8Linear(nn.Module):
    """Each row of the input has its own scale, so a word's result does not depend on its batch.

    A few of a transformer's dimensions are a hundred times the rest, and would leave those no
    bits. So each is centred and evened out as in `sample`, and the weights make up for it.
    """

    def __init__(self, linear: nn.Linear, sample: Tensor, product: Product) -> None:
        super().__init__()
        centre = sample.mean(0)
        spread = (sample - centre).abs().amax(0)
        evening = spread.clamp(min=spread.median() + _TINY) ** _EVENING
        weight, self.scale = _rounded(linear.weight * evening, product.largest_weight)
        self.multiply, self.bias = product(weight), linear(centre)
        self.gain, self.shift = 1 / evening, -centre / evening

    def forward(self, inputs: Tensor) -> Tensor:
        rows, scale = _rounded(torch.addcmul(self.shift, inputs.flatten(0, -2), self.gain))
        product = self.multiply(rows).mul_(scale)
        torch.addcmul(self.bias, product, self.scale.T, out=product)
        return product.view(*inputs.shape[:-1], -1)


def _rounded(rows: Tensor, limit: int = _LARGEST) -> tuple[Tensor, Tensor]:
    """The rows as whole numbers, and what to multiply each by. `rows` is overwritten."""
    largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
    scale = largest / limit + _TINY
    return rows.mul_(1 / scale).round_(), scale


@torch.no_grad()
def quantise(module: nn.Module, product: Product, run_on_sample: Callable[[], object]) -> None:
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
                setattr(parent, name, Int8Linear(child, torch.cat(seen[child]), product))
