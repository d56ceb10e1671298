import json
from collections import Counter

import pytest
import yaml

from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import Config, load_config
from elmolex.experiments.config.systems import resolve_system
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.stages.data import ConcatenateSources, Source, source_of
from elmolex.formats.conllu import read_conllu
from elmolex.locations import PROJECT
from elmolex.segmentation.settings import UDPipeSettings
from elmolex.treebanks.catalogue import CATALOGUE, read_catalogue
from elmolex.treebanks.routes import Route, choose_route
from tests.support import SAMPLE, SPANISH, quick_config, write


def planned(**changes):
    return Plan(quick_config(**changes)).jobs.by_output


def rules(jobs):
    return Counter(stage.rule for stage in jobs.values())


def paper(**settings):
    return {"settings": {"paper": settings}}


@pytest.mark.parametrize(
    ("sentences", "has_dev", "has_sources", "route"),
    [
        (51, True, True, Route.DEV),
        (51, False, True, Route.FOLDS),
        (50, True, True, Route.TRANSFER),
        (0, False, True, Route.TRANSFER),
        (30, False, False, Route.FOLDS),
    ],
)
def test_routes(sentences, has_dev, has_sources, route):
    assert choose_route(sentences, has_dev, has_sources) == route


def test_the_catalogue_sends_the_treebanks_of_table_1_to_transfer():
    entries = read_catalogue().values()
    routes = Counter(choose_route(e.train_sentences, e.dev_sentences, True) for e in entries)
    assert routes == {Route.DEV: 61, Route.FOLDS: 7, Route.TRANSFER: 14}
    assert all(bool(e.sources) == (e.train_sentences <= 50) for e in entries)


def test_the_catalogue_may_come_from_a_spreadsheet_and_is_checked(tmp_path):
    text = CATALOGUE.read_text()
    saved = "\ufeff" + text.replace("tr_imst,ug_udt\n", '"tr_imst, ug_udt" \n\t\t\n')
    assert read_catalogue(write(tmp_path / "c", saved.replace("\n", "\r\n"))) == read_catalogue()
    with pytest.raises(ElmolexError, match=r"line \d+: .*'fi_tbt'; did you mean 'fi_tdt'"):
        read_catalogue(write(tmp_path / "c", text.replace("\tfi_tdt\n", "\tfi_tbt\n")))


def test_the_paper_preset_is_appendix_a():
    system = resolve_system("paper", {}, UDPipeSettings())
    recipes = system.parser, system.language_model, system.tagger
    assert [(r.encoder.layers, r.encoder.size) for r in recipes] == [(3, 512), (3, 150), (2, 400)]
    assert [r.encoder.recurrent_dropout for r in recipes] == [0.33, 0.33, 0.5]
    assert [r.training.epochs_for(900, 20_000) for r in recipes] == [1000, 80, 1000]
    assert [r.training.batch_size_for(900) for r in recipes] == [8, 8, 12]
    for training in (recipe.training for recipe in recipes):
        assert (training.learning_rate, training.betas, training.clip) == (0.001, (0.9, 0.9), 5)
        assert (training.patience, training.decay, training.averaging) == (10, 0.75, 0)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"treebank": ["a"]}, "unknown key 'treebank'; did you mean 'treebanks'"),
        ({"treebanks": ["hu_szegd"]}, "did you mean 'hu_szeged'"),
        ({"treebanks": ["hu_szeged"]}, "hu_szeged-ud-train.conllu is not in"),
        ({"treebanks": ["../x"]}, "cannot name a folder"),
        ({"data": {"es_sample": {"group": "all"}}}, "already names a ranking"),
        ({"systems": ["papre"]}, "did you mean 'paper'"),
        ({"seed": "x"}, "seed: .*integer"),
        ({"udpipe": {"tagger": {"iteration": 1}}}, "did you mean 'iterations'"),
        (paper(parser={"encoder": {"layer": 1}}), "parser.encoder: .*did you mean 'layers'"),
        (paper(language_model={"encoder": {"size": 7}}), "must be twice"),
        (paper(tagger={"heads": {"tags": {"columns": ["upos"]}}}), "the parser reads xpos"),
        ({"settings": {"mine": {}}}, "must name its `preset`"),
        ({"settings": {"a": {"preset": "b"}, "b": {"preset": "a"}}}, "circle"),
    ],
)
def test_a_mistake_is_named(changes, message):
    with pytest.raises(ElmolexError, match=message):
        planned(**changes)


def test_yaml_no_is_norwegian():
    train = json.dumps(str(SPANISH["train"]))
    text = f"treebanks: [no]\ndata:\n  no: {{language: no, train: {train}}}"
    config = load_config(yaml.safe_load(text), from_file=True)
    assert Plan(config).targets[0].treebank.language == "no"


def test_real_data_does_not_inherit_the_samples_sizes():
    config = load_config({"ud_root": SAMPLE, "treebanks": "es_sample"}, from_file=False)
    system = resolve_system("paper", config.settings, config.udpipe)
    assert (config.experiment, system.parser.encoder.size) == ("conll18", 512)
    assert config.udpipe.parser == {}


def test_a_parser_setting_changes_no_earlier_job():
    before, after = planned(), planned(**paper(parser={"encoder": {"size": 9}}))
    changed = {path: stage for path, stage in after.items() if before.get(path) != stage}
    assert set(rules(changed)) == {
        "parser", "parser_fold", "estimate_epochs", "transfer_parser", "assemble_model", "score",
    }  # fmt: skip


def test_systems_share_the_stages_that_they_have_in_common():
    vanilla = {"preset": "paper", "parser": {"features": {"elmo": False, "lexicon": "none"}}}
    jobs = planned(treebanks=["es_sample"], systems=["paper", "v"], settings={"v": vanilla})
    counts = rules(jobs)
    assert [counts[r] for r in ("udpipe_tokenizer", "tagger", "parser")] == [1, 1, 2]


def test_fast_trains_one_network_and_a_tokenizer():
    plan = Plan(quick_config(treebanks=["pt_sample"], systems=["fast"]))
    ((model,),) = plan.models.values()
    needed = {path.parent.name for path in plan.jobs.by_output[model].jobs}
    assert needed == {"check_treebank", "compile_lexicon", "segmenter", "parser"}


def with_second_target(sources):
    data = {"ast_x": {"test": SPANISH["test"], "sources": sources}}
    return planned(treebanks=["gl_sample", "ast_x"], systems=["paper"], data=data)


def test_targets_with_the_same_sources_share_one_parser():
    assert rules(with_second_target(["pt_sample", "es_sample"]))["transfer_parser"] == 1
    assert rules(with_second_target(["es_sample"]))["transfer_parser"] == 2


def test_a_transfer_parser_is_delexicalized_and_never_trained_on_its_target():
    jobs = with_second_target("mixed")
    parsers = [stage for stage in jobs.values() if stage.rule == "transfer_parser"]
    joined = [jobs[corpus.folder] for stage in parsers for corpus in stage.corpora]
    assert [stage.sentences for stage in joined] == [None, 300]
    for stage, sources in zip(parsers, joined, strict=True):
        features = stage.recipe.features
        assert not (features.word or features.characters or features.elmo)
        assert [source.folder.name[:2] for source in sources.corpora] == ["es", "pt"]
        assert [lexicon.name[:2] for lexicon in stage.lexicons] == ["es", "pt"]


def test_the_concatenation_samples_each_source_and_names_it(tmp_path):
    for split in ("train", "dev"):
        write(tmp_path / f"{split}.conllu", SPANISH[split].read_bytes())
    corpora = Source(folder=tmp_path, whole=True), Source(folder=tmp_path)
    train, dev = (len(list(read_conllu(SPANISH[split]))) for split in ("train", "dev"))

    def counts(limit):
        output = tmp_path / f"joined{limit}"
        ConcatenateSources(corpora=corpora, sentences=limit, seed=1).execute(output, 1)
        files = output / "train.conllu", output / "dev.conllu"
        return [Counter(map(source_of, read_conllu(file))) for file in files]

    assert counts(None) == [{0: train + dev, 1: train}, {1: dev}]
    assert counts(20) == [{0: 20, 1: 20}, {1: 2}]


def test_the_schema_for_editors_is_current():
    stored = json.loads((PROJECT / "workflow/schemas/config.schema.json").read_text())
    assert stored["properties"].keys() == Config.model_fields.keys()
    for name, definition in Config.model_json_schema()["$defs"].items():
        assert stored["$defs"][name]["properties"].keys() == definition["properties"].keys()


def test_a_named_model_needs_no_training_data():
    model = PROJECT / "tests/release/b81f5d2/models/udpipe-es_sample/model.udpipe"
    data = {"x": {"test": SPANISH["test"], "udpipe_model": model}}
    jobs = rules(planned(treebanks=["x"], systems=["udpipe"], data=data))
    assert jobs["score"] == 1 and not jobs["udpipe_tagger"]


def test_extra_text_is_checked_before_training():
    plan = Plan(quick_config(data={"es_sample": {"raw_text": SPANISH["dev"]}}))
    assert "check_raw_text" in [path.parent.name for path in plan.needed]


def test_groups_make_do_with_a_partial_release_and_listed_sources_do_not(tmp_path, caplog):
    for name in ("tr_imst-ud-train", "ga_idt-ud-train", "en_pud-ud-test"):
        write(tmp_path / f"{name}.conllu", SPANISH["train"].read_bytes())
    write(tmp_path / "kk_ktb-ud-train.conllu", SPANISH["dev"].read_bytes())
    given = {
        "ud_root": tmp_path,
        "systems": ["fast"],
        "data": {"en_pud": {"sources": "mixed", "udpipe_from": "mixed"}},
    }
    with pytest.raises(ElmolexError, match="kk_ktb borrows from ug_udt, which ud_root lacks"):
        Plan(load_config(given, from_file=False))
    given["data"]["kk_ktb"] = {"sources": "tr_imst"}
    plan = Plan(load_config(given, from_file=False))
    sources = {target.treebank.code: target.treebank.files.sources for target in plan.targets}
    assert sources == {
        "tr_imst": None,
        "ga_idt": None,
        "en_pud": ("mixed",),
        "kk_ktb": ("tr_imst",),
    }
    assert len(plan.absent) == 78 and "lacks 78 treebanks" in caplog.text
    given["data"]["kk_ktb"] = {"sources": "ug_udt"}
    with pytest.raises(ElmolexError, match="ug_udt-ud-train.conllu is not in"):
        Plan(load_config(given, from_file=False))


@pytest.mark.parametrize("key", ["lexicon", "vectors", "udpipe_model"])
def test_a_folder_that_lacks_what_the_catalogue_names_is_refused(tmp_path, key):
    write(tmp_path / "ga_idt-ud-train.conllu", SPANISH["train"].read_bytes())
    option = f"{key.removesuffix('_model')}_dir"
    given = {"ud_root": tmp_path, "treebanks": ["ga_idt"], "systems": ["paper"], option: tmp_path}
    with pytest.raises(ElmolexError, match=f"{option}: .* has no .*data.ga_idt.{key}"):
        Plan(load_config(given, from_file=False))
    assert Plan(load_config(given | {"data": {"ga_idt": {key: None}}}, from_file=False)).scores


def test_a_further_test_set_that_the_release_lacks_is_refused(tmp_path):
    (root := tmp_path / "ud-treebanks-v2.15").mkdir()
    write(root / "ja_gsd-ud-train.conllu", SPANISH["train"].read_bytes())
    given = {
        "ud_root": root,
        "treebanks": ["ja_gsd"],
        "data": {"ja_gsd": {"test_sets": "ja_modern"}},
    }
    with pytest.raises(ElmolexError, match="data.ja_gsd.test_sets: ja_modern"):
        Plan(load_config(given, from_file=False))


def test_a_borrower_changes_no_job_of_its_source():
    data = {"x": {"test": SPANISH["dev"], "sources": ["es_sample"]}}
    alone = Plan(quick_config(treebanks=["es_sample"]))
    both = Plan(quick_config(treebanks=["es_sample", "x"], data=data)).jobs
    assert all(both.by_output[job] == alone.jobs.by_output[job] for job in alone.needed)
    order = {job: place for place, job in enumerate(both.by_output)}
    assert all(order.get(one, -1) < order[job] for job in order for one in both.inputs(job))


def test_errors_are_analysed_on_the_split_of_the_headline_score():
    data = {"es_sample": {"cross_validate": 2}}
    plan = Plan(quick_config(treebanks=[*data], systems=["fast"], data=data, evaluate_on="dev"))
    (analysis,) = plan.jobs.by_output[plan.page].analyses
    assert plan.jobs.by_output[analysis].predicted.name == "cv.conllu"


def test_two_different_jobs_cannot_have_one_name():
    plan = Plan(quick_config())
    assert plan.jobs.add(plan.recorder.model_copy(), "record") == plan.record
    with pytest.raises(AssertionError, match="two different jobs"):
        plan.jobs.add(plan.recorder, "summary.tsv")
