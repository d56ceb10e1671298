"""Starting the workflow from any folder."""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import STUDIES, read_yaml
from elmolex.experiments.running.execution import check_writable
from elmolex.locations import PROJECT, SNAKEFILE

LOCAL_CONFIG = Path("config.yaml")
_STARTER = {
    **{name: name for name in ("sample", "examples", "profiles/default")},
    "config.yaml": "config/starter.yaml",
    "Snakefile": "config/Snakefile.starter",
}
_CONFIGS = ("conll18", "ud215", "english", "distillation", "toy", "reduced", "epe-laptop")
_SHIPPED = {
    "elmolex-slurm": "workflow/profiles/slurm",
    **{f"config/{name}.yaml": f"config/{name}.yaml" for name in (*_CONFIGS, *STUDIES)},
}


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    return [sys.executable, "-m", "snakemake", "--snakefile", SNAKEFILE, *arguments]


def with_defaults(arguments: Sequence[str]) -> list[str]:
    """Use every core, and the folder's own config.yaml, unless the arguments say otherwise."""
    defaults = []
    if LOCAL_CONFIG.is_file() and not any(given.startswith("--configfile") for given in arguments):
        read_yaml(LOCAL_CONFIG)
        defaults += ["--configfile", str(LOCAL_CONFIG)]
    if any(given.startswith(("--snakefile", "-s")) for given in arguments):
        # Snakemake looks for the default profile beside the user's Snakefile.
        for key, value in read_yaml(PROJECT / "profiles/default/config.yaml").items():
            defaults += [f"--{key}"] if value is True else [f"--{key}", value]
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
    for name in _STARTER:
        if (folder / name).exists():
            raise ElmolexError(f"{folder / name} exists already; nothing was written")
    check_writable(folder.absolute())
    unwanted = shutil.ignore_patterns("__pycache__")
    for name, source in _STARTER.items():
        if (PROJECT / source).is_dir():
            shutil.copytree(PROJECT / source, folder / name, False, unwanted, shutil.copyfile)
        else:
            shutil.copyfile(PROJECT / source, folder / name)
    return folder / LOCAL_CONFIG
