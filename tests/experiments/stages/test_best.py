import json
import shutil

import pytest
import torch
from safetensors.torch import load_file

import elmolex
from elmolex.errors import ElmolexError
from elmolex.experiments.config.merging import merged
from elmolex.experiments.planning.plan import Plan
from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.training.multilingual import language_neutral, runs_of_sentences
from tests.support import PORTUGUESE, SPANISH, assert_valid, quick_config, run_in_process


@pytest.fixture
def best(run, encoder, tmp_path):
    """The model of one treebank, trained on top of a copy of the finished stages."""
    shutil.copytree(run / "stages", tmp_path / "results/runs/sample/stages")

    def train(files, **settings):
        settings = {"best": merged({"transformer": {"model": str(encoder)}}, settings)}
        config = {"treebanks": ["xx"], "data": {"xx": files}, "settings": settings}
        plan = run_in_process(tmp_path, systems=["best"], **config)
        return tmp_path / plan.run / "models/best/xx"

    return train


def manifest(model):
    return json.loads((model / "model.json").read_text())


def planned(treebanks, **changes):
    """Each treebank's last job."""
    plan = Plan(quick_config(systems=["best"], treebanks=treebanks, **changes))
    (models,) = plan.models.values()
    return [plan.jobs.by_output[model] for model in models]


def test_targets_share_one_multilingual_model_that_reads_no_test_set():
    data = {code: {"test": SPANISH["test"]} for code in ("xx", "yy")}
    first, second = planned(["xx", "yy"], data=data)
    assert first.parser == second.parser
    assert first.manifest.provenance["sources"] == ["es_sample", "pt_sample"]
    assert not any(job.name in data for job in first.jobs)


def test_a_low_resource_target_gets_no_other_data_in_its_language(tmp_path):
    for code in ("br_other", "cy_other"):
        shutil.copyfile(PORTUGUESE, tmp_path / f"{code}-ud-dev.conllu")
    shutil.copyfile(PORTUGUESE, tmp_path / "ga_other-ud-test.conllu")
    data = {"br_keb": {"test": SPANISH["test"]}, "br_large": {"train": PORTUGUESE}}
    (model,) = planned(["br_keb"], data=data, mix_dir=tmp_path)
    assert model.manifest.provenance["sources"] == ["es_sample", "pt_sample", "cy_other"]


def test_a_test_set_alone_takes_the_whole_model_of_its_language():
    own, parallel = planned(["es_sample", "es_pud"], data={"es_pud": {"test": SPANISH["test"]}})
    for part in ("parser", "segmenter", "lexicon"):
        assert getattr(parallel, part) == getattr(own, part)
    assert parallel.manifest.provenance["model_of"] == "es_sample"


def test_the_mix_is_balanced_and_has_no_label_of_one_language():
    sentences = list(read_conllu(SPANISH["train"]))
    taken = list(runs_of_sentences(sentences, 200, seed=1))
    assert sum(len(s.words) for s in taken[:-1]) < 200 <= sum(len(s.words) for s in taken)
    words = [word for sentence in sentences for word in language_neutral(sentence).words]
    assert any(":" in word.deprel for sentence in sentences for word in sentence.words)
    assert not any(":" in word.deprel or word.xpos != "_" for word in words)


def test_a_tiny_treebank_adapts_the_multilingual_model(run):
    rules = manifest(run / "models/best/gl_sample")["provenance"]["training_cpu_seconds_by_rule"]
    assert {"mix_languages", "transfer_parser", "parser"} <= set(rules)
    weights = load_file(run / "models/best/gl_sample/parser/weights.safetensors")
    inputs = {name.split(".")[3] for name in weights if name.startswith("members.0.feature_mod")}
    assert inputs == {"transformer", "characters", "ngrams", "lexicon"}


@pytest.mark.parametrize(("below", "sources", "starts"), [(500, 2, 1), (500, 3, 0), (51, 2, 0)])
def test_a_small_treebank_starts_from_a_mix_of_enough_others(below, sources, starts, monkeypatch):
    monkeypatch.setattr("elmolex.experiments.planning.families.best.START_BELOW", below)
    monkeypatch.setattr("elmolex.experiments.planning.families.best.START_SOURCES", sources)
    (model,) = planned(["pt_sample"])
    assert sum(job.parent.name == "transfer_parser" for job in model.jobs) == starts
    assert model.manifest.provenance["sources"] == ["es_sample", "pt_sample"] * starts


def test_a_language_with_no_treebank_is_parsed(best, tmp_path):
    document = elmolex.load(best({"test": SPANISH["test"]})).parse("ฉันกินข้าว")
    assert [word["form"] for sentence in document for word in sentence] == ["ฉัน", "กิน", "ข้าว"]
    assert_valid(document.to_conllu(), tmp_path)


def test_the_segmenter_ends_sentences_that_have_no_punctuation(best, tmp_path):
    sentences = list(read_conllu(SPANISH["train"]))
    for sentence in sentences:
        sentence.comments = []
        sentence.rows[-1].form, sentence.rows[-1].misc = "stop", "_"
        sentence.rows[-2].misc = "_"
    write_conllu(path := tmp_path / "telegrams.conllu", sentences)
    learns = {"training": {"max_epochs": 6, "learning_rate": 0.02, "batch_words": 100}}
    model = best({"train": path}, segmenter=learns)
    assert manifest(model)["steps"] == ["segmenter", "normaliser", "joint_parser"]
    text = "Voy a la casa stop Hoy no llueve stop"
    assert [len(sentence) for sentence in elmolex.load(model).parse(text)] == [5, 4]
    assert len(elmolex.load(model).parse(text, input="lines")) == 1


def test_fine_tuning_changes_and_stores_the_layers_in_use(best, encoder, tmp_path):
    tuning = {"features": {"transformer": {"fine_tune": True}}}
    model = best({"train": SPANISH["dev"]}, parser=tuning, segmenter=None)
    stored = load_file(model / "parser/weights.safetensors")
    tuned = [weights for name, weights in stored.items() if ".tuned." in name]
    before = load_file(encoder / "model.safetensors")["encoder.layer.0.attention.self.query.weight"]
    gaps = [(one - before).abs().max() for one in tuned if one.shape == before.shape]
    assert 0 < min(gaps) < 0.01
    loaded = elmolex.load(model)
    assert_valid(loaded.parse("Voy al mar.").to_conllu(), tmp_path)


def test_training_goes_on_from_a_best_model(run, best):
    start = run / "models/best/es_sample"
    crawl = {"training": {"continued_learning_rate": 1e-6}}
    model = best({"train": PORTUGUESE, "start_from": start, "language": "es"}, parser=crawl)
    before, after = (load_file(m / "parser/weights.safetensors") for m in (start, model))
    for name, weights in before.items():
        if weights.shape == after[name].shape and ".parts." not in name:
            torch.testing.assert_close(after[name], weights, atol=1e-3, rtol=0)
        else:
            # A grown vocabulary is sorted anew, so its old rows stand among the new ones.
            old, new = (rows.reshape(len(rows), -1) for rows in (weights, after[name]))
            assert torch.cdist(old, new, p=torch.inf).amin(1).max() <= 1e-3, name
    assert manifest(model)["transformer"] == manifest(start)["transformer"]
    with pytest.raises(ElmolexError, match="the system to go on training it is best"):
        Plan(quick_config(treebanks=["x"], data={"x": {"train": PORTUGUESE, "start_from": start}}))
