"""What runs differently on a GPU, as far as a CPU and stand-ins for CUDA can show it."""

from types import SimpleNamespace

import pytest
import torch

from elmolex.errors import ElmolexError
from elmolex.experiments.stages.gpus import own_device
from elmolex.network import pretrained, runtime
from elmolex.network.features.transformer import TransformerModule
from elmolex.network.transformer import Transformer, pin
from elmolex.pipeline.neural.features.context import TransformerStates
from elmolex.pipeline.neural.parts import Setup
from elmolex.store.network import State
from elmolex.store.network_settings import NetworkSettings, TransformerSettings
from elmolex.training import optimiser
from elmolex.training.loop import train
from elmolex.training.settings import TrainingSettings
from tests.network import builders
from tests.network.test_pretrained import count_calls, load, passage


@pytest.mark.parametrize(
    ("capability", "dtype"), [((7, 5), torch.float16), ((8, 0), torch.bfloat16)]
)
def test_bf16_is_used_where_the_gpu_has_it(monkeypatch, capability, dtype):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capability)
    gpu = torch.device("cuda")
    assert (
        runtime.mixed_type(gpu)
        == runtime.transformer_type("auto", gpu, TransformerSettings())
        == dtype
    )
    assert runtime.mixed_type(torch.device("cpu")) is None


@pytest.mark.parametrize("precision", ["auto", "bf16", "fp32"])
def test_lstms_on_a_gpu_have_a_type_whose_weights_torch_flattens(precision):
    dtype = runtime.encoder_type(precision, torch.device("cuda"))
    assert dtype in torch.backends.cudnn.CUDNN_TENSOR_DTYPES
    assert (dtype == torch.float32) == (precision == "fp32")


def train_with_overflows(monkeypatch, overflowing, scaled):
    if scaled:
        monkeypatch.setattr(optimiser, "mixed_type", lambda device: torch.bfloat16)
    network, steps = builders.tagger(), iter(range(99))
    loss = network.loss
    network.loss = lambda batch: loss(batch) * (torch.inf if next(steps) in overflowing else 1)
    settings = TrainingSettings(max_epochs=2, min_batches=4)
    with torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):
        return network, train(network, builders.examples()[:2], [], settings, 1)


def test_training_goes_on_past_a_step_that_the_scaler_skipped(monkeypatch, caplog):
    network, history = train_with_overflows(monkeypatch, [1], scaled=True)
    assert all(weights.isfinite().all() for weights in network.parameters())
    assert all(0 < epoch.loss < 100 for epoch in history.epochs)
    assert caplog.text.count("1 of 4 batches overflowed") == 1


@pytest.mark.parametrize(("overflowing", "scaled"), [([1], False), (range(99), True)])
def test_a_run_that_has_diverged_ends(monkeypatch, overflowing, scaled):
    with pytest.raises(ElmolexError, match="diverged"):
        train_with_overflows(monkeypatch, overflowing, scaled)


@pytest.mark.parametrize("fine_tune", [False, True])
def test_a_fine_tuned_transformer_moves_as_a_whole_and_a_shared_one_stays(encoder, fine_tune):
    """A change of type takes the same path through torch as a change of device."""
    settings = NetworkSettings(features={"transformer": {"fine_tune": fine_tune}}, heads={})
    own = Transformer(pin(TransformerSettings(model=str(encoder))), "cpu").for_network(settings)
    setup = Setup(settings, State(), transformer=own)
    feature = TransformerStates("transformer", settings.features.transformer, setup)
    torch.nn.Sequential(TransformerModule(feature)).double()
    types = {weights.dtype for weights in own.module.parameters()}
    assert types == {torch.float64 if fine_tune else torch.float32}


def test_mixed_precision_does_not_reach_the_cache(encoder):
    exact, mixed, text = load(encoder), load(encoder), [passage("la", "casa")]
    exact.cache, mixed.cache = {}, {}
    exact.vectors(text)
    with torch.autocast("cpu", torch.bfloat16):
        mixed.vectors(text)
    assert mixed.cache == exact.cache != {}


def test_a_gpus_batches_are_few_and_give_the_same_vectors(encoder, monkeypatch):
    passages = [passage(*["la"] * (1 + number % 20)) for number in range(200)]
    calls = count_calls(model := load(encoder))
    on_cpu, small_batches = model.vectors(passages), len(calls)
    monkeypatch.setattr(pretrained, "ON_CPU", pretrained.ON_GPU)
    torch.testing.assert_close(model.vectors(passages), on_cpu, atol=1e-4, rtol=0)
    assert len(calls) - small_batches <= small_batches / 4


@pytest.fixture
def gpus(monkeypatch, tmp_path):
    """Two GPUs are counted, and only those added to this set can start."""
    working, ones = set(), torch.ones

    def allocate(size, device):
        if device not in working:
            raise RuntimeError("CUDA error: all CUDA-capable devices are busy or unavailable")
        return ones(size)

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(torch, "ones", allocate)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", lambda index: None)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda i: SimpleNamespace(uuid=i))
    return working


def test_a_gpu_that_cannot_start_is_passed_over(gpus):
    gpus.add("cuda:1")
    assert own_device.__wrapped__("auto") == "cuda:1"


@pytest.mark.parametrize("driver_works", [False, True])
def test_with_no_gpu_that_starts_auto_takes_the_cpu(gpus, monkeypatch, caplog, driver_works):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: driver_works)
    assert runtime.choose_device(own_device.__wrapped__("auto"), None).type == "cpu"
    assert "using the CPU" in caplog.text
    with pytest.raises(ElmolexError, match="'cuda' is not available"):
        runtime.choose_device(own_device.__wrapped__("cuda"), None)
