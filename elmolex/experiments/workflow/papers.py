"""`elmolex papers`: the papers' experiments in turn, on the user's data, then the tables."""

import argparse
import json
import logging
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from elmolex.errors import ElmolexError, unknown_name
from elmolex.experiments.config.experiment import (
    RUNS,
    STUDIES,
    assigned,
    load_config,
    read_yaml,
    shipped_config,
)
from elmolex.experiments.config.merging import merged
from elmolex.experiments.workflow.launch import (
    LOCAL_CONFIG,
    snakemake_command,
    with_shipped,
)
from elmolex.formats.files import written_whole
from elmolex.processes import end_with_parent

log = logging.getLogger(__name__)
_EXPERIMENTS = (*STUDIES, "conll18")


def run_papers(names: Sequence[str], arguments: Sequence[str]) -> None:
    for name in set(names) - set(_EXPERIMENTS):
        raise ElmolexError(unknown_name("experiment", name, _EXPERIMENTS))
    own, options = _own_config(with_shipped(arguments))
    configs = [_config_of(name, own) for name in dict.fromkeys(names or _EXPERIMENTS)]
    # A mistake shows now, and not after the days that the first experiment may take.
    experiments = [load_config(config, from_file=True).experiment for config in configs]
    failed = []
    for experiment, config in zip(experiments, configs, strict=True):
        log.info("Experiment %s", experiment)
        # Cluster jobs read it again, so it lies with the run.
        with written_whole(path := RUNS / experiment / "config.json") as partial:
            partial.write_text(json.dumps(config, indent=1, default=str), encoding="utf-8")
        if not _succeeds("record", "--configfile", str(path), "--cores", "all", *options):
            failed.append(experiment)
    if not _succeeds("tables", "--cores", "1", *{"-n", "--dry-run", "--dryrun"} & set(options)):
        failed.append("the tables")
    if failed:
        raise ElmolexError(f"did not finish: {', '.join(failed)}; the causes stand above")


def _succeeds(*arguments: str) -> bool:
    return (
        subprocess.run(
            snakemake_command(arguments), check=False, preexec_fn=end_with_parent
        ).returncode
        == 0
    )


def _own_config(arguments: Sequence[str]) -> tuple[dict[str, Any], list[str]]:
    """What the user's files and `--config` say, and the remaining arguments."""
    parser = argparse.ArgumentParser("elmolex papers", add_help=False, allow_abbrev=False)
    local = [LOCAL_CONFIG] if LOCAL_CONFIG.is_file() else []
    parser.add_argument("--configfile", "--configfiles", nargs="+", type=Path, default=local)
    parser.add_argument("--config", "-C", nargs="*")
    given, others = parser.parse_known_args(arguments)
    values: dict[str, Any] = {}
    for path in given.configfile:
        values = merged(values, read_yaml(path))
    return merged(values, assigned(given.config or (), "--config")), others


def _config_of(name: str, own: dict[str, Any]) -> dict[str, Any]:
    """The user's `experiment` goes after the name, and the paper's systems stay."""
    shipped = shipped_config(name)
    systems = shipped["systems"] if name in STUDIES else ["udpipe", "paper"]
    experiment = f"{name}-{own['experiment']}" if own.get("experiment") else name
    return merged(shipped, own) | {"experiment": experiment, "systems": systems}
