import json
import shutil

import pytest

import elmolex
from elmolex.errors import ElmolexError
from elmolex.store.folder import read_manifest
from elmolex.store.network import State
from elmolex.store.upgrades import upgraded_manifest
from elmolex.strict import validated
from tests.release.test_stored import RELEASES, stored_model
from tests.support import write

FILES = [
    "lexicon.json.gz",
    "model.json",
    "model.udpipe",
    "parser/network.json",
    "parser/weights.safetensors",
    "tagger/network.json",
    "tagger/weights.safetensors",
]


@pytest.fixture
def copy(model_folder, tmp_path):
    return shutil.copytree(model_folder, tmp_path / "el 'niño' modelo")


def test_a_model_is_movable_and_holds_no_pickle(model, copy):
    found = sorted(str(p.relative_to(copy)) for p in copy.rglob("*") if p.is_file())
    assert found == ["README.md", *FILES]
    assert elmolex.load(str(copy)).parse("Voy al mar.") == model.parse("Voy al mar.")


@pytest.mark.parametrize("name", FILES)
def test_a_truncated_or_missing_file_is_named(copy, name):
    write(copy / name, (copy / name).read_bytes()[:-20])
    with pytest.raises(elmolex.ElmolexError, match=f"{name}: truncated"):
        elmolex.load(copy)
    (copy / name).unlink()
    with pytest.raises(elmolex.ElmolexError, match=f"{name}: missing|has no {name}"):
        elmolex.load(copy)


def test_a_newer_format_asks_for_an_upgrade(copy):
    write(copy / "model.json", json.dumps({"format_version": 99}))
    with pytest.raises(elmolex.ElmolexError, match="format version 99, which is newer"):
        elmolex.load(copy)


def test_a_missing_model_or_device(tmp_path, model_folder):
    with pytest.raises(elmolex.ElmolexError, match="does not exist"):
        elmolex.load(tmp_path / "nothing")
    with pytest.raises(elmolex.ElmolexError, match="device 'abacus' is not available"):
        elmolex.load(model_folder, device="abacus")


def steps(names):
    return lambda manifest: manifest.update(steps=names.split())


@pytest.mark.parametrize(
    ("system", "edit", "cause"),
    [
        ("fast", steps("segmenter normaliser"), "no step gives tags"),
        ("fast", steps("segmenter parser"), "has segmenter, joint_parser, but .* for normaliser"),
        ("fast", lambda m: m["steps"].reverse(), "must run as segmenter, normaliser, joint_parser"),
        ("fast", steps(""), "`steps` has nothing"),
        ("fast", lambda m: m["steps"].append("tagger"), "tagger/network.json: missing"),
        ("fast", lambda m: m["steps"].insert(1, "split_waw"), "model.udpipe: missing"),
        ("fast", lambda m: m["files"].pop("parser/weights.safetensors"), "`files` lacks parser/"),
        ("fast", lambda m: m["files"].pop("segmenter/evidence.json"), "`files` lacks segmenter/ev"),
        ("fast", lambda m: m["files"].clear(), "`files` lacks"),
        ("fast", lambda m: m.update(tags_only=True), "gives trees, which the model should not"),
        ("fast", lambda m: m["refinement"].update(words=True), "refiner and `refinement` go"),
        ("fast", lambda m: m.pop("settings"), "model.json: truncated or damaged"),
        ("paper", lambda m: m["steps"].remove("tagger"), "its files call for tagger"),
        ("paper", lambda m: m["steps"].remove("udpipe_tagger"), "tagger needs tags"),
        ("paper", lambda m: m["steps"].insert(3, "udpipe_parser"), "both udpipe_parser and parser"),
    ],
)
def test_a_manifest_that_contradicts_itself_is_refused(tmp_path, system, edit, cause):
    model = stored_model(RELEASES[1], f"{system}-es_sample", tmp_path)
    edit(manifest := json.loads((model / "model.json").read_text()))
    write(model / "model.json", json.dumps(manifest))
    with pytest.raises(elmolex.ElmolexError, match=cause):
        elmolex.load(model)


@pytest.mark.parametrize(
    ("system", "names", "is_joint", "has_neural_parser"),
    [
        ("udpipe", "udpipe_tokenizer udpipe_tagger udpipe_parser", False, False),
        ("paper", "udpipe_tokenizer udpipe_tagger tagger parser", False, True),
        ("best", "udpipe_tokenizer refiner joint_parser", True, True),
    ],
)
def test_format_1_is_read_as_the_present_one(system, names, is_joint, has_neural_parser):
    manifest = read_manifest(RELEASES[0] / f"models/{system}-es_sample")
    assert (manifest.format_version, manifest.steps) == (3, tuple(names.split()))
    assert (manifest.is_joint, manifest.has_neural_parser) == (is_joint, has_neural_parser)
    assert manifest.provenance["treebanks"] == [{"name": "es_sample", "release": None}]
    assert upgraded_manifest(again := manifest.model_dump()) == again


def test_only_the_first_faults_of_a_description_are_listed():
    with pytest.raises(ElmolexError, match=r"a.json: 280 more faults are not listed$") as raised:
        validated(State, {"enhanced_styles": [0] * 300}, "a.json")
    assert len(str(raised.value).splitlines()) == 21
