"""The commands that make, list and remove cached models."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from elmolex.cli.options import Assignments, Device, Threads, Verbose
from elmolex.processes import all_cores
from elmolex.reporting import reported


def get(
    name: Annotated[
        str, Argument(help="A language or a treebank: ga, Irish, pt-BR, ga_idt, UD_Irish-IDT.")
    ],
    system: Annotated[
        str | None, Option(help="A system, or a YAML file that adapts one.  [default: fast]")
    ] = None,
    assignments: Assignments = None,
    ud_root: Annotated[
        Path | None, Option(help="An unpacked release, or one treebank's folder; fetch nothing.")
    ] = None,
    ud_release: Annotated[
        str | None, Option(help="The release to fetch, such as 2.15.  [default: the newest known]")
    ] = None,
    mirror: Annotated[
        str | None,
        Option(metavar="URL", help="Where to fetch from, with {repository} and {release} in it."),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Fetch the data and tell its licence, but do not train.")
    ] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the cached model.")] = False,
    threads: Threads = None,
    device: Device = "cpu",
    verbose: Verbose = False,
) -> None:
    """Fetch a language's treebanks, train a model, and cache it under that name."""
    from elmolex.experiments.single import getting
    from elmolex.experiments.single.training import train_model
    from elmolex.store import cached_models

    cores = threads or all_cores()
    with reported():
        request = getting.Request(
            name, system, tuple(assignments or ()), ud_root, ud_release, mirror
        )
        if overwrite or not getting.is_cached(request):
            config = getting.prepare(request, cores, device)
            if dry_run:
                return
            if table := train_model(config, request.folder, cores, overwrite, verbose).to_text():
                print(f"\nF1 from raw text:\n\n{table}\n")
        print(f"The model is in {request.folder}")
        if note := cached_models.hidden_models().get(request.folder.name):
            print(note)
        print(f"To use it, run: elmolex parse {shlex.quote(request.folder.name)} FILE")


def models(
    remove: Annotated[
        list[str] | None, Option(metavar="NAME", help="Remove this model; repeat it for several.")
    ] = None,
) -> None:
    """List the cached models, or remove some."""
    from elmolex.store import cached_models
    from elmolex.store.finding import models_folder, shipped_models

    with reported():
        if remove:
            for folder in cached_models.remove(remove):
                print(f"Removed {folder}")
            return
        if table := cached_models.listing():
            print(f"{table}\n\nThey are in {models_folder()}")
        else:
            print("No model is cached. To train one, run: elmolex get LANGUAGE")
        print(f"Shipped with ELMoLex: {', '.join(shipped_models())}")
        for note in cached_models.hidden_models().values():
            print(note)
