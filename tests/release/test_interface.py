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
from elmolex.store.old_settings import REMOVED
from tests.release.test_stored import RELEASES, SYSTEMS, named

NETWORKS = ("segmenter", "language_model", "tagger", "parser")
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
    """A release listed one network for all four, so a key need only be in one of them."""

    def resolved(node):
        if "anyOf" in node:
            return [found for one in node["anyOf"] for found in resolved(one)]
        return [schema["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node]

    def below(node, key):
        if key == "*":
            return [node["additionalProperties"]]
        found = node.get("properties", {})
        names = NETWORKS if key in NETWORKS and "language_model" in found else [key]
        return [found[name] for name in names if name in found]

    nodes = [schema]
    for key in filter(None, path.split(".")):
        nodes = [one for node in nodes for child in below(node, key) for one in resolved(child)]
    return {key for node in nodes for key in node.get("properties", ())}


@pytest.mark.parametrize(("part", "kind"), [("config", Config), ("settings", System)])
def test_configs_keep_their_keys(part, kind):
    schema = kind.model_json_schema()
    for path, keys in offered(part):
        kept = {key for key in keys.split() if f"{path}.{key}" not in REMOVED}
        assert kept <= keys_at(schema, path), path


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("release", RELEASES, ids=named)
def test_a_released_presets_whole_settings_are_still_accepted(release, system):
    manifest = release / f"models/{system}-es_sample/model.json"
    settings = json.loads(manifest.read_text())["settings"]
    resolved = resolve_system(system, {system: settings}, UDPipeSettings())
    assert resolved.udpipe.parser == settings["udpipe"]["parser"]
