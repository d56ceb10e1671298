"""Cross-validation and learning curves. Each fold or share is planned as a treebank of its own."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from elmolex.errors import ElmolexError
from elmolex.experiments.planning.context import SystemPlan
from elmolex.experiments.planning.jobs import Jobs
from elmolex.experiments.planning.models import plan_model
from elmolex.experiments.planning.treebank import FOLD_MARK, Treebank
from elmolex.experiments.stages.assembly import AssembleModel
from elmolex.experiments.stages.base import Stage
from elmolex.experiments.stages.cross_validation import CheckFolds, ScoreFold, SplitFold
from elmolex.experiments.stages.learning_curve import ScoreShare, SplitShare
from elmolex.treebanks.routes import Route

_SHARE_NAMES = {0.25: "quarter", 0.5: "half"}


class PlannedFold(NamedTuple):
    share: float
    model: Path
    score: Path


def plan_folds(system: SystemPlan, treebank: Treebank) -> list[PlannedFold]:
    files, jobs, corpora, seed = treebank.files, system.jobs, system.corpora, system.config.seed
    if files.udpipe_model:
        raise ElmolexError(
            f"{files.udpipe_model} may have trained on any fold, so {treebank.code} cannot be "
            "cross-validated with it"
        )
    if treebank.own_sentences < (folds := files.cross_validate or 0):
        cause = f"{treebank.own_sentences} training sentence(s) cannot fill {folds} folds"
        raise ElmolexError(f"{treebank.code}: {cause}")
    planned = []
    for share in dict.fromkeys((1.0, *files.learning_curve)):
        suffix = f"-{_name_of(share)}" * (share < 1)
        for index in range(folds):
            split = SplitFold(
                checked=corpora.folds(treebank), fold=index, folds=folds, share=share, seed=seed
            )
            name, kept = f"{FOLD_MARK}{index + 1}{suffix}", share * (1 - 1 / folds)
            fold = _as_treebank(treebank, split, name, kept, system)
            model = jobs.add(plan_model(system, fold), f"models/{system.label}/{fold.code}")
            _refuse_leak(model, treebank.code, corpora.training(treebank), jobs)
            stage = ScoreFold(
                corpus=corpora.training(fold),
                model=model,
                share=share,
                device=system.device,
                plugins=system.system.plugins,
            )
            planned.append(PlannedFold(share, model, jobs.shared(stage, fold.code)))
    return planned


def plan_curve(
    system: SystemPlan, treebank: Treebank, whole: Path, gold: Path | None
) -> list[Path]:
    """The jobs that score a model of each share on `gold`. The last is of the `whole` model."""
    jobs, files, scores = system.jobs, treebank.files, []
    causes = {
        "its udpipe_model may have trained on every sentence": files.udpipe_model,
        "it has too few training sentences": treebank.route == Route.TRANSFER or not files.train,
        "it has nothing to be scored on": not gold,
    }
    if not gold or any(causes.values()):
        cause = next(filter(causes.get, causes))
        raise ElmolexError(f"{treebank.code} can have no learning curve: {cause}")
    for share in sorted({*files.learning_curve, 1.0}):
        split = SplitShare(
            corpus=system.corpus(treebank),
            share=share,
            seed=system.config.seed,
            has_others=bool(treebank.other_files),
            thins_dev=treebank.holds_out and bool(treebank.test_files),
        )
        part, model = _as_treebank(treebank, split, f"@{_name_of(share)}", share, system), whole
        if share < 1:
            model = jobs.add(plan_model(system, part), f"models/{system.label}/{part.code}")
        stage = ScoreShare(
            corpus=system.corpus(part),
            model=model,
            gold=gold,
            share=share,
            trained_on_dev=system.uses_all(part),
            device=system.device,
            plugins=system.system.plugins,
        )
        scores.append(jobs.shared(stage, part.code))
    return scores


def _name_of(share: float) -> str:
    return _SHARE_NAMES.get(share, f"share{share}")


def _as_treebank(
    treebank: Treebank, split: Stage, suffix: str, kept: float, plan: SystemPlan
) -> Treebank:
    code, own, jobs = treebank.code + suffix, treebank.own_sentences, plan.jobs
    sentences = treebank.train_sentences - own + max(1, int(own * kept))
    plan.corpora.of_parts[code] = folder = jobs.named(split, code)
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
