"""No test sentence reaches training unnoticed, and no score replaces one from other data."""

import json
from contextlib import chdir

import pytest

from elmolex.evaluation.score_file import read_score
from elmolex.experiments.planning.plan import Plan
from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.segmentation.learned import Knowledge
from tests.conftest import SYSTEMS
from tests.experiments.stages.test_external import FROM_TEXT, with_external
from tests.release.test_stored import RELEASES
from tests.support import PORTUGUESE, SAMPLE, SPANISH, conllu, quick_config, run_in_process, write


def execute(plan, outputs):
    wanted = plan.jobs.leading_to(*outputs)
    for output, stage in plan.jobs.by_output.items():
        if output in wanted and not output.exists():
            stage.execute(output, 1)


@pytest.mark.parametrize("system", SYSTEMS)
def test_canary_another_test_file_leaves_the_weights_as_they_are(run, encoder, tmp_path, system):
    tiny = {"best": {"transformer": {"model": str(encoder)}}}
    data = {"es_sample": {"test": PORTUGUESE}}
    with chdir(tmp_path):
        plan = Plan(
            quick_config(treebanks=["es_sample"], systems=[system], data=data, settings=tiny)
        )
        execute(plan, plan.models[system])
    before, after = (
        json.loads((folder / f"models/{system}/es_sample/model.json").read_text())["files"]
        for folder in (run, tmp_path / plan.run)
    )
    assert before == after != {}


def test_no_model_on_any_route_waits_for_a_job_that_reads_a_test_file():
    settings = {"theirs": {"external": FROM_TEXT}}
    plan = Plan(quick_config(systems=[*SYSTEMS, "theirs"], settings=settings))
    models = [model for models in plan.models.values() for model in models]
    read = {path for job in plan.jobs.leading_to(*models) for path in plan.jobs.outside_files(job)}
    assert len(models) == 15 and SPANISH["train"] in read
    assert not [path for path in read if "test" in path.name]


def with_leak(path, source, leaked):
    """In another case and spacing."""
    leaked.comments, leaked.rows[0].form = [], leaked.rows[0].form.upper()
    for row in leaked.rows:
        row.misc = "_"
    write_conllu(path, [*read_conllu(source), leaked])
    return path


def texts(*paths):
    return {"".join(one.spelled_text().lower().split()) for p in paths for one in read_conllu(p)}


def learnt(plan, system):
    """What the checked corpora behind the first treebank's model hold."""
    stages = plan.jobs.by_output
    needed = plan.jobs.leading_to(plan.models[system][0])
    execute(plan, corpora := [job for job in needed if stages[job].rule == "check_treebank"])
    return texts(*(path for corpus in corpora for path in corpus.glob("*.conllu")))


BORROWING = {
    "mix_dir": ("best", {}, {"mix_dir": "."}),
    "a source": ("paper", {"sources": "zz_other"}, {}),
    "a lender": ("fast", {"language": "zz"}, {}),
    "related": ("best", {"language": "zz", "train": SPANISH["train"]}, {}),
    "a second file": ("fast", {"train": [SPANISH["train"], "zz_other-ud-train.conllu"]}, {}),
    "merged": ("udpipe", {"merge": ["es_sample", "zz_other"]}, {}),
}


@pytest.mark.parametrize("way", BORROWING)
@pytest.mark.parametrize("key", ["test", "test_sets"])
def test_a_scored_sentence_is_taken_out_of_borrowed_data(tmp_path, monkeypatch, way, key):
    monkeypatch.chdir(tmp_path)
    *_, leaked = read_conllu(SPANISH["test"])
    other = with_leak(tmp_path / "zz_other-ud-train.conllu", PORTUGUESE, leaked)
    system, files, changes = BORROWING[way]
    scored = {"test": SPANISH["test"]}
    if key == "test_sets":
        scored = {"test": SAMPLE / "UD_Galician-Sample/gl_sample-ud-test.conllu", key: "es_sample"}
    data = {"xx": files | scored} | ({} if changes else {"zz_other": {"train": other}})
    plan = Plan(quick_config(treebanks=list(data), systems=[system], data=data, **changes))
    trained_on = learnt(plan, system)
    assert texts(PORTUGUESE) <= trained_on and not trained_on & texts(SPANISH["test"])
    if not changes:
        alone = Plan(quick_config(treebanks=["zz_other"], systems=["fast"], data=data))
        assert texts(other) == learnt(alone, "fast")


def test_a_scored_sentence_is_taken_out_of_raw_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    second = list(read_conllu(SPANISH["test"]))[1].comment("text").replace(" ", "\n", 2)
    text = write(tmp_path / "more.txt", f"Antes.\n\n{second}\n\nDespués.")
    data = {"es_sample": {"raw_text": text}}
    plan = Plan(quick_config(systems=["paper"], treebanks=["es_sample"], data=data))
    (job,) = (job for job in plan.needed if plan.jobs.by_output[job].rule == "segment_raw_text")
    execute(plan, [job])
    assert texts(job / "train.conllu") == {"antes.", "después."}


def test_raw_text_teaches_abbreviations_but_not_by_its_scored_sentences(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scored = "Vino el Ilmo. Pérez con el pan"
    rows = "\n".join(
        f"{n} {form} _ X _ _ {n - 1} {'dep' if n > 1 else 'root'}"
        for n, form in enumerate(scored.split(), 1)
    )
    text = write(tmp_path / "more.txt", f"{scored}. El Excmo. Ruiz lo tomó. " * 5)
    data = {"es_sample": {"raw_text": text, "test": write(tmp_path / "t.conllu", conllu(rows))}}
    plan = Plan(quick_config(systems=["fast"], treebanks=["es_sample"], data=data))
    (job,) = (job for job in plan.needed if plan.jobs.by_output[job].rule == "segmenter")
    execute(plan, [job])
    assert Knowledge.load(job / "network").conventions.abbreviations == {"excmo"}


def words(sentences):
    return sum(len(sentence.words) for sentence in sentences)


def test_the_share_of_a_treebanks_own_split_is_stored_and_listed(tmp_path, caplog):
    test, dev = (list(read_conllu(SPANISH[split])) for split in ("test", "dev"))
    write_conllu(train := tmp_path / "train", [*read_conllu(SPANISH["train"]), test[2], dev[0]])
    plan = run_in_process(
        tmp_path, **with_external(FROM_TEXT, data={"es_sample": {"train": train}})
    )
    share = round(100 * words(test[2:3]) / words(test), 2)
    assert read_score(tmp_path / plan.scores[0]).seen == {"test": share}
    assert (tmp_path / plan.overlaps[0]).read_text().splitlines()[1:] == ["3\tes_sample"]
    assert f"1 of the {len(test)} scored sentences of es_sample" in caplog.text
    data = {"xx": {"train": train, "dev": SPANISH["dev"]}}
    plan = run_in_process(tmp_path, **with_external(FROM_TEXT, data=data, treebanks=["xx"]))
    share = round(100 * words(dev[:1]) / words(dev), 2)
    assert read_score(tmp_path / plan.scores[0]).seen == {"dev": share}


@pytest.mark.parametrize(
    ("release", "seen", "unchecked"), [(RELEASES[1], 100, []), (RELEASES[0], 0, ["fast-es_sample"])]
)
def test_what_a_model_that_was_handed_in_has_seen_is_stored(tmp_path, release, seen, unchecked):
    """The stored models were trained on the sample's dev set."""
    start = release / "models/fast-es_sample"
    data = {"xx": {"train": PORTUGUESE, "test": SPANISH["dev"], "start_from": start}}
    plan = run_in_process(tmp_path, treebanks=["xx"], systems=["fast"], data=data)
    score = read_score(tmp_path / plan.scores[0])
    assert (score.seen, score.unchecked) == ({"test": seen}, unchecked)


def test_a_clean_run_has_seen_nothing_and_counts_what_it_trained_on(run):
    given = len(list(read_conllu(PORTUGUESE)))
    fast, paper = (read_score(run / f"scores/{one}/pt_sample.json") for one in ("fast", "paper"))
    held_out = len(list(read_conllu(run / "data/pt_sample/dev.conllu")))
    assert (fast.train_sentences, paper.train_sentences) == (given, given - held_out)
    assert paper.seen == {"test": 0, "dev": 0} and paper.timed == "process"


@pytest.mark.parametrize("system", SYSTEMS[:3])
def test_too_few_sentences_give_no_dev_figure(tmp_path, caplog, system):
    caplog.set_level("INFO", "elmolex")
    write_conllu(train := tmp_path / "train", list(read_conllu(SPANISH["train"]))[:8])
    data = {"xx": {"train": train, "test": SPANISH["test"]}}
    plan = run_in_process(tmp_path, treebanks=["xx"], systems=[system], data=data)
    score = read_score(tmp_path / plan.scores[0])
    assert score.dev_metrics is None and score.train_sentences == 8
    assert not any(curve.dev for curve in score.learning_curves.values())
    assert "dev " not in caplog.text


def test_fast_takes_a_udpipe_model_that_only_tokenizes(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tokenizer = next(run.glob("stages/udpipe_tokenizer/es_sample*/model.udpipe"))
    data = {"es_sample": {"udpipe_model": tokenizer}}
    plan = Plan(quick_config(treebanks=["es_sample"], systems=["fast"], data=data))
    execute(plan, plan.scores)
    score = read_score(plan.scores[0])
    assert score.metrics["LAS"] > 0 and score.unchecked == ["model.udpipe"]


def test_a_score_says_its_precision_and_its_pretraining(run):
    for system in SYSTEMS:
        score = read_score(run / f"scores/{system}/es_sample.json")
        assert bool(score.pretrained) == ("transformer" in score.precision) == (system == "best")
        assert score.precision[:4] in (["int8"] if system == "fast" else ["fp32", "bf16"])
        assert score.release is None


def test_a_treebank_that_also_lends_still_loses_the_sentences_of_its_test_sets(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    *_, leaked = read_conllu(SPANISH["test"])
    other = with_leak(tmp_path / "other.conllu", PORTUGUESE, leaked)
    data = {
        "xx": {"train": [SPANISH["train"], other], "test_sets": "es_sample"},
        "yy": {"test": SAMPLE / "UD_Galician-Sample/gl_sample-ud-test.conllu"},
    }
    plan = Plan(quick_config(treebanks=list(data), systems=["fast"], data=data))
    trained_on = learnt(plan, "fast")
    assert texts(PORTUGUESE) <= trained_on and not trained_on & texts(SPANISH["test"])
