"""`elmolex train`: the workflow on one treebank, in a work folder beside the model."""

import json
import logging
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from elmolex.config.experiment import Config
from elmolex.corpus.files import written_whole
from elmolex.errors import ElmolexError
from elmolex.evaluation.summary import Summary
from elmolex.inference.folder import MANIFEST, read_manifest
from elmolex.planning.plan import Plan
from elmolex.running.launch import snakemake_command
from elmolex.running.locks import try_lock

log = logging.getLogger(__name__)
_CONFIG, _LOG = "elmolex-train.json", "snakemake.log"
_JOB_LINE = re.compile(r"\[([a-z_]+) \S+?(-fold\d+)?(?:-[0-9a-f]{8})?\] (.*)")
_STEPS_LINE = re.compile(r"\d+ of \d+ steps")


def train_model(config: Config, out: Path, cores: int, overwrite: bool) -> Summary:
    out = out.resolve()
    _check_target(out, overwrite)
    plan = Plan(config)
    (files,) = config.data.values()
    used = {path for job in plan.jobs.by_output for path in plan.jobs.inputs(job)}
    for key, path in files.paths():
        if not used & {path, path / MANIFEST}:
            option = key.removeprefix("start_").replace("_", "-")
            raise ElmolexError(f"--{option}: {config.systems[0]} has no use for it")
    work = out.with_name(f"{out.name}.work")
    ((model,),) = plan.models.values()
    with _claimed(work, config) as lock:
        if error := _run_workflow(work, [plan.summary, model], cores, lock):
            started = (job for job in plan.jobs.by_output if (work / plan.jobs.log(job)).exists())
            # Where only checks have run, there is nothing worth keeping.
            if set(started) <= plan.checks:
                shutil.rmtree(work)
                raise ElmolexError(error)
            raise ElmolexError(f"{error}\nThe logs and the finished stages are kept in {work}")
        summary = Summary(work / path for path in plan.scores)
        _check_target(out, overwrite)
        with written_whole(out) as partial:
            shutil.copytree(work / model, partial, ignore=shutil.ignore_patterns(".snakemake*"))
        shutil.rmtree(work)
    return summary


def _check_target(out: Path, overwrite: bool) -> None:
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    if not (out / MANIFEST).is_file():
        raise ElmolexError(f"{out} exists and is not a model; choose another --out")
    if not overwrite:
        raise ElmolexError(f"{out} holds a model already; choose another --out, or add --overwrite")
    own = {MANIFEST, ".snakemake_timestamp", *read_manifest(out).files}
    for path in sorted(out.rglob("*")):
        if not path.is_dir() and path.relative_to(out).as_posix() not in own:
            raise ElmolexError(f"{path} is not part of the model and would be lost; move it away")


@contextmanager
def _claimed(work: Path, config: Config) -> Iterator[int]:
    """Make the work folder, or take over the one that an interrupted run left."""
    if work.exists() and not (work / _CONFIG).exists():
        raise ElmolexError(f"{work} is in the way of the work folder; move it or change --out")
    work.mkdir(parents=True, exist_ok=True)
    with (work / _CONFIG).open("a", encoding="utf-8") as stream:
        if not try_lock(stream):
            raise ElmolexError(f"another `elmolex train` is at work in {work}")
        stream.truncate(0)
        json.dump(config.model_dump(mode="json", exclude_unset=True), stream)
        stream.flush()
        yield stream.fileno()


def _run_workflow(work: Path, targets: list[Path], cores: int, lock: int) -> str | None:
    """Show the jobs' progress, keep Snakemake's own account in a file, and return any error."""
    options = [*map(str, targets), "--configfile", _CONFIG, "--cores", str(cores)]
    errors: list[str] = []
    with (
        (work / _LOG).open("w", encoding="utf-8") as account,
        subprocess.Popen(
            snakemake_command(options),
            cwd=work,
            pass_fds=[lock],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as process,
        _stopped_on_exit(process.pid),
    ):
        for line in process.stdout or ():
            account.write(line)
            if job := _JOB_LINE.match(line):
                rule, fold, text = job.groups("")
                if text.startswith("error: "):
                    errors.append(text.removeprefix("error: "))
                elif not text.startswith("exit status "):
                    log.info("%s%s: %s", rule.replace("_", " "), fold.replace("-fold", " "), text)
            elif _STEPS_LINE.match(line):
                log.info(line.strip())
    if not process.returncode:
        return None
    last_lines = (work / _LOG).read_text(encoding="utf-8").splitlines()[-20:]
    return "\n".join(errors or ["the workflow failed:", *last_lines])


@contextmanager
def _stopped_on_exit(pid: int) -> Iterator[None]:
    """Told to stop, Snakemake would wait for its running jobs, which can take hours."""
    try:
        yield
    except BaseException:
        with suppress(psutil.Error):
            workflow = psutil.Process(pid)
            for process in [workflow, *workflow.children(recursive=True)]:
                with suppress(psutil.Error):
                    process.kill()
        raise
