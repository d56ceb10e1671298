"""Running stored networks with torch."""

from pathlib import Path

import torch

from elmolex.lexicon.vectors import Vectors
from elmolex.network.runtime import choose_device, encoder_type, prepare_for_parsing
from elmolex.network.stored import load_network
from elmolex.network.transformer import Transformer
from elmolex.pipeline.neural.loading import Compute
from elmolex.pipeline.neural.predictor import Predictor
from elmolex.store.network_settings import TransformerSettings


class TorchEngine:
    def __init__(self, pinned: TransformerSettings | None, compute: Compute) -> None:
        prepare = choose_device if compute.hosted else prepare_for_parsing
        self._device, self._precision = prepare(compute.device, compute.threads), compute.precision
        self.is_on_cpu = self._device.type == "cpu"
        self._transformer = (
            Transformer(pinned, self._device, precision=self._precision) if pinned else None
        )

    def open(self, folder: Path, vectors: Vectors | None) -> Predictor:
        network = load_network(folder, vectors, self._transformer).to(self._device)
        # The segmenter is too small to gain by less precision.
        if "segments" not in network.codec.heads:
            network.run_lstms_in(encoder_type(self._precision, self._device))
        if self._transformer and network.transformer and network.transformer.settings.fine_tune:
            self._transformer.reduce_precision(network.transformer.pretrained)
        network.freeze()
        return network.predictor()

    def keep_to_one_thread(self) -> None:
        torch.set_num_threads(1)
