"""A command imports a part of the package only when it needs it."""

import subprocess
import sys

import pytest

from tests.release.test_stored import TINY

PROBE = """
import sys
from elmolex.cli.main import app
app(sys.argv[1:], standalone_mode=False)
print(*sys.modules, file=sys.stderr)
"""
ABOVE_PARSING = {
    *("torch", "snakemake", "pandas", "matplotlib", "scipy", "udtools"),
    *(f"elmolex.{name}" for name in ("network", "training", "evaluation", "experiments")),
}


@pytest.mark.parametrize(
    ("arguments", "also_unwanted"),
    [
        (["--help"], {"numpy", "pydantic", "elmolex.formats"}),
        (["parse", TINY / "models/udpipe-es_sample", "--threads", "1"], set()),
    ],
    ids=["help", "parse"],
)
def test_a_command_imports_no_part_that_it_does_not_use(arguments, also_unwanted):
    command = [sys.executable, "-c", PROBE, *arguments]
    result = subprocess.run(command, input="Hola", capture_output=True, text=True, check=True)
    assert result.stdout and not set(result.stderr.split()) & (ABOVE_PARSING | also_unwanted)
