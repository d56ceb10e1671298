"""The names that a release offered are still there. The workflow's tests have its paths."""

import inspect
import json
from operator import attrgetter
from pathlib import Path

import pytest
import typer
import yaml

import elmolex
from elmolex.cli.main import app
from elmolex.experiments.config.experiment import Config
from elmolex.experiments.config.systems import System, resolve_system
from elmolex.segmentation.settings import UDPipeSettings
from tests.release.test_stored import RELEASES, SYSTEMS, named

OFFERED = [yaml.safe_load((release / "interface.yaml").read_text()) for release in RELEASES]


def offered(part):
    return [item for names in OFFERED for item in names[part].items()]


@pytest.mark.parametrize(("command", "options"), offered("commands"), ids=lambda v: v[:9])
def test_commands_keep_their_options(command, options):
    parameters = typer.main.get_command(app).commands[command].params
    assert set(options.split()) <= {name for parameter in parameters for name in parameter.opts}


@pytest.mark.parametrize(("name", "arguments"), offered("python"), ids=lambda v: v[:20])
def test_functions_keep_their_arguments_and_need_no_new_one(name, arguments):
    released = arguments.split()
    parameters = dict(inspect.signature(attrgetter(name)(elmolex)).parameters)
    parameters.pop("self", None)
    assert (
        set(released) <= parameters.keys() and list(parameters)[: len(released[:1])] == released[:1]
    )
    assert all(
        one.default is not one.empty for one in parameters.values() if one.name not in released
    )


def test_the_package_keeps_its_other_names():
    assert issubclass(elmolex.ElmolexError, Exception) and issubclass(elmolex.Document, list)
    assert Path(elmolex.SNAKEFILE).is_file()


def keys_at(schema, path):
    def resolved(node):
        if "anyOf" in node:
            return next(found for found in map(resolved, node["anyOf"]) if "properties" in found)
        return schema["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node

    node = schema
    for key in filter(None, path.split(".")):
        node = resolved(node["additionalProperties"] if key == "*" else node["properties"][key])
    return node["properties"].keys()


@pytest.mark.parametrize(("part", "kind"), [("config", Config), ("settings", System)])
def test_configs_keep_their_keys(part, kind):
    schema = kind.model_json_schema()
    for path, keys in offered(part):
        assert set(keys.split()) <= keys_at(schema, path), path


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("release", RELEASES, ids=named)
def test_a_released_presets_whole_settings_are_still_accepted(release, system):
    manifest = release / f"models/{system}-es_sample/model.json"
    settings = json.loads(manifest.read_text())["settings"]
    resolved = resolve_system(system, {system: settings}, UDPipeSettings())
    assert resolved.udpipe.parser == settings["udpipe"]["parser"]
