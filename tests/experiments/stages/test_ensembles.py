"""Ensembles in a run: a job for each member, and one model."""

import pytest
import torch

import elmolex
from elmolex.experiments.config.networks import Recipe
from elmolex.experiments.config.systems import resolve_system
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.stages.base import NETWORK
from elmolex.experiments.stages.ensembles import JoinMembers
from elmolex.network.stored import load_network
from elmolex.pipeline.neural.graphs import backend
from elmolex.pipeline.neural.graphs.session import Session
from elmolex.segmentation.settings import UDPipeSettings
from elmolex.store.folder import read_manifest
from elmolex.store.network import read_description
from elmolex.store.weights import read_weights
from elmolex.training.settings import TrainingSettings
from tests.support import PORTUGUESE, SPANISH, assert_valid, quick_config, run_in_process

NARROW = {"features": {"characters": "none", "word": {"size": 8}}, "encoder": {"layers": 1}}
THREE = {"parser": {"ensemble": {"twin": {}, "narrow": NARROW}}, "segmenter": {"ensemble": 2}}


def changes(system="fast", files=None, **settings):
    data = {"xx": files or {"train": SPANISH["dev"], "dev": SPANISH["test"]}}
    return {"systems": [system], "treebanks": ["xx"], "data": data, "settings": {system: settings}}


def stages(rule, **values):
    jobs = Plan(quick_config(**values)).jobs.by_output
    return {job: stage for job, stage in jobs.items() if stage.rule == rule}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ensemble")
    plan = run_in_process(folder, **changes(**THREE))
    return folder, plan, folder / plan.models["fast"][0]


def test_a_model_holds_each_members_own_weights(trained):
    folder, plan, model = trained
    joins = [one for one in plan.jobs.by_output.values() if isinstance(one, JoinMembers)]
    for name, join in zip(("segmenter", "parser"), joins, strict=True):
        whole, own = read_weights(model / name), {}
        for number, job in enumerate(join.members):
            weights = read_weights(folder / job / NETWORK).items()
            own |= {key.replace("members.0", f"members.{number}"): one for key, one in weights}
        assert own.keys() == whole.keys() and all((own[key] == whole[key]).all() for key in own)
        lstm = "encoder.layers.0.leftward.lstm.weight_hh_l0"
        assert abs(whole[f"members.0.{lstm}"] - whole[f"members.1.{lstm}"]).mean() > 0.05
    narrow = read_description(model / "parser").settings.others["narrow"]
    assert narrow.encoder.layers == 1 and not narrow.features.characters


def test_its_graphs_agree_with_torch(trained, tmp_path, monkeypatch):
    model, text = trained[2], "Voy al mar con la niña. Hoy no llueve, pero hace frío."
    assert "parser/graphs/members.2.score.onnx" in read_manifest(model).files
    exact = elmolex.load(model, precision="fp32").parse(text).to_conllu()
    monkeypatch.setattr(backend, "Session", lambda path, weights, _: Session(path, weights))
    monkeypatch.setattr("elmolex.network.engine.TorchEngine", None)
    assert elmolex.load(model).parse(text).to_conllu() == exact
    assert_valid(exact, tmp_path)


def test_each_member_goes_on_from_its_own_weights(trained, tmp_path):
    files = {"train": PORTUGUESE, "start_from": trained[2], "language": "es"}
    crawl = {"training": {"continued_learning_rate": 1e-6, "max_epochs": 1}}
    plan = run_in_process(tmp_path, **changes(files=files, parser=crawl))
    before, after = (
        load_network(model / "parser", None)
        for model in (trained[2], tmp_path / plan.models["fast"][0])
    )
    assert after.settings == before.settings
    for old, new in zip(before.networks, after.networks, strict=True):
        torch.testing.assert_close(
            new.encoder.state_dict(), old.encoder.state_dict(), atol=1e-3, rtol=0
        )


def test_a_larger_ensemble_reuses_the_jobs_of_a_smaller():
    alone, pair, four = (
        stages("parser", **changes("best", parser=one))
        for one in ({"companion": 0}, {}, {"ensemble": 3})
    )
    assert alone.keys() < pair.keys() < four.keys()
    assert [bool(one.transformer) for one in four.values()].count(True) == 3
    assert len({one.own_seed for one in four.values()}) == 4


def test_large_has_the_members_of_best_and_trains_them_for_longer():
    best, large = (
        resolve_system(name, {}, UDPipeSettings()).parser_recipe.by_member()
        for name in ("best", "large")
    )
    assert best.keys() < large.keys()
    assert all(large[name].encoder == best[name].encoder for name in best)
    assert {one.training.epochs_for(1000, 20_000) for one in large.values()} == {60}


def test_a_tiny_treebank_adapts_each_member_of_the_multilingual_model():
    values = changes("best", parser={"ensemble": 2}) | {"treebanks": ["gl_sample"], "data": {}}
    mixed, adapted = stages("join_members", **values).items()
    assert mixed[1].names == adapted[1].names == ("2",) and adapted[1].continue_from == mixed[0]


@pytest.mark.parametrize("features", [{"word": {}}, {"transformer": {}}])
def test_a_companion_needs_both_a_transformer_and_another_feature(features):
    assert len(Recipe(features=features, heads={"tree": {}}, companion=0.3).by_member()) == 1


def test_dropout_falls_only_above_20000_words():
    by_size = TrainingSettings(dropout_scale=None)
    assert list(map(by_size.dropout_for, (0, 500, 20_000, 160_000))) == [
        1,
        1,
        1,
        pytest.approx(0.5),
    ]
    assert TrainingSettings().dropout_for(10**6) == 1
