import json
import shutil
from unittest.mock import ANY

import pytest
import torch

import elmolex
from elmolex.evaluation.scoring import METRICS, validation_errors
from elmolex.formats.conllu import read_conllu
from elmolex.formats.files import sha256
from elmolex.formats.private import is_private
from elmolex.network.modules import row_names
from elmolex.network.stored import load_network
from elmolex.store.network import read_description
from tests.support import PORTUGUESE, SPANISH, assert_valid, conllu, run_in_process, write


def stage(run, pattern):
    (found,) = run.glob(f"stages/{pattern}")
    return found


def read_json(path):
    return json.loads(path.read_text())


@pytest.fixture
def rerun(run, tmp_path):
    """Runs another config on top of a copy of the finished stages."""
    shutil.copytree(run / "stages", tmp_path / "results/runs/sample/stages")

    def with_changes(**changes):
        sample = {"treebanks": ["es_sample"], "systems": ["paper"]}
        return tmp_path / run_in_process(tmp_path, **sample | changes).run

    return with_changes


def test_every_route_gives_valid_scored_output(run):
    records = [read_json(path) for path in run.glob("scores/*/*.json")]
    assert sorted(r["route"] for r in records) == sorted(["dev", "folds", "transfer"] * 4)
    for record in records:
        assert tuple(record["metrics"]) == METRICS
        assert record["gold_segmentation_metrics"]["Words"] == 100
        assert set(record["validation_errors"].values()) == {0}
    record = read_json(run / "scores/paper/es_sample.json")
    assert record["data_checksums"][SPANISH["test"].name] == sha256(SPANISH["test"])
    assert list(record["outside_resources"]) == ["es.conllul"]
    assert len((run / "summary.tsv").read_text().splitlines()) == 1 + 12 * 3 - 4


def test_only_fast_has_graphs(run):
    graphs = {path.relative_to(run).parts[1:4:2] for path in run.glob("models/*/*/*/graphs")}
    assert graphs == {("fast", "segmenter"), ("fast", "parser")}


def test_the_validator_can_fail(tmp_path):
    assert validation_errors(write(tmp_path / "a.conllu", conllu("1 a a NOUN _ _ 1 root")))


def test_the_parser_trains_on_gold_trees_with_predicted_tags(run):
    folder = stage(run, "predicted_tags/es_sample-*")
    gold, tagged = (
        [word for sentence in read_conllu(path) for word in sentence.words]
        for path in (SPANISH["train"], folder / "train.conllu")
    )
    assert [(w.form, w.head, w.deprel) for w in gold] == [
        (w.form, w.head, w.deprel) for w in tagged
    ]
    assert [w.upos for w in gold] != [w.upos for w in tagged]


def test_the_folds_cap_a_final_run_on_nine_tenths(run):
    best = [read_json(p)["best_epoch"] for p in run.glob("stages/parser_fold/*/history.json")]
    (estimate,) = run.glob("stages/estimate_epochs/*/epochs.json")
    assert read_json(estimate) == {"best_epochs": ANY, "epochs": round(sum(best) / 2)}
    # The other parser of this treebank is fast's, which has no ELMo.
    (final,) = (
        read_json(folder / "history.json")
        for folder in run.glob("stages/parser/pt_sample-*")
        if read_json(folder / "network/network.json")["language_model"]
    )
    assert len(best) == 2 and len(final["epochs"]) == round(sum(best) / 2)
    train, dev = (
        {s.comment("sent_id") for s in read_conllu(run / f"stages/check_treebank/pt_sample/{name}")}
        for name in ("train.conllu", "dev.conllu")
    )
    assert (len(train), len(dev), train & dev) == (72, 8, set())


def dictionary_forms(model):
    return {form for form, _, _ in read_description(model / "parser").state.lemmas.dictionary}


def forms_in(*paths):
    forms = {word.form for path in paths for s in read_conllu(path) for word in s.words}
    return {form for form in forms if not is_private(form)}


def test_fast_trains_on_every_sentence_and_on_no_dev_set(run):
    assert dictionary_forms(run / "models/fast/pt_sample") == forms_in(PORTUGUESE)
    assert read_json(run / "scores/fast/pt_sample.json")["dev_metrics"] is None
    assert dictionary_forms(run / "models/fast/es_sample") == forms_in(SPANISH["train"])


def test_several_treebanks_train_one_model(rerun):
    data = {"both": {"train": [SPANISH["train"], PORTUGUESE], "dev": SPANISH["dev"]}}
    run = rerun(systems=["fast"], treebanks=["both"], data=data)
    assert dictionary_forms(run / "models/fast/both") == forms_in(SPANISH["train"], PORTUGUESE)


@pytest.mark.parametrize("language", ["es", "pt"])
def test_training_goes_on_from_a_model(run, rerun, language):
    start = run / "models/fast/es_sample"
    data = {"more": {"train": PORTUGUESE, "start_from": start, "language": language}}
    crawl = {"fast": {"parser": {"training": {"continued_learning_rate": 1e-6}}}}
    new = rerun(systems=["fast"], treebanks=["more"], data=data, settings=crawl)
    model = new / "models/fast/more"
    assert dictionary_forms(model) == forms_in(SPANISH["train"], PORTUGUESE)
    assert sha256(model / "lexicon.json.gz") == sha256(start / "lexicon.json.gz")
    before, after = (load_network(folder / "parser", None) for folder in (start, model))
    for name, weights in before.state_dict().items():
        # A grown vocabulary is sorted anew, so rows are matched by what they stand for.
        old, new = (
            row_names(one.get_submodule(name.rpartition(".")[0])) for one in (before, after)
        )
        kept = after.state_dict()[name][list(map(new.index, old)) if old else slice(None)]
        torch.testing.assert_close(kept, weights, atol=1e-3, rtol=0)
    rules = read_json(model / "model.json")["provenance"]["training_cpu_seconds_by_rule"]
    assert ("segmenter" in rules) == (language == "pt")


def test_the_seed_fixes_the_weights(run, rerun, tmp_path):
    weights = "models/paper/es_sample/parser/weights.safetensors"
    shutil.rmtree(tmp_path / "results/runs/sample/stages/parser")
    assert sha256(rerun() / weights) == sha256(run / weights)


def test_the_papers_other_options_run(rerun, tmp_path):
    vectors = write(tmp_path / "es.vec", "la 1 0 1\nnutria 0 1 0\n")
    raw_text = write(tmp_path / "es.txt", "La nutria nada. La nutria come.")
    run = rerun(
        data={"es_sample": {"vectors": vectors, "raw_text": raw_text}},
        settings={"paper": {"tags_from": "udpipe", "lm_init": True}},
    )
    model = run / "models/paper/es_sample"
    assert not (model / "tagger").exists() and (model / "vectors.safetensors").exists()
    assert "nutria" in read_description(model / "parser").state.vocabularies["word"]
    assert_valid(elmolex.load(model).parse("La nutria nada.").to_conllu(), tmp_path)


def test_a_treebank_without_training_data_borrows_or_mixes(rerun):
    target = {"test": SPANISH["test"], "sources": "mixed"}
    data = {"a_x": target | {"udpipe_from": "es_sample"}, "b_x": target}
    run = rerun(treebanks=["es_sample", "a_x", "b_x", "mixed"], data=data)
    udpipe = {path.parent.name: sha256(path) for path in run.glob("models/paper/*/model.udpipe")}
    assert udpipe["a_x"] == udpipe["es_sample"] != udpipe["b_x"] == udpipe["mixed"]
    assert read_json(run / "scores/paper/b_x.json")["sources"] == ["es_sample", "pt_sample"]


def test_arabic_alone_gets_the_waw_split(rerun, model):
    run = rerun(data={"es_sample": {"language": "ar"}})
    assert "split_waw" in read_json(run / "models/paper/es_sample/model.json")["steps"]
    assert "split_waw" not in model._pipeline.manifest.steps


def test_a_single_sentence_is_enough_for_every_system(tmp_path):
    train = write(
        tmp_path / "one.conllu", conllu("1 Hola hola INTJ _ _ 0 root\n2 ! ! PUNCT _ _ 1 punct")
    )
    systems, udpipe = ["udpipe", "paper", "fast"], {"tokenizer": {"model": "gru"}}
    plan = run_in_process(
        tmp_path, treebanks=["one"], systems=systems, data={"one": {"train": train}}, udpipe=udpipe
    )
    assert plan.scores == []
    for (model,) in plan.models.values():
        assert_valid(elmolex.load(tmp_path / model).parse("Hola, mar. Sí").to_conllu(), tmp_path)
