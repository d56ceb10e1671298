"""Loading and parsing leave the program that calls them as it was."""

import gc
import logging
import os
import random

import pytest
import torch
from transformers import logging as transformers_logging

import elmolex
from tests.release.test_stored import TINY, stored_model

TEXT = "Voy al mar."


def state():
    return (
        (torch.get_rng_state().tolist(), random.getstate()),
        (torch.get_num_threads(), torch.get_default_dtype(), torch.is_grad_enabled()),
        (os.environ.get("ONEDNN_PRIMITIVE_CACHE_CAPACITY"), gc.get_threshold()),
        (logging.root.level, list(logging.root.handlers), transformers_logging.get_verbosity()),
        transformers_logging.is_progress_bar_enabled(),
    )


@pytest.mark.parametrize(
    ("system", "precision"), [("en", "auto"), ("en", "fp32"), ("paper", "auto"), ("best", "auto")]
)
def test_the_host_keeps_its_state_and_may_default_to_float64(
    system, precision, tmp_path, monkeypatch
):
    model = "en" if system == "en" else stored_model(TINY, f"{system}-es_sample", tmp_path)
    expected = elmolex.load(model, precision=precision).parse(TEXT).to_conllu()
    monkeypatch.delenv("ONEDNN_PRIMITIVE_CACHE_CAPACITY", raising=False)
    transformers_logging.set_verbosity_warning()
    torch.set_default_dtype(torch.float64)
    try:
        before = state()
        assert elmolex.load(model, precision=precision).parse(TEXT).to_conllu() == expected
        assert state() == before
    finally:
        torch.set_default_dtype(torch.float32)
