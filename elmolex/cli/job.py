"""The command that every rule calls: `python -m elmolex.cli.job RULE FIELDS OUTPUT THREADS`."""

import signal
import sys
from collections.abc import Iterator
from pathlib import Path

from elmolex.cli.reporting import reported
from elmolex.stages import (  # noqa: F401
    assembly,
    data,
    downloads,
    folds,
    networks,
    reports,
    results,
    tira,
    transformer,
    udpipe,
)
from elmolex.stages.base import Stage


def _stages(base: type[Stage]) -> Iterator[type[Stage]]:
    """Those of the modules imported above."""
    for stage in base.__subclasses__():
        yield from [stage] * hasattr(stage, "rule")
        yield from _stages(stage)


def main(rule: str, fields: str, output: str, threads: str) -> None:
    # Python's own handler would wait for UDPipe to finish training.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with reported():
        kind = next(stage for stage in _stages(Stage) if stage.rule == rule)
        kind.model_validate_json(fields).execute(Path(output), int(threads))


if __name__ == "__main__":
    main(*sys.argv[1:])
