"""`elmolex train`: one system on one treebank, in a work folder beside the model."""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.evaluation.summary import Summary
from elmolex.experiments.config.experiment import Config
from elmolex.experiments.planning.plan import CHECKS, Plan
from elmolex.experiments.running.execution import check_writable
from elmolex.experiments.single.jobs import make
from elmolex.experiments.stages.cross_validation import OUT_OF_FOLD
from elmolex.formats.conllu import read_conllu
from elmolex.formats.files import sha256, written_whole
from elmolex.formats.partial import scorable
from elmolex.store import work_folder
from elmolex.store.folder import MANIFEST, read_manifest
from elmolex.store.ownership import check_own_model

log = logging.getLogger(__name__)
_POOLED_CHECKSUM = "out_of_fold_sha256"


def train_model(
    config: Config, out: Path, cores: int | None, overwrite: bool, verbose: bool = False
) -> Summary:
    """With no `cores` to share among a pool, the work is done in this process."""
    out = out.resolve()
    _check_target(out, overwrite)
    check_writable(out.parent)
    work, pooled = work_folder.beside(out), out_of_fold_file(out)
    plan = Plan(config, work / work_folder.RUN)
    check_use(plan)
    ((model,),) = plan.models.values()
    if plan.out_of_fold:
        _check_pooled(out, config)
        _check_folds(config)
    with made(plan, [*plan.scores, model, *plan.out_of_fold], cores, verbose):
        summary = Summary(plan.scores)
        _check_target(out, overwrite)
        if plan.out_of_fold:
            _check_pooled(out, config)
            _publish(model, out, plan.out_of_fold[0])
        else:
            outdated = _has_own_pooled(out, config)
            _publish(model, out, None)
            if outdated:
                pooled.unlink()
            elif pooled.exists():
                log.info("%s may be your work, so it stays; it is not this model's", pooled)
        work_folder.clear(work)
    return summary


def _publish(model: Path, out: Path, pooled: Path | None) -> None:
    """The manifest notes the out-of-fold file's checksum, by which a later run knows the file."""
    with ExitStack() as files:
        if pooled:
            shutil.copyfile(pooled, files.enter_context(written_whole(out_of_fold_file(out))))
        new = files.enter_context(written_whole(out))
        shutil.copytree(model, new)
        if pooled:
            manifest = read_manifest(new)
            manifest.provenance[_POOLED_CHECKSUM] = sha256(pooled)
            (new / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")


def out_of_fold_file(model: Path) -> Path:
    """Beside the model, which can then be shared without the treebank's text."""
    return model.with_name(f"{model.name}.{OUT_OF_FOLD}.conllu")


@contextmanager
def made(plan: Plan, targets: list[Path], cores: int | None, verbose: bool) -> Iterator[None]:
    """Make the targets in the plan's work folder, and keep other runs out of it meanwhile."""
    work, threads = plan.run.parent, plan.config.threads
    workers = cores and max(1, cores // int(threads))
    with work_folder.claimed(work, plan.config.experiment):
        try:
            make(plan, targets, workers, verbose)
        except ElmolexError as error:
            checks = {stage.rule for stage in CHECKS}
            if any(folder.name not in checks for folder in plan.run.glob("logs/*")):
                kept = f"The logs and the finished stages are kept in {work}"
                raise ElmolexError(f"{error}\n{kept}") from None
            work_folder.clear(work)
            raise
        yield


def scores_text(summary: Summary, config: Config, out: Path) -> str:
    (files,), lines = config.data.values(), []
    if table := summary.without_folds().to_text():
        own = files.train[0].name if files.train[1:] else "the treebank"
        scored = "the dev set" if files.dev else f"a held-out tenth of {own}"
        lines += ["", f"F1 from the raw text of {scored}:", "", table, ""]
    elif files.train and not files.cross_validate:
        others = " or --folds 5, or hold out a tenth with --set hold_out=true"
        lines.append("No scores: the model may have learnt from every sentence.")
        lines.append(f"To get some, give --dev{'' if files.udpipe_model else others}.")
    if files.cross_validate:
        pooled = f"The predictions for all folds are in {out_of_fold_file(out.resolve())}"
        lines += ["", summary.folds_text(), "", pooled]
    return "\n".join([*lines, f"The model is in {out}"])


def _has_own_pooled(model: Path, config: Config) -> bool:
    """Whether the out-of-fold file is as it was written with this model, and is no input now."""
    pooled, (files,) = out_of_fold_file(model), config.data.values()
    if pooled.is_symlink() or not (pooled.is_file() and (model / MANIFEST).is_file()):
        return False
    if any(path.exists() and pooled.samefile(path) for _, path in files.paths()):
        return False
    return read_manifest(model).provenance.get(_POOLED_CHECKSUM) == sha256(pooled)


def _check_pooled(model: Path, config: Config) -> None:
    if os.path.lexists(pooled := out_of_fold_file(model)) and not _has_own_pooled(model, config):
        cause = "exists, and may be your work"
        raise ElmolexError(f"{pooled} {cause}; move it away, or choose another --out")


def _check_folds(config: Config) -> None:
    """What would otherwise be found only after the training."""
    (files,) = config.data.values()
    try:
        trees = len(scorable(list(read_conllu(files.train[0], files.encoding))))
    except ElmolexError:
        # The treebank's check lists all of the file's faults.
        return
    if trees < (folds := files.cross_validate or 0):
        cause = f"only whole trees can be scored, and its {trees} cannot fill {folds} folds"
        raise ElmolexError(f"{files.train[0]}: {cause}")


def check_use(plan: Plan) -> None:
    (files,), (system,) = plan.config.data.values(), plan.config.systems
    if "external" in plan.config.settings.get(system, {}):
        raise ElmolexError("an external system makes no model for ELMoLex; use `elmolex run`")
    used = {path for job in plan.needed for path in plan.jobs.outside_files(job)}
    for key, path in files.paths():
        if not any(path in (one, one.parent) for one in used):
            option = key.removeprefix("start_").replace("_", "-")
            raise ElmolexError(f"--{option}: {system} has no use for it")
    for warning in plan.warnings:
        log.warning("%s", warning.removeprefix(f"settings.{system}."))


def _check_target(out: Path, overwrite: bool) -> None:
    if (out / MANIFEST).is_file():
        if not overwrite:
            advice = "choose another --out, or add --overwrite"
            raise ElmolexError(f"{out} holds a model already; {advice}")
        check_own_model(out)
    elif out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ElmolexError(f"{out} exists and is not a model; choose another --out")
