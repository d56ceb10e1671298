"""Starting the workflow from any folder."""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from elmolex.config.experiment import PROJECT, STUDIES
from elmolex.corpus.files import read_chunks
from elmolex.errors import ElmolexError, error_at

LOCAL_CONFIG = Path("config.yaml")
_SHIPPED = {
    "elmolex-slurm": "workflow/profiles/slurm",
    **{f"config/{name}.yaml": f"config/{name}.yaml" for name in ("conll18", "toy", *STUDIES)},
}


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    return [
        sys.executable,
        "-m",
        "snakemake",
        "--snakefile",
        str(PROJECT / "Snakefile"),
        *arguments,
    ]


def with_defaults(arguments: Sequence[str]) -> list[str]:
    """Use every core, and the folder's own config.yaml, unless the arguments say otherwise."""
    defaults = []
    if LOCAL_CONFIG.is_file() and not any(given.startswith("--configfile") for given in arguments):
        read_yaml(LOCAL_CONFIG)
        defaults += ["--configfile", str(LOCAL_CONFIG)]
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
    config, sample = folder / LOCAL_CONFIG, folder / "sample"
    for path in (config, sample):
        if path.exists():
            raise ElmolexError(f"{path} exists already; nothing was written")
    shutil.copytree(PROJECT / "sample", sample, copy_function=shutil.copyfile)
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
