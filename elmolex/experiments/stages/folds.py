"""The stages that gather what the folds of a tagger or a parser found."""

import json
import logging
import shutil
from pathlib import Path
from statistics import mean

from elmolex.experiments.stages.base import DEV, TRAIN, TrainingStage
from elmolex.experiments.stages.networks import ESTIMATE
from elmolex.experiments.stages.udpipe import write_tagged
from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.formats.folds import join_folds
from elmolex.training.history import History

log = logging.getLogger(__name__)


class PredictedTags(TrainingStage):
    """A corpus folder with gold trees, whose tags come from taggers that had not seen them."""

    rule = "predicted_tags"
    corpus: Path
    folds: tuple[Path, ...]
    tagger: Path
    by_udpipe: bool
    seed: int

    def run(self, output: Path, threads: int) -> None:
        parts = [list(read_conllu(fold / DEV)) for fold in self.folds]
        write_conllu(output / TRAIN, join_folds(parts, self.seed))
        if self.by_udpipe:
            write_tagged(output / DEV, read_conllu(self.corpus / DEV), self.tagger)
        else:
            shutil.copyfile(self.tagger / DEV, output / DEV)


class EstimateEpochs(TrainingStage):
    rule = "estimate_epochs"
    folds: tuple[Path, ...]

    def run(self, output: Path, threads: int) -> None:
        best = [history.best_epoch for history in map(History.load, self.folds) if history]
        estimate = {"best_epochs": best, "epochs": round(mean(best))}
        (output / ESTIMATE).write_text(json.dumps(estimate), encoding="utf-8")
        log.info("best epochs %s: the final run stops at %d", best, estimate["epochs"])
