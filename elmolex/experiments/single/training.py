"""`elmolex train`: the workflow on one treebank, in a work folder beside the model."""

import logging
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from elmolex.errors import ElmolexError, naming
from elmolex.evaluation.summary import Summary
from elmolex.experiments.config.experiment import Config
from elmolex.experiments.planning.plan import CHECKS, Plan
from elmolex.experiments.running.agenda import AGENDA
from elmolex.experiments.running.monitor import Monitor
from elmolex.experiments.single import work_folder
from elmolex.experiments.stages.base import TrainingStage
from elmolex.experiments.stages.cross_validation import OUT_OF_FOLD
from elmolex.experiments.workflow.launch import check_writable, snakemake_command
from elmolex.experiments.workflow.status import Status
from elmolex.formats.conllu import read_conllu
from elmolex.formats.files import sha256, written_whole
from elmolex.formats.partial import scorable
from elmolex.processes import kill_with_children
from elmolex.store.folder import MANIFEST, read_manifest
from elmolex.store.ownership import check_own_model

log = logging.getLogger(__name__)
_POOLED_CHECKSUM = "out_of_fold_sha256"
_SECONDS_BETWEEN_LOOKS = 0.2


def train_model(
    config: Config, out: Path, cores: int, overwrite: bool, verbose: bool = False
) -> Summary:
    out = out.resolve()
    _check_target(out, overwrite)
    check_writable(out.parent)
    plan = Plan(config)
    check_use(plan)
    work, pooled = work_folder.beside(out), out_of_fold_file(out)
    ((model,),) = plan.models.values()
    if plan.out_of_fold:
        _check_pooled(out, config)
        _check_folds(config)
    with workflow_run(plan, work, [plan.summary, model, *plan.out_of_fold], cores, verbose):
        summary = Summary(work / path for path in plan.scores)
        _check_target(out, overwrite)
        if plan.out_of_fold:
            _check_pooled(out, config)
            _publish(work / model, out, work / plan.out_of_fold[0])
        else:
            outdated = _has_own_pooled(out, config)
            _publish(work / model, out, None)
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
        shutil.copytree(model, new, ignore=shutil.ignore_patterns(".snakemake*"))
        if pooled:
            manifest = read_manifest(new)
            manifest.provenance[_POOLED_CHECKSUM] = sha256(pooled)
            (new / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")


def out_of_fold_file(model: Path) -> Path:
    """Beside the model, which can then be shared without the treebank's text."""
    return model.with_name(f"{model.name}.{OUT_OF_FOLD}.conllu")


@contextmanager
def workflow_run(
    plan: Plan, work: Path, targets: list[Path], cores: int, verbose: bool
) -> Iterator[None]:
    """Make the targets in the work folder, and keep other runs out of it meanwhile."""
    resumed = work_folder.is_own(work)
    with work_folder.claimed(work, plan.config):
        if not _run_workflow(work, plan.run, targets, cores, verbose):
            raise _failure(work, plan, resumed)
        yield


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
        # The workflow's check lists all of the file's faults.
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
        if not used & {path, path / MANIFEST}:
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


def _run_workflow(work: Path, run: Path, targets: list[Path], cores: int, verbose: bool) -> bool:
    """Show the jobs' progress, and keep Snakemake's own account in a file."""
    options = [*map(str, targets), "--configfile", work_folder.CONFIG, "--cores", str(cores)]
    (agenda := work / run / AGENDA).unlink(missing_ok=True)
    monitor, account_file = None, work / work_folder.LOG
    with naming(account_file), account_file.open("w", encoding="utf-8") as account:
        process = subprocess.Popen(
            snakemake_command(options), cwd=work, stdout=account, stderr=subprocess.STDOUT
        )
    try:
        while process.poll() is None and not agenda.exists():
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        if agenda.exists():
            monitor = Monitor(work / run, one_model=True, verbose=verbose)
        return process.wait() == 0
    finally:
        # Told to stop, Snakemake would wait for its running jobs, which can take hours.
        if process.poll() is None:
            kill_with_children(process.pid)
        if monitor:
            monitor.stop()


def _failure(work: Path, plan: Plan, resumed: bool) -> ElmolexError:
    status = Status(work / plan.run, ended=True) if (work / plan.run / AGENDA).exists() else None
    account = (work / work_folder.LOG).read_text(encoding="utf-8", errors="replace").splitlines()
    cause = "\n".join((status and status.errors) or ["the workflow failed:", *account[-20:]])
    # Where only checks have ever run, there is nothing worth keeping.
    trained = (
        job
        for job in plan.needed
        if isinstance(plan.jobs.by_output[job], TrainingStage)
        and not isinstance(plan.jobs.by_output[job], CHECKS)
    )
    if not resumed and not any((work / plan.jobs.log(job)).exists() for job in trained):
        work_folder.clear(work)
        return ElmolexError(cause)
    return ElmolexError(f"{cause}\nThe logs and the finished stages are kept in {work}")
