"""The package for parsing alone, which .ci/check-slim installs, and parsing without Unix."""

import ast
import os
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from elmolex import errors
from elmolex.cli.main import app
from elmolex.formats.pipes import standard_input_readiness
from elmolex.segmentation import dictionary
from elmolex.segmentation.units import GLUED, Unit
from tests.cli.test_workers import COMMAND, FAST
from tests.support import write

ROOT = Path(__file__).parents[2]
FULL, SLIM = (tomllib.loads((ROOT / one / "pyproject.toml").read_text()) for one in (".", "slim"))
WITHOUT_UNIX = """
import os, select, signal, sys
del os.fork, os.register_at_fork, signal.SIGHUP, signal.SIGKILL
def sockets_only(*arguments):
    raise OSError("not a socket")
select.select = sockets_only
vars(os).pop("sched_getaffinity", None)
sys.modules.update(dict.fromkeys(["fcntl", "resource", "pwd", "grp", "termios", "pty"]))
"""


def test_the_two_packages_do_not_drift_apart():
    full, slim = FULL["project"], SLIM["project"]
    assert slim["version"] == full["version"] + "+slim"
    for key in ("name", "license", "requires-python", "scripts", "entry-points"):
        assert slim[key] == full[key]
    assert set(slim["dependencies"]) < set(full["dependencies"])
    for extra, needed in slim["optional-dependencies"].items():
        assert set(needed) - set(full["dependencies"]) == set(full["optional-dependencies"][extra])


def test_slim_has_every_library_that_parsing_imports_or_names_it():
    left_out = SLIM["tool"]["hatch"]["build"]["hooks"]["custom"]["left-out"]
    imported = set()
    for path in (ROOT / "elmolex").rglob("*.py"):
        if path.relative_to(ROOT).parts[1] not in left_out:
            for node in ast.walk(ast.parse(path.read_text())):
                if isinstance(node, ast.Import):
                    imported.update(alias.name.partition(".")[0] for alias in node.names)
                elif isinstance(node, ast.ImportFrom):
                    imported.add(node.module.partition(".")[0])
    named_on_use = {"huggingface_hub", "icu4py", "pandas", "spacy", "torch", "transformers"}
    of_training = {"gensim", "psutil"}
    imported -= {"elmolex", *sys.stdlib_module_names, *named_on_use, *of_training}
    project, providers = SLIM["project"], packages_distributions()
    listed = [*project["dependencies"], *project["optional-dependencies"]["server"]]
    assert {canonicalize_name(providers[module][0]) for module in imported} == {
        canonicalize_name(Requirement(one).name) for one in listed
    }


def test_every_other_command_names_the_full_package(cli, monkeypatch):
    monkeypatch.setattr(errors, "IS_SLIM", True)
    commands = {command.callback.__name__ for command in app.registered_commands}
    for command in commands - {"parse", "show", "serve", "models"}:
        result = cli(command)
        assert result.exit_code == 1 and result.stderr.count("\n") == 1
        assert result.stderr.endswith("pip install .\n")


def test_a_model_without_graphs_names_torch(cli, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    result = cli("parse", FAST, input="Hola")
    assert result.exit_code == 1 and result.stderr.endswith("pip install torch\n")


def test_without_icu_an_unlearnt_script_is_split_at_spaces_alone(monkeypatch, caplog):
    monkeypatch.setattr(dictionary, "find_spec", lambda name: None)
    monkeypatch.setattr(dictionary, "_word_breaker", dictionary._word_breaker.__wrapped__)
    units = [Unit("_", form, misc="_" if form in "京阪" else GLUED) for form in "東京大阪"]
    assert dictionary.icu_word_ends(units, ()) == {0: False, 1: True, 2: False, 3: True}
    assert "pip install icu4py" in caplog.text


def test_a_pipe_says_whether_more_has_come_and_loses_nothing(monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading) as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        ready = standard_input_readiness()
        assert not ready(0)
        os.write(writing, b"one two")
        assert ready(60) and sys.stdin.buffer.read1(3) == b"one"
        assert ready(0) and sys.stdin.buffer.read1(99) == b" two"
        assert not ready(0)
        os.close(writing)
        assert ready(60) and sys.stdin.buffer.read() == sys.stdin.buffer.read() == b""


@pytest.mark.parametrize("use", ["command", "library"])
def test_parsing_needs_none_of_unixs_calls(cli, tmp_path, use):
    # Spawned workers run it too.
    write(tmp_path / "sitecustomize.py", WITHOUT_UNIX)
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)])}
    text = "".join(f"The dog has barked {number} times.\n\n" for number in range(100))
    script = (
        "import elmolex, multiprocessing, os, sys; assert not hasattr(os, 'fork');"
        "pool = multiprocessing.get_context('spawn').Pool(1);"
        "print(pool.apply(elmolex.load('en').parse, [sys.stdin.read()]).to_conllu(), end='');"
        "pool.terminate()"
    )
    command = [*COMMAND, "en"] if use == "command" else [sys.executable, "-c", script]
    result = subprocess.run(command, input=text, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout == cli("parse", "en", "--threads", 1, input=text).stdout
