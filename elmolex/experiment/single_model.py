"""`elmolex train`: the workflow on one treebank, in a work folder beside the model."""

import fcntl
import json
import logging
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
import yaml

from elmolex.corpus.files import written_whole
from elmolex.errors import ElmolexError
from elmolex.experiment.config import Config
from elmolex.experiment.launch import read_yaml, snakemake_command
from elmolex.experiment.plan import Plan
from elmolex.experiment.summary import Summary
from elmolex.experiment.systems import merged
from elmolex.inference.folder import MANIFEST, read_manifest
from elmolex.network.settings import TransformerSettings
from elmolex.strict import validated

log = logging.getLogger(__name__)
_CONFIG, _LOG = "elmolex-train.json", "snakemake.log"
_JOB_LINE = re.compile(r"\[([a-z_]+) \S+?(-fold\d+)?(?:-[0-9a-f]{8})?\] (.*)")
_STEPS_LINE = re.compile(r"\d+ of \d+ steps")


def single_treebank_config(
    files: dict[str, Any],
    system: str | None,
    assignments: Sequence[str],
    seed: int,
    cores: int,
    device: str,
) -> Config:
    """`system` is a preset's name, or a YAML file that names a preset and overrides it."""
    overrides: dict[str, Any] = {}
    if system is None:
        start = files["start_from"] and read_manifest(files["start_from"])
        system = "best" if start and start.transformer else "fast"
    elif system.endswith((".yaml", ".yml")):
        overrides, system = read_yaml(Path(system)), "custom"
    for assignment in assignments:
        overrides = merged(overrides, _nested(assignment))
    if "transformer" in overrides:
        if files["start_from"]:
            raise ElmolexError("--from keeps the model's transformer, so none can be set")
        # This writes out a folder's path in full, for the workflow runs elsewhere.
        named = validated(TransformerSettings, overrides["transformer"], "transformer")
        overrides["transformer"] = named.model_dump(exclude_unset=True)
    name = files["train"][0].name
    if files["start_from"]:
        changed = overrides.get("parser")
        if isinstance(changed, dict) and changed.keys() - {"training"}:
            raise ElmolexError("--from keeps the model's network: only parser.training can be set")
        if not files["language"] and "-ud-" not in name:
            files = files | {"language": read_manifest(files["start_from"]).language}
    stem = re.split(r"-ud-|\.", name)[0]
    code = re.sub(r"[^A-Za-z0-9]+", "_", stem).strip("_")[:40]
    code = code if code not in ("", "mixed") else "treebank"
    absolute = {key: _absolute(value) for key, value in files.items()}
    given = {
        "experiment": "train",
        "treebanks": [code],
        "systems": [system],
        "seed": seed,
        "device": device,
        # Folds and other stages fill the remaining cores.
        "threads": max(1, cores // 2),
        "data": {code: absolute | {"sources": []}},
        "settings": {system: overrides} if overrides else {},
    }
    return validated(Config, given, "")


def _absolute(value: object) -> object:
    if isinstance(value, list):
        return list(map(_absolute, value))
    return value.absolute() if isinstance(value, Path) else value


def _nested(assignment: str) -> dict[str, Any]:
    key, equals, text = assignment.partition("=")
    try:
        value = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError):
        equals = ""
    if not equals:
        raise ElmolexError(f"--set {assignment}: write KEY=VALUE, such as parser.encoder.layers=2")
    for name in reversed(key.strip().split(".")):
        value = {name: value}
    return value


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
        try:
            # Unlike Snakemake's lock, this one goes when the process is killed.
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ElmolexError(f"another `elmolex train` is at work in {work}") from None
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
