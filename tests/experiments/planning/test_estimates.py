from collections import Counter

import pytest

from elmolex.experiments.config.experiment import load_config
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.stages.gpus import claim


def planned(**changes):
    given = {"ud_release": "r2.2", "treebanks": ["ga_idt", "cs_pdt"], "systems": ["fast"]}
    plan = Plan(load_config(given | changes, from_file=False))
    needed = [{plan.jobs.by_output[job].rule: job for job in one.jobs} for one in plan.targets]
    return plan.estimates, *needed


def test_a_large_treebank_asks_for_more():
    estimates, small, large = planned()
    for rule in ("check_treebank", "parser", "score"):
        assert estimates.megabytes(small[rule], 1) < estimates.megabytes(large[rule], 1)
    assert estimates.minutes(small["parser"], 1) < estimates.minutes(large["parser"], 1)
    jobs = small["parser"], large["parser"], large["check_treebank"]
    assert list(map(estimates.threads, jobs)) == [1, 4, 1]
    assert list(map(planned(threads=3)[0].threads, jobs)) == [3, 3, 1]


def test_a_retry_asks_for_twice_as_much_up_to_two_days():
    estimates, small, _ = planned()
    for amount in (estimates.megabytes, estimates.minutes):
        assert amount(small["parser"], 3) == 4 * amount(small["parser"], 1)
    assert estimates.minutes(small["parser"], 20) == 48 * 60


@pytest.mark.parametrize(
    ("device", "users"), [("cpu", []), ("cuda", ["parser", "predict", "segmenter"])]
)
def test_only_jobs_that_use_a_gpu_ask_for_one(device, users):
    estimates, jobs, _ = planned(device=device)
    assert sorted(rule for rule, job in jobs.items() if estimates.gpus(job)) == users


def test_jobs_spread_evenly_over_the_gpus(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    claims = [claim(["a", "b"]) for _ in range(4)]
    assert [index for index, _ in claims[:2]] == [0, 1]
    assert Counter(index for index, _ in claims) == {0: 2, 1: 2}
    claims[1][1].release()
    assert claim(["a", "b"])[0] == 1
