import pytest

import elmolex
from elmolex.experiments.planning.plan import Plan
from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.store.folder import read_manifest
from tests.support import PORTUGUESE, SPANISH, quick_config

TEST_ONLY = {"es_only": {"test": SPANISH["test"]}}


def tagged(path, source, prefix, limit):
    sentences = list(read_conllu(source))[:limit]
    for word in (word for sentence in sentences for word in sentence.words):
        word.xpos = prefix + word.upos
    write_conllu(path, sentences)
    return path


@pytest.mark.parametrize("system", ["udpipe", "paper", "fast", "best"])
def test_a_test_set_learns_from_its_own_language_alone(system):
    plan = Plan(quick_config(treebanks=["es_only"], systems=[system], data=TEST_ONLY))
    ((model,),) = plan.models.values()
    stages = [plan.jobs.by_output[job] for job in plan.jobs.leading_to(model)]
    read = {path for stage in stages if stage.rule == "check_treebank" for path in stage.train}
    assert read == {SPANISH["train"]}


def test_fast_trains_nothing_more_for_it_unless_sources_are_named():
    def parsers(**given):
        data = {"es_only": TEST_ONLY["es_only"] | given}
        plan = Plan(quick_config(treebanks=["es_sample", "es_only"], systems=["fast"], data=data))
        return {plan.jobs.by_output[model].parser for model in plan.models["fast"]}

    assert (len(parsers()), len(parsers(sources=["pt_sample"]))) == (1, 2)


def test_no_other_treebanks_xpos_is_written(tmp_path, monkeypatch):
    data = TEST_ONLY | {
        "es_sample": {"train": tagged(tmp_path / "es", SPANISH["train"], "es", 52)},
        "pt_tiny": {"train": tagged(tmp_path / "pt", PORTUGUESE, "pt", 12), "sources": "es_sample"},
    }
    monkeypatch.chdir(tmp_path)
    plan = Plan(quick_config(treebanks=list(data), systems=["fast"], data=data))
    needed = plan.jobs.leading_to(*plan.models["fast"])
    for output, stage in plan.jobs.by_output.items():
        if output in needed:
            stage.execute(output, 1)
    prefixes = {}
    for folder in plan.models["fast"]:
        parsed = elmolex.load(folder).parse("La niña lee un libro en la casa.")
        prefixes[folder.name] = {(word["xpos"] or "_")[:2] for s in parsed for word in s}
    assert (prefixes["es_sample"], prefixes["es_only"]) == ({"es"}, {"_"})
    assert prefixes["pt_tiny"] <= {"pt", "_"}
    allowed = read_manifest(plan.models["fast"][-1]).xpos_tags
    assert "ptNOUN" in allowed and "esNOUN" not in allowed
