"""The papers' experiments, on the sample at tiny sizes."""

import json
import re
from collections import Counter
from contextlib import chdir
from statistics import mean, stdev

import pytest
import yaml

import elmolex
from elmolex.errors import ElmolexError
from elmolex.evaluation.rounding import rounded
from elmolex.evaluation.summary import Summary
from elmolex.experiments.config.experiment import STUDIES, load_config, shipped_config
from elmolex.experiments.config.merging import merged
from elmolex.experiments.planning.plan import Plan
from elmolex.formats.conllu import read_conllu
from elmolex.locations import PROJECT
from elmolex.segmentation.supplied import read_tokenization
from tests.support import PORTUGUESE, SPANISH, quick_config, run_in_process, study, write


def stages(plan, rule):
    return [stage for stage in plan.jobs.by_output.values() if stage.rule == rule]


def score(folder, plan, name):
    return json.loads((folder / plan.run / f"scores/{name}.json").read_text())


@pytest.mark.parametrize("name", STUDIES)
def test_a_shipped_study_is_planned_with_no_data(name):
    given = yaml.safe_load((PROJECT / f"config/{name}.yaml").read_text())
    plan = Plan(load_config(given, from_file=True))
    assert plan.config.experiment == name
    assert {target.system.partition("@")[0] for target in plan.targets} == set(given["systems"])


def test_the_udpipe_study_for_laptops_keeps_the_papers_networks():
    given = merged(shipped_config("epe"), shipped_config("epe-laptop"))
    plan = Plan(load_config(given, from_file=True))
    assert plan.config.experiment == "epe-laptop" and plan.warnings == []
    options = [stage.options for stage in stages(plan, "udpipe_parser")]
    assert [(one["iterations"], one["structured_interval"]) for one in options] == [(5, 8)] * 2


def test_the_ablation_shares_all_but_what_it_varies():
    plan = Plan(quick_config(**study("ablation")))
    rules = Counter(stage.rule for stage in plan.jobs.by_output.values())
    assert (rules["parser"], rules["language_model"], rules["predicted_tags"]) == (10, 4, 1)
    assert (rules["udpipe_tagger"], rules["tagger"], rules["parser_fold"]) == (1, 0, 0)
    variants = {
        (bool(s.lm_init), bool(s.elmo), bool(s.recipe.features.lexicon))
        for s in stages(plan, "parser")
    }
    assert len(variants) == 5 and {stage.seed for stage in stages(plan, "parser")} == {1, 2}


def test_a_system_that_needs_a_lexicon_is_left_out_without_one():
    plan = Plan(quick_config(**study("tagger", data={"es_sample": {"lexicon": None}}, seeds=[1])))
    assert set(plan.models) == {"udpipe_tagger", "cnn", "lstm"}


@pytest.fixture(scope="module")
def taggers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taggers")
    return folder, run_in_process(folder, **study("tagger", systems=["udpipe_tagger", "cnn"]))


def test_scoring_on_dev_selects_on_a_tenth_and_reads_no_test_file(taggers):
    folder, plan = taggers
    corpus = folder / plan.run / "stages/check_treebank/es_sample"

    def ids(*paths):
        return sorted(s.comment("sent_id") for path in paths for s in read_conllu(path))

    assert ids(corpus / "train.conllu", corpus / "dev.conllu") == ids(SPANISH["train"])
    assert len(ids(corpus / "dev.conllu")) == pytest.approx(len(ids(SPANISH["train"])) / 10, abs=1)
    record = score(folder, plan, "cnn/es_sample")
    assert record["metrics"] is None and SPANISH["test"].name not in record["data_checksums"]
    predicted = folder / plan.run / "predictions/cnn/es_sample/dev-gold-segmentation.conllu"
    gold, system = (
        [w.upos for s in read_conllu(p) for w in s.words] for p in (SPANISH["dev"], predicted)
    )
    accuracy = 100 * mean(a == b for a, b in zip(gold, system, strict=True))
    assert record["dev_gold_segmentation_metrics"]["UPOS"] == pytest.approx(accuracy, abs=0.005)


def test_a_tagger_has_no_tree_and_no_score_for_one(taggers):
    folder, plan = taggers
    assert not stages(plan, "parser") and not stages(plan, "udpipe_parser")
    assert "LAS" not in score(folder, plan, "cnn/es_sample")["dev_metrics"]
    (words,) = elmolex.load(folder / plan.models["cnn"][0]).parse("La casa es grande.")
    assert all(word["upos"] != "_" and word["head"] is None for word in words)


def test_seeds_give_a_mean_and_a_spread_but_udpipe_runs_once(taggers):
    folder, plan = taggers
    assert set(plan.models) == {"udpipe_tagger", "cnn", "cnn@seed2"}
    first, second = (score(folder, plan, f"{name}/es_sample") for name in ("cnn", "cnn@seed2"))
    assert (second["system"], second["seed"]) == ("cnn", 2)
    assert first["learning_curves"]["tagger"]["loss"] != second["learning_curves"]["tagger"]["loss"]
    upos = [record["dev_metrics"]["UPOS"] for record in (first, second)]
    text = Summary(folder / path for path in plan.scores).to_text()
    assert re.search(rf"cnn .* {rounded(mean(upos))} ± {rounded(stdev(upos))}", text)


def test_the_udpipe_study_merges_supplies_tokens_and_exports(tmp_path):
    # The other tool leaves punctuation attached.
    lines = [sentence.comment("text") for sentence in read_conllu(SPANISH["test"])]
    tokens = write(tmp_path / "tokens.txt", "\ufeff" + "\r\n".join(lines))
    data = {
        "es_sample": {"tokenization": tokens},
        "both": {"merge": ["es_sample", "pt_sample"], "test_sets": ["es_sample", "gl_sample"]},
    }
    plan = run_in_process(tmp_path, **study("epe", treebanks=["both"], data=data, seeds=[1]))
    assert len(stages(plan, "udpipe_parser")) == len(stages(plan, "word2vec")) == 1
    own, supplied = (score(tmp_path, plan, f"{s}/both@es_sample") for s in ("beam20", "supplied"))
    sizes = [len(list(read_conllu(path))) for path in (SPANISH["train"], PORTUGUESE)]
    assert (own["treebank"], own["test_set"]) == ("both", "es_sample")
    assert own["train_sentences"] == sum(sizes)
    assert own["gold_segmentation_metrics"] == supplied["gold_segmentation_metrics"]
    assert supplied["metrics"]["Sentences"] == 100 and "tokens.txt" in supplied["outside_resources"]

    for system, kind in (
        ("beam5", "test"),
        ("supplied", "test"),
        ("beam5", "test-gold-segmentation"),
    ):
        folder = tmp_path / plan.run / "predictions" / system / "both@es_sample"
        text = (folder / "test.txt").read_text()
        graphs = map(json.loads, (folder / f"{kind}.epe").read_text().splitlines())
        spans = dict.fromkeys((node["start"], node["end"]) for g in graphs for node in g["nodes"])
        forms = [t.row.form for s in read_conllu(folder / f"{kind}.conllu") for t in s.tokens()]
        assert [text[start:end] for start, end in spans] == forms
        assert system != "supplied" or forms == " ".join(lines).split()


def test_udpipe_starts_from_the_embeddings_of_each_seed(tmp_path):
    plan = run_in_process(tmp_path, **study("epe", systems=["beam5"]))
    first, second = (tmp_path / plan.models[name][0] for name in ("beam5", "beam5@seed2"))
    assert (first / "model.udpipe").read_bytes() != (second / "model.udpipe").read_bytes()
    with chdir(tmp_path):
        stage = stages(plan, "word2vec")[0]
        stage.execute(tmp_path / "again", 1)
        made = stages(plan, "udpipe_parser")[0].form_embeddings / "forms.vec"
        assert (tmp_path / "again/forms.vec").read_bytes() == made.read_bytes()


@pytest.mark.parametrize(
    ("tokens", "message"),
    [
        ("Hola ,\n`` mundo", r"line 2: the token is '``', but the text has '\"mundo\"'"),
        ("Hola ,", r"ends too soon; the text goes on with '\"mundo\"'"),
        ('Hola , " mundo "\nmás', "line 2: the token is 'más', but the text has ended"),
    ],
)
def test_a_tokenization_must_spell_the_text(tmp_path, tokens, message):
    with pytest.raises(ElmolexError, match=message):
        list(read_tokenization(write(tmp_path / "t.txt", tokens), "utf-8", 'Hola, "mundo"'))


@pytest.mark.parametrize("text", ["ni\xf1o", "nin\u0303o"])
@pytest.mark.parametrize("token", ["ni\xf1o", "nin\u0303o"])
def test_a_supplied_token_takes_the_texts_accents(tmp_path, text, token):
    (sentence,) = read_tokenization(write(tmp_path / "t.txt", f"{token} ."), "utf-8", f"{text}.")
    assert [word.form for word in sentence.words] == [text, "."]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"data": {"es_sample": {"test_sets": ["hu_szeged"]}}}, "hu_szeged-ud-test.conllu is not"),
        ({"treebanks": ["x"], "data": {"x": {"merge": ["x"]}}}, "or name a merged treebank"),
        ({"treebanks": ["x"], "data": {"x": {"merge": ["es_smple"]}}}, "mean 'es_sample'"),
        ({"settings": {"fast": {"tags_only": True}}}, "one network tags and parses"),
        ({"settings": {"fast": {"word2vec": {}}}}, "is for UDPipe's parser"),
        ({"seeds": [1, "x"]}, "seeds.1: .*integer"),
    ],
)
def test_mistakes_in_a_study(changes, message):
    with pytest.raises(ElmolexError, match=message):
        Plan(quick_config(**changes))
