import json
import shutil

import pytest

import elmolex
from elmolex.store.finding import find_model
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


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda m: m["steps"].remove("parser"), "call for segmenter, normaliser, parser"),
        (lambda m: m["steps"].remove("normaliser"), "`steps` has segmenter, parser, but"),
        (lambda m: m["steps"].reverse(), "`steps` has parser, normaliser, segmenter, but"),
        (lambda m: m["steps"].clear(), "`steps` has nothing"),
        (lambda m: m["steps"].append("tagger"), "tagger/network.json: missing"),
        (lambda m: m["files"].pop("parser/weights.safetensors"), "`files` lacks parser/weights"),
        (lambda m: m["files"].pop("segmenter/evidence.json"), "`files` lacks segmenter/evidence"),
        (lambda m: m["files"].clear(), "`files` lacks"),
        (lambda m: m.update(tags_only=True), "`tags_only` is not as in its settings"),
        (lambda m: m.update(split_waw=True), "call for segmenter, split_waw"),
    ],
)
def test_a_manifest_that_contradicts_itself_is_refused(tmp_path, edit, cause):
    model = shutil.copytree(find_model("en"), tmp_path / "model")
    edit(manifest := json.loads((model / "model.json").read_text()))
    write(model / "model.json", json.dumps(manifest))
    with pytest.raises(elmolex.ElmolexError, match=cause):
        elmolex.load(model)
