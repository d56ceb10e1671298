"""The `elmolex` command. Each subcommand imports what it needs, so that `--help` is quick."""

import atexit
import gc
import signal
import sys
from typing import Annotated

import typer
from typer import Option

from elmolex.cli import models, parsing, reviewing, scoring, serving, showing, training, workflow
from elmolex.errors import require_full_package
from elmolex.locations import IS_SLIM
from elmolex.reporting import reported

_IN_SLIM = ("parse", "show", "serve", "models")

app = typer.Typer(
    help="Train Universal Dependencies parsers, parse text with them, and score the result.",
    epilog=f"This package is for parsing alone: {', '.join(_IN_SLIM)}." if IS_SLIM else None,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"elmolex {version('elmolex')}")
        raise typer.Exit


@app.callback()
def _start(
    context: typer.Context,
    _: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    if context.invoked_subcommand not in _IN_SLIM:
        with reported():
            require_full_package(f"`elmolex {context.invoked_subcommand}`")
    # Imports make many objects and no garbage, and at exit nothing needs collecting.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # An ordinary exit removes a half-written output. Windows has no SIGHUP.
    for ending in (signal.SIGTERM, getattr(signal, "SIGHUP", None)):
        # `nohup` asks that the command go on.
        if ending and signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, lambda number, frame: sys.exit(128 + number))


_PASSES_ARGUMENTS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}

app.command()(models.get)
app.command()(models.models)
app.command()(training.train)
app.command()(parsing.parse)
app.command()(scoring.evaluate)
app.command()(scoring.compare)
app.command()(showing.show)
app.command()(serving.serve)
app.command()(reviewing.review)
app.command()(reviewing.merge)
app.command()(parsing.tira)
app.command(context_settings=_PASSES_ARGUMENTS_ON)(workflow.run)
app.command(context_settings=_PASSES_ARGUMENTS_ON)(workflow.papers)
app.command()(workflow.status)
app.command()(workflow.init)
