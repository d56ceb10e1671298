"""Starting the workflow from any folder."""

import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from elmolex.errors import ElmolexError, error_at
from elmolex.experiments.config.experiment import STUDIES
from elmolex.formats.files import read_chunks
from elmolex.locations import PROJECT, SNAKEFILE

LOCAL_CONFIG = Path("config.yaml")
_LEAST_FREE_BYTES = 1 << 18
_CONFIGS = ("conll18", "ud215", "english", "distillation", "toy", "reduced", "epe-laptop")
_SHIPPED = {
    "elmolex-slurm": "workflow/profiles/slurm",
    **{f"config/{name}.yaml": f"config/{name}.yaml" for name in (*_CONFIGS, *STUDIES)},
}


def snakemake_command(arguments: Sequence[str], as_child: bool = True) -> list[str]:
    """`as_child`, it ends when this process does, even if that is killed."""
    module = ["elmolex.experiments.workflow.child", str(os.getpid())] if as_child else ["snakemake"]
    return [sys.executable, "-m", *module, "--snakefile", SNAKEFILE, *arguments]


def check_writable(folder: Path) -> None:
    """Snakemake would answer with a traceback."""
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    try:
        with tempfile.TemporaryFile(dir=existing, buffering=0) as probe:
            probe.write(bytes(_LEAST_FREE_BYTES))
            probe.write(b"\0")
    except OSError as error:
        raise ElmolexError(f"{existing}: cannot be written to: {error.strerror}") from None


def with_defaults(arguments: Sequence[str]) -> list[str]:
    """Use every core, and the folder's own config.yaml, unless the arguments say otherwise."""
    defaults = []
    if LOCAL_CONFIG.is_file() and not any(given.startswith("--configfile") for given in arguments):
        read_yaml(LOCAL_CONFIG)
        defaults += ["--configfile", str(LOCAL_CONFIG)]
    if any(given.startswith(("--snakefile", "-s")) for given in arguments):
        # Snakemake looks for the default profile beside the user's Snakefile.
        defaults += ["--keep-going", "--rerun-incomplete", "--nolock", "--scheduler", "greedy"]
    # Snakemake takes the last value of an option, and this one also ends the list before it.
    return [*defaults, "--cores", "all", *with_shipped(arguments)]


def with_shipped(arguments: Sequence[str]) -> list[str]:
    return list(map(_shipped, arguments))


def _shipped(argument: str) -> str:
    """Short names for files that lie deep in an installed package. A local file comes first."""
    option, equals, name = argument.rpartition("=")
    known = name in _SHIPPED and option in ("", "--profile", "--configfile")
    if not known or Path(name).exists():
        return argument
    return f"{option}{equals}{PROJECT / _SHIPPED[name]}"


def write_starter(folder: Path) -> Path:
    config, copied = folder / LOCAL_CONFIG, ("sample", "examples")
    for path in (config, *(folder / name for name in copied)):
        if path.exists():
            raise ElmolexError(f"{path} exists already; nothing was written")
    check_writable(folder.absolute())
    for name in copied:
        unwanted = shutil.ignore_patterns("__pycache__")
        shutil.copytree(
            PROJECT / name, folder / name, ignore=unwanted, copy_function=shutil.copyfile
        )
    shutil.copyfile(PROJECT / "config" / "starter.yaml", config)
    return config


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        values = yaml.safe_load("".join(read_chunks(path)))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise error_at(path, line, f"not YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise ElmolexError(f"{path}: not YAML: {error}") from None
    if not isinstance(values, dict):
        raise ElmolexError(f"{path}: must hold `key: value` lines")
    return values
