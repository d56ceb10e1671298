"""The end of a sweep: the trial that is best on the dev set becomes the system's model."""

import json
import logging
import shutil
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from elmolex.evaluation.rounding import rounded
from elmolex.evaluation.score_file import Choice
from elmolex.experiments.config.sweeps import Values
from elmolex.experiments.stages import provenance
from elmolex.experiments.stages.held_out import FOLD_SCORES
from elmolex.experiments.stages.model_card import write_card
from elmolex.formats.files import read_json
from elmolex.formats.private import without_paths
from elmolex.progress import MILESTONE
from elmolex.store.folder import read_manifest, write_manifest
from elmolex.strict import Strict

log = logging.getLogger(__name__)
_COSTS = ("training_cpu_seconds", "training_cpu_seconds_by_rule", "epoch_seconds_by_rule")


class Trial(Strict):
    values: Values
    model: Path
    scores: tuple[Path, ...]
    """The jobs that scored it on the dev set, one for each seed."""


def copy_best(trials: Sequence[Trial], jobs: Sequence[Path], output: Path) -> None:
    """`jobs` trained all the trials, whose cost is the model's."""
    metric = "UPOS" if read_manifest(trials[0].model).tags_only else "LAS"
    seeds = ([read_json(job / FOLD_SCORES)[metric] for job in one.scores] for one in trials)
    choice = Choice(metric=metric, dev=[round(fmean(scores), 6) for scores in seeds])
    for place, (trial, score) in enumerate(zip(trials, choice.dev, strict=True)):
        values = " ".join(f"{key}={json.dumps(value)}" for key, value in trial.values.items())
        chosen = ", the choice" * (place == choice.chosen)
        log.info("%s: dev %s %s%s", values, metric, rounded(score), chosen, extra=MILESTONE)
    manifest = read_manifest(best := trials[choice.chosen].model)
    for name in manifest.files:
        (output / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(best / name, output / name)
    every = provenance.summarise(jobs)
    made = {key: every[key] for key in _COSTS} | {
        "sweep": [without_paths(trial.values) for trial in trials],
        "choice": choice.model_dump(),
    }
    write_manifest(output, manifest.model_copy(update={"provenance": manifest.provenance | made}))
    write_card(output)
