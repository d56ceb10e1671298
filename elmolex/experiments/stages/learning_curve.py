"""The stages of a learning curve without folds: taking a share of the data, and scoring it."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from elmolex.experiments.stages.base import DEV, TRAIN, TrainingStage
from elmolex.experiments.stages.held_out import ScoreHeldOut
from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.formats.partial import is_annotated
from elmolex.formats.sentence import Sentence
from elmolex.formats.styles import OWN_STYLE, style_of

_OWN = "own.conllu"


def share_of(sentences: Sequence[Sentence], share: float, seed: int) -> list[Sentence]:
    """In their order. Each share holds the smaller ones."""
    drawn = Random(seed).sample(range(len(sentences)), len(sentences))
    return [sentences[place] for place in sorted(drawn[: max(1, round(share * len(sentences)))])]


class SplitShare(TrainingStage):
    """Keep a share of a checked treebank's own annotated sentences, and all the rest."""

    rule = "split_share"
    corpus: Path
    share: float
    seed: int
    has_others: bool = False
    """Whether the sentences in another style are not its own."""
    thins_dev: bool = False
    """Whether the dev set is a part of the training set that nothing is scored on."""

    def run(self, output: Path, threads: int) -> None:
        train, dev = (list(read_conllu(self.corpus / name)) for name in (TRAIN, DEV))
        own = [s for s in train if not self.has_others or style_of(s) == OWN_STYLE]
        kept = share_of(own := list(filter(is_annotated, own)), self.share, self.seed)
        dropped = set(map(id, own)).difference(map(id, kept))
        write_conllu(output / _OWN, kept)
        write_conllu(output / TRAIN, (one for one in train if id(one) not in dropped))
        write_conllu(output / DEV, share_of(dev, self.share, self.seed) if self.thins_dev else dev)


class ScoreShare(ScoreHeldOut):
    rule = "score_share"
    gold: Path
    share: float
    trained_on_dev: bool = False

    def run(self, output: Path, threads: int) -> None:
        files = (_OWN, DEV) if self.trained_on_dev else (_OWN,)
        sentences = sum(1 for name in files for _ in read_conllu(self.corpus / name))
        self.save_scores(self.gold, output / self.gold.stem, threads, self.share, sentences)
