"""`elmolex train`: the workflow on one treebank, in a work folder beside the model."""

import json
import logging
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from elmolex.config.experiment import Config
from elmolex.corpus.conllu import read_conllu
from elmolex.corpus.files import written_whole
from elmolex.corpus.partial import scorable
from elmolex.errors import ElmolexError, naming
from elmolex.evaluation.summary import Summary
from elmolex.inference.folder import MANIFEST, read_manifest
from elmolex.planning.plan import Plan
from elmolex.processes import hold_lock, kill_with_children
from elmolex.running.agenda import AGENDA
from elmolex.running.launch import check_writable, snakemake_command
from elmolex.running.monitor import Monitor
from elmolex.running.status import Status
from elmolex.stages.base import TrainingStage
from elmolex.stages.cross_validation import OUT_OF_FOLD
from elmolex.stages.model_card import CARD, has_unedited_card

log = logging.getLogger(__name__)
_CONFIG, _LOG, _LOCK = "elmolex-train.json", "snakemake.log", "lock"
_SECONDS_BETWEEN_LOOKS = 0.2


def train_model(
    config: Config, out: Path, cores: int, overwrite: bool, verbose: bool = False
) -> Summary:
    out = out.resolve()
    _check_target(out, overwrite)
    check_writable(out.parent)
    plan = Plan(config)
    check_use(plan)
    work = out.with_name(f"{out.name}.work")
    ((model,),) = plan.models.values()
    if plan.out_of_fold:
        _check_folds(config, out_of_fold_file(out), overwrite)
    with workflow_run(plan, work, [plan.summary, model, *plan.out_of_fold], cores, verbose):
        summary = Summary(work / path for path in plan.scores)
        _check_target(out, overwrite)
        with written_whole(out) as partial:
            shutil.copytree(work / model, partial, ignore=shutil.ignore_patterns(".snakemake*"))
        for pooled in plan.out_of_fold:
            with written_whole(out_of_fold_file(out)) as partial:
                shutil.copyfile(work / pooled, partial)
        shutil.rmtree(work)
    return summary


def out_of_fold_file(model: Path) -> Path:
    """Beside the model, which can then be shared without the treebank's text."""
    return model.with_name(f"{model.name}.{OUT_OF_FOLD}.conllu")


@contextmanager
def workflow_run(
    plan: Plan, work: Path, targets: list[Path], cores: int, verbose: bool
) -> Iterator[None]:
    """Make the targets in the work folder, and keep other runs out of it meanwhile."""
    with _claimed(work, plan.config):
        if not _run_workflow(work, plan.run, targets, cores, verbose):
            raise _failure(work, plan)
        yield


def _check_folds(config: Config, pooled: Path, overwrite: bool) -> None:
    """What would otherwise be found only after the training."""
    (files,) = config.data.values()
    if pooled.exists() and (not overwrite or any(map(pooled.samefile, (*files.train, *files.dev)))):
        raise ElmolexError(f"{pooled} exists; move it away, or choose another --out")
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
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    if not (out / MANIFEST).is_file():
        raise ElmolexError(f"{out} exists and is not a model; choose another --out")
    if not overwrite:
        raise ElmolexError(f"{out} holds a model already; choose another --out, or add --overwrite")
    own = {MANIFEST, ".snakemake_timestamp", *read_manifest(out).files}
    if has_unedited_card(out):
        own.add(CARD)
    elif (out / CARD).exists():
        raise ElmolexError(f"{out / CARD} has text of yours, which would be lost; move it away")
    for path in sorted(out.rglob("*")):
        if not path.is_dir() and path.relative_to(out).as_posix() not in own:
            raise ElmolexError(f"{path} is not part of the model and would be lost; move it away")


@contextmanager
def _claimed(work: Path, config: Config) -> Iterator[None]:
    """Make the work folder, or take over the one that an interrupted run left."""
    if work.exists() and not ((work / _CONFIG).exists() or (work / _LOCK).exists()):
        raise ElmolexError(f"{work} is in the way of the work folder; move it or change --out")
    with hold_lock(work / _LOCK, f"another `elmolex {config.experiment}` is at work in {work}"):
        # One model must not be part old code's and part new.
        values = config.model_dump(mode="json", exclude_unset=True) | {"redo_outdated": True}
        with written_whole(work / _CONFIG) as partial:
            partial.write_text(json.dumps(values), encoding="utf-8")
        yield


def _run_workflow(work: Path, run: Path, targets: list[Path], cores: int, verbose: bool) -> bool:
    """Show the jobs' progress, and keep Snakemake's own account in a file."""
    options = [*map(str, targets), "--configfile", _CONFIG, "--cores", str(cores)]
    (agenda := work / run / AGENDA).unlink(missing_ok=True)
    monitor = None
    with naming(work / _LOG), (work / _LOG).open("w", encoding="utf-8") as account:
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


def _failure(work: Path, plan: Plan) -> ElmolexError:
    status = Status(work / plan.run, ended=True) if (work / plan.run / AGENDA).exists() else None
    account = (work / _LOG).read_text(encoding="utf-8", errors="replace").splitlines()
    cause = "\n".join((status and status.errors) or ["the workflow failed:", *account[-20:]])
    # Where only checks have run, there is nothing worth keeping.
    trained = (
        job
        for job in plan.needed - plan.checks
        if isinstance(plan.jobs.by_output[job], TrainingStage)
    )
    if not any((work / plan.jobs.log(job)).exists() for job in trained):
        shutil.rmtree(work)
        return ElmolexError(cause)
    return ElmolexError(f"{cause}\nThe logs and the finished stages are kept in {work}")
