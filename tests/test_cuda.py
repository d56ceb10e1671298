"""These run where there is a GPU."""

import json

import pytest
import torch

import elmolex
from tests.support import SPANISH, assert_valid, run_in_process

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
SYSTEMS = ["paper", "started", "fast", "best", "tuned"]


@pytest.fixture(scope="module")
def trained(tmp_path_factory, encoder):
    folder = tmp_path_factory.mktemp("cuda")
    longer = {"parser": {"training": {"max_epochs": 12, "averaging": 0.9}}}
    settings = {
        "paper": longer,
        "fast": longer,
        "best": longer | {"transformer": {"model": str(encoder)}},
        "started": {"preset": "paper", "lm_init": True},
        "tuned": {"preset": "best", "parser": {"features": {"transformer": {"fine_tune": True}}}},
    }
    changes = {"treebanks": ["es_sample"], "systems": SYSTEMS, "device": "cuda"}
    return folder / run_in_process(folder, settings=settings, **changes).run


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_system_learns_on_a_gpu(trained, system):
    score = json.loads((trained / f"scores/{system}/es_sample.json").read_text())
    losses = score["learning_curves"]["parser"]["loss"]
    assert losses[-1] < 0.9 * losses[0]
    assert torch.cuda.get_device_name() in score["hardware"]


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("precision", ["fp32", "bf16", "auto"])
def test_a_gpu_parses_as_a_cpu_does(trained, system, precision, tmp_path):
    text, folder = SPANISH["test"].read_text(), trained / f"models/{system}/es_sample"
    documents = [
        elmolex.load(folder, **compute).parse(text, input="conllu")
        for compute in ({"precision": "fp32"}, {"device": "cuda", "precision": precision})
    ]
    arcs = ([(w["head"], w["deprel"]) for s in one for w in s] for one in documents)
    same = [on_cpu == on_gpu for on_cpu, on_gpu in zip(*arcs, strict=True)]
    assert sum(same) / len(same) > (0.98 if precision == "fp32" else 0.9)
    assert_valid(documents[1].to_conllu(), tmp_path)
