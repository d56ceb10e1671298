"""Stacked BiLSTMs on padded tensors, which take the fused LSTM kernels."""

import torch
from torch import Tensor, nn
from torch.func import functional_call

from elmolex.network.modules import EvenLayout, Layout
from elmolex.store.network_settings import EncoderSettings


def shared_dropout(padded: Tensor, rate: float, training: bool) -> Tensor:
    """Drop the same units at every step of a sentence."""
    if not (training and rate):
        return padded
    return padded * nn.functional.dropout(padded.new_ones(len(padded), 1, padded.shape[2]), rate)


class Direction(nn.Module):
    """One LSTM that reads left to right."""

    def __init__(self, input_size: int, settings: EncoderSettings, bptt: int | None) -> None:
        super().__init__()
        self.lstm = nn.LSTM(input_size, settings.size, batch_first=True)
        self.recurrent_dropout = settings.recurrent_dropout
        self.bptt = bptt
        self.trains_in_bf16 = False
        for name, weights in self.lstm.named_parameters():
            if name.startswith("bias"):
                nn.init.zeros_(weights)
            else:
                # As large as an orthogonal start, but without a QR decomposition at every load.
                nn.init.normal_(weights, std=max(weights.shape[1], settings.size) ** -0.5)

    def forward(self, padded: Tensor) -> Tensor:
        if not self.training:
            return self.lstm(padded)[0]
        if not self.trains_in_bf16:
            return self._with_dropout(padded)
        # Only in LSTMs does it pay: elsewhere each batch's new shapes would need new kernels.
        with torch.autocast("cpu", torch.bfloat16):
            return self._with_dropout(padded).float()

    def _with_dropout(self, padded: Tensor) -> Tensor:
        # The fused kernel cannot drop the state between steps. Dropping the weights that read
        # those units does the same, with one mask for the whole batch.
        kept = nn.functional.dropout(padded.new_ones(self.lstm.hidden_size), self.recurrent_dropout)
        weights = {"weight_hh_l0": self.lstm.get_parameter("weight_hh_l0") * kept}
        outputs, state = [], None
        for window in padded.split(self.bptt or padded.shape[1], dim=1):
            output, (hidden, cell) = functional_call(self.lstm, weights, (window, state))
            outputs.append(output)
            state = hidden.detach(), cell.detach()
        return torch.cat(outputs, dim=1)


class Layer(nn.Module):
    def __init__(self, input_size: int, settings: EncoderSettings, bptt: int | None) -> None:
        super().__init__()
        self.rightward = Direction(input_size, settings, bptt)
        self.leftward = Direction(input_size, settings, bptt)

    def forward(self, rightward: Tensor, leftward: Tensor, layout: Layout) -> Tensor:
        if isinstance(layout, EvenLayout) and rightward is leftward:
            return self._as_one()(rightward)[0]
        from_right = layout.reverse(self.leftward(layout.reverse(leftward)))
        return torch.cat([self.rightward(rightward), from_right], dim=2)

    def _as_one(self) -> nn.LSTM:
        """With the same weights. It cannot skip padding, and in a graph it is one operator."""
        sizes = self.rightward.lstm.input_size, self.rightward.lstm.hidden_size
        both = nn.LSTM(*sizes, batch_first=True, bidirectional=True, device="meta")
        for direction, suffix in ((self.rightward, ""), (self.leftward, "_reverse")):
            for name, weights in direction.lstm.named_parameters():
                setattr(both, name + suffix, weights)
        return both.eval()


class Encoder(nn.Module):
    def __init__(self, input_size: int, settings: EncoderSettings, bptt: int | None) -> None:
        """With `bptt`, the encoder is a language model's: two stacks that never meet."""
        super().__init__()
        self.settings = settings
        self.size = 2 * settings.size
        self.separate = bptt is not None
        upper_size = settings.size if self.separate else self.size
        sizes = [input_size] + [upper_size] * (settings.layers - 1)
        self.layers = nn.ModuleList(Layer(size, settings, bptt) for size in sizes)

    def train_in_bf16(self) -> None:
        """For a CPU. The weights stay in fp32."""
        for module in self.modules():
            if isinstance(module, Direction):
                module.trains_in_bf16 = True

    def forward(self, padded: Tensor, layout: Layout) -> list[Tensor]:
        """Each layer's `[sentences, longest, size]`, the rightward half first."""
        padded = padded.to(next(self.parameters()).dtype)
        outputs = [self.layers[0](padded, padded, layout)]
        for layer in self.layers[1:]:
            below = shared_dropout(outputs[-1], self.settings.dropout, self.training)
            output = layer(*(below.chunk(2, dim=2) if self.separate else (below, below)), layout)
            outputs.append(output + outputs[-1] if self.settings.residual else output)
        return [output.float() for output in outputs]
