"""The jobs of a cross-validation. Each fold is planned as a treebank of its own."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from elmolex.errors import ElmolexError
from elmolex.experiments.planning.context import SystemPlan
from elmolex.experiments.planning.jobs import Jobs
from elmolex.experiments.planning.models import plan_model
from elmolex.experiments.planning.treebank import FOLD_MARK, Treebank
from elmolex.experiments.stages.assembly import AssembleModel
from elmolex.experiments.stages.cross_validation import CheckFolds, ScoreFold, SplitFold

_LEARNING_CURVE = {0.25: "-quarter", 0.5: "-half"}
"""The shares of the training sentences, with what they add to a fold's name."""


class PlannedFold(NamedTuple):
    share: float
    model: Path
    score: Path


def plan_folds(system: SystemPlan, treebank: Treebank, device: str) -> list[PlannedFold]:
    files, jobs, corpora, seed = treebank.files, system.jobs, system.corpora, system.config.seed
    if files.udpipe_model:
        raise ElmolexError(
            f"{files.udpipe_model} may have trained on any fold, so {treebank.code} cannot be "
            "cross-validated with it"
        )
    if treebank.own_sentences < (folds := files.cross_validate or 0):
        cause = f"{treebank.own_sentences} training sentence(s) cannot fill {folds} folds"
        raise ElmolexError(f"{treebank.code}: {cause}")
    shares = {1.0: ""} | (_LEARNING_CURVE if files.learning_curve else {})
    planned = []
    for share, suffix in shares.items():
        for index in range(folds):
            split = SplitFold(
                checked=corpora.folds(treebank), fold=index, folds=folds, share=share, seed=seed
            )
            fold = _as_treebank(treebank, split, f"{FOLD_MARK}{index + 1}{suffix}", system)
            model = jobs.add(plan_model(system, fold), f"models/{system.label}/{fold.code}")
            _refuse_leak(model, treebank.code, corpora.training(treebank), jobs)
            stage = ScoreFold(
                corpus=corpora.training(fold),
                model=model,
                share=share,
                device=device,
                plugins=system.system.plugins,
            )
            planned.append(PlannedFold(share, model, jobs.shared(stage, fold.code)))
    return planned


def _as_treebank(treebank: Treebank, split: SplitFold, suffix: str, plan: SystemPlan) -> Treebank:
    code, own, jobs = treebank.code + suffix, treebank.own_sentences, plan.jobs
    sentences = (
        treebank.train_sentences - own + max(1, int(own * split.share * (1 - 1 / split.folds)))
    )
    plan.corpora.of_folds[code] = folder = jobs.named(split, code)
    jobs.words[folder] = treebank.train_words * sentences // treebank.train_sentences
    files = treebank.files.model_copy(update={"language": treebank.language})
    return replace(treebank, code=code, files=files, listed_sentences=sentences)


def _refuse_leak(model: Path, code: str, whole: Path, jobs: Jobs) -> None:
    """No job behind a fold's model may read the whole treebank, but the one that divides it.

    A model, such as a teacher, only lists it among the jobs that led to it.
    """
    readers = (job for job in jobs.leading_to(model) if whole in jobs.inputs(job))
    if not all(isinstance(jobs.by_output[job], CheckFolds | AssembleModel) for job in readers):
        raise ElmolexError(
            f"data.{code}.cross_validate: the treebank is among those that its folds "
            "would borrow from; name others as its `sources` and `udpipe_from`"
        )
