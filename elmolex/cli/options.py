"""The options that several commands share."""

from typing import Annotated

from typer import Option

from elmolex.choices import Precision

Encoding = Annotated[str, Option(help="The encoding of the input files, such as cp1252 or utf-16.")]
Threads = Annotated[int | None, Option(min=1, help="How many cores to use.  [default: all]")]
Device = Annotated[str, Option(help="Where the networks run: cpu, cuda, cuda:1 or auto.")]
PrecisionOption = Annotated[
    Precision, Option(help="Of the networks; auto takes the fastest that suits the device.")
]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a system setting.")
]
Seed = Annotated[int, Option(min=0, help="Fixes the result on the same CPU.")]
Verbose = Annotated[bool, Option("--verbose", help="Show every epoch of every job.")]
Plugins = Annotated[
    list[str] | None,
    Option("--plugin", help="Your file or module that adds a feature or a head. Repeatable."),
]
