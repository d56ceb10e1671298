"""The stage that makes an ensemble of networks that were trained apart."""

import shutil
from dataclasses import replace
from pathlib import Path

from elmolex.experiments.stages.base import DEV, NETWORK, TrainingStage
from elmolex.experiments.stages.gpus import own_device
from elmolex.experiments.stages.networks import Corpus, lexicon_of, open_transformer
from elmolex.formats.conllu import read_conllu
from elmolex.formats.styles import style_of
from elmolex.lexicon.vectors import Vectors
from elmolex.pipeline.neural.batch import Example
from elmolex.pipeline.neural.plugins import load_plugins
from elmolex.store.folder import VECTORS
from elmolex.store.network import read_description
from elmolex.training.history import History


class JoinMembers(TrainingStage):
    rule = "join_members"
    members: tuple[Path, ...]
    names: tuple[str, ...]
    """Of those after the first."""
    companion: float
    corpora: tuple[Corpus, ...]
    """Their dev sets weigh the members."""
    vectors: Path | None
    transformer: Path | None
    continue_from: Path | None
    """The members keep the say that they had there, unless a dev set changes it."""
    device: str
    plugins: tuple[str, ...]

    def run(self, output: Path, threads: int) -> None:
        from elmolex.network.runtime import choose_device
        from elmolex.network.stored import join_networks, save_network
        from elmolex.training.weighing import weigh_members

        load_plugins(self.plugins)
        device = choose_device(own_device(self.device), threads)
        vectors = Vectors.load(self.vectors / VECTORS) if self.vectors else None
        transformer = open_transformer(self.transformer, device) if self.transformer else None
        start = read_description(self.continue_from / NETWORK) if self.continue_from else None
        first, *others = (job / NETWORK for job in self.members)
        companion = start.settings.companion if start else self.companion
        named = dict(zip(self.names, others, strict=True))
        network = join_networks(first, named, companion, vectors, transformer).to(device)
        network.state.member_weights = start.state.member_weights if start else {}
        weigh_members(network.predictor(), self._dev())
        # A segmenter has further files, which are the same for all members.
        save_network(network.cpu(), shutil.copytree(first, output / NETWORK))
        # The first member's curve stands for the ensemble. Its time is counted in its own job.
        if history := History.load(self.members[0]):
            history.epochs = [replace(epoch, seconds=0) for epoch in history.epochs]
            history.save(output)

    def _dev(self) -> list[Example]:
        own = ((one, lexicon_of(one)) for one in self.corpora if not (one.whole or one.style))
        return [
            Example(sentence.words, lexicon, style=style_of(sentence))
            for corpus, lexicon in own
            for sentence in read_conllu(corpus.folder / DEV)
        ]
