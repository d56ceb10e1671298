"""The commands that start and watch the workflow."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from elmolex.reporting import reported


def run(context: typer.Context) -> None:
    """Run the workflow in this folder.

    Every argument goes to Snakemake. It uses the folder's config.yaml, or else the sample's.
    --verbose shows every job's output. --config redo_outdated=true makes again the results that
    come from other code.
    """
    from elmolex.experiments.running.execution import check_writable
    from elmolex.experiments.workflow.launch import snakemake_command, with_defaults
    from elmolex.experiments.workflow.tables import make_tables

    with reported():
        check_writable(Path.cwd())
        if context.args == ["tables"]:
            # They need neither the folder's config nor its data.
            make_tables()
            return
        os.execv(sys.executable, snakemake_command(with_defaults(context.args)))


def papers(
    context: typer.Context,
    only: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="ablation, tagger, tags, epe or conll18; repeat it for several."
        ),
    ] = None,
) -> None:
    """Run and record both papers' experiments, then make their tables and figures.

    Other arguments go to Snakemake. The folder's config.yaml, or --configfile and --config, can
    name your own treebanks.
    """
    from elmolex.experiments.workflow.papers import run_papers

    with reported():
        run_papers(only or (), context.args)


def status(
    experiment: Annotated[
        str | None, Argument(help="Its name or its folder.  [default: the last one started]")
    ] = None,
) -> None:
    """Show each treebank's stage, epoch and best dev score in a run of the workflow."""
    from elmolex.experiments.workflow.status import Status

    with reported():
        print(Status.of_experiment(experiment).to_text(), flush=True)


def init(folder: Annotated[Path, Argument(metavar="[DIR]")] = Path()) -> None:
    """Write a starter config.yaml and Snakefile, and the sample data that it names."""
    from elmolex.experiments.workflow.launch import write_starter

    with reported():
        print(f"Wrote {write_starter(folder)}. Edit it, then run `elmolex run` in its folder.")
