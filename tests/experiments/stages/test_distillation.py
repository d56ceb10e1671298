"""A student of another system, of a named model, and of a teacher alone."""

from collections import Counter
from contextlib import chdir
from itertools import islice

import pytest

import elmolex
from elmolex.errors import ElmolexError
from elmolex.evaluation.score_file import read_score
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.stages.overlap import without_sentences
from elmolex.formats.conllu import read_conllu
from elmolex.formats.rawtext import rebuild_text
from elmolex.lexicon.vectors import Vectors
from elmolex.store.folder import VECTORS
from elmolex.store.network import read_description
from elmolex.training.distillation import MOST_WORDS_IN_MEMORY, Curriculum, DistillationSettings
from elmolex.training.labelled import LabelledText
from elmolex.training.settings import TrainingSettings
from tests.experiments.stages.test_honesty import execute
from tests.release.test_stored import TINY
from tests.support import PORTUGUESE, SPANISH, assert_valid, quick_config, sentences_of, write

TEST = list(read_conllu(SPANISH["test"]))
LEAKED = max(TEST, key=lambda sentence: len(sentence.words))


def state_of(model):
    return read_description(model / "parser").state


def student_config(teacher, data, **changes):
    settings = {"student": {"preset": "fast", "teacher": str(teacher)}} | changes.pop(
        "settings", {}
    )
    return quick_config(
        treebanks=[*data], systems=["student"], data=data, settings=settings, **changes
    )


@pytest.fixture
def text(tmp_path):
    return write(tmp_path / "raw.txt", rebuild_text([*read_conllu(PORTUGUESE), LEAKED]))


def test_a_student_of_another_system(tmp_path, text, encoder, caplog):
    caplog.set_level("INFO", "elmolex")
    tiny = {"best": {"transformer": {"model": str(encoder)}}}
    with chdir(tmp_path):
        plan = Plan(student_config("best", {"es_sample": {"raw_text": text}}, settings=tiny))
        execute(plan, [*plan.scores, *plan.overlaps])
        (model,), score = plan.models["student"], read_score(plan.scores[0])
        (labels,) = plan.run.glob("stages/collect_labels/*")
        labelled = "".join(s.spelled_text() for s in LabelledText(labels).sample(10**6, 1))
        assert (
            "sentence(s) are left out" in caplog.text
            and plan.overlaps[0].read_text().count("\n") == 1
        )
        assert LEAKED.spelled_text()[:20].replace(" ", "") not in labelled.replace(" ", "")
        assert score.pretrained == [encoder.name] and not plan.warnings
        assert score.teacher["system"] == "best" and [*score.teacher["text"]] == ["raw.txt"]
        card = (model / "README.md").read_text()
        assert "model-labelled words of raw.txt" in card
        assert not [name for name in score.outside_resources if name.endswith(".conllu")]

        stored = state_of(model)
        gold = {word.form for sentence in read_conllu(SPANISH["train"]) for word in sentence.words}
        assert {form for form, _, _ in stored.lemmas.dictionary} <= gold
        assert "não" in stored.vocabularies["word"] and "não" not in gold

        further = {"es_sample": {"start_from": model.absolute()}}
        again = Plan(quick_config(treebanks=[*further], systems=["fast"], data=further))
        assert again.jobs.by_output[again.models["fast"][0]].manifest.pretrained == [encoder.name]


def test_a_student_reads_files_and_folders_and_credits_them(tmp_path, text, model_folder):
    (tmp_path / "more").mkdir()
    write(tmp_path / "more/otters.txt", "La nutria nada. La nutria come.")
    credit = {"name": "Otter tales", "licence": "CC0", "contributors": "a *model*"}
    data = {"es_sample": {"raw_text": [text, tmp_path / "more"], "credits": [credit]}}
    with chdir(tmp_path):
        plan = Plan(student_config(model_folder, data))
        execute(plan, plan.models["student"])
        (model,) = plan.models["student"]
        card, words = (model / "README.md").read_text(), state_of(model).vocabularies["word"]
    assert {"nutria", "não"} <= {*words} and not plan.warnings
    assert "words of raw.txt, otters.txt." in card and card.count("otters.txt") == 1
    assert "| Otter tales | CC0 | a \\*model\\* |" in " ".join(card.split())


def test_a_student_needs_no_treebank(tmp_path, text, run):
    with chdir(tmp_path):
        plan = Plan(student_config(run / "models/paper/es_sample", {"xx": {"raw_text": text}}))
        execute(plan, plan.models["student"])
        (model,) = plan.models["student"]
        assert not state_of(model).lemmas.dictionary
        parsed = elmolex.load(model).parse("Ela não come peixe.").to_conllu()
    assert all(word.lemma != "_" for sentence in sentences_of(parsed) for word in sentence.words)
    assert_valid(parsed, tmp_path)


@pytest.mark.parametrize(
    ("teacher", "given", "cause"),
    [
        ("student", {}, "would teach itself"),
        ("nowhere/at/all", {}, "not a model folder"),
        ("fast", {"raw_text": None}, "no text for it to label"),
        (None, {"cross_validate": 2}, "may have trained on any fold"),
    ],
)
def test_a_student_that_cannot_be_taught_is_refused(text, model_folder, teacher, given, cause):
    with pytest.raises(ElmolexError, match=cause):
        Plan(student_config(teacher or model_folder, {"es_sample": {"raw_text": text} | given}))


def test_each_fold_of_a_student_has_a_teacher_of_that_fold(text):
    plan = Plan(student_config("fast", {"es_sample": {"raw_text": text, "cross_validate": 2}}))
    (folds,) = plan.folds.values()
    for fold in folds:
        stages = map(plan.jobs.by_output.get, plan.jobs.leading_to(fold.model))
        read = {c.folder for stage in stages if "parser" in stage.rule for c in stage.corpora}
        assert read == {plan.run / "stages/split_fold" / fold.model.name}


@pytest.mark.parametrize("holds_out", [True, False])
def test_a_held_out_tenth_that_the_teacher_trained_on_counts_as_seen(
    tmp_path, text, monkeypatch, holds_out
):
    monkeypatch.chdir(tmp_path)
    own = {"student": {"preset": "fast", "teacher": "fast", "hold_out": True}}
    settings = own | {"fast": {"hold_out": holds_out}}
    plan = Plan(student_config("fast", {"pt_sample": {"raw_text": text}}, settings=settings))
    score = plan.jobs.by_output[plan.scores[0]]
    execute(plan, score.gold)
    assert score._overlap()["seen"]["dev"] == (0 if holds_out else 100)


def test_a_student_with_no_treebank_can_have_vectors(tmp_path, text, monkeypatch):
    monkeypatch.chdir(tmp_path)
    vectors = write(tmp_path / "a.vec", "1 2\nnão 0.5 1\n")
    teacher = TINY / "models/fast-es_sample"
    plan = Plan(student_config(teacher, {"xx": {"raw_text": text, "vectors": vectors}}))
    compiled = plan.jobs.by_output[plan.models["student"][0]].vectors
    execute(plan, [compiled])
    assert Vectors.load(compiled / VECTORS).find("não") is not None


def test_a_test_sentence_is_left_out_however_the_teacher_splits_it(monkeypatch):
    monkeypatch.setattr("elmolex.experiments.stages.overlap._SENTENCES_AT_ONCE", 1)
    texts = ["Dijo :", "ella NO", "come pan hoy .", "Ella no", "Sí", "Sí , sí"]
    unwanted = ["Ella no come pan hoy .", "sí"]

    def as_sentences(lines):
        rows = ([f"{i}\t{w}" + "\t_" * 8 for i, w in enumerate(line.split(), 1)] for line in lines)
        return sentences_of("".join("\n".join(own) + "\n\n" for own in rows))

    kept = list(without_sentences(as_sentences(texts), as_sentences(unwanted), left_out := []))
    assert [one.spelled_text() for one in kept] == ["Dijo :", "Ella no", "Sí , sí"]
    assert len(left_out) == 3


def test_portions_read_all_labels_before_any_again(tmp_path, monkeypatch):
    monkeypatch.setattr("elmolex.training.labelled._BLOCK_WORDS", 20)
    sentences = list(read_conllu(PORTUGUESE))
    LabelledText.write(sentences, tmp_path)
    labelled = LabelledText(tmp_path)
    portions = [list(one) for one in islice(labelled.portions(labelled.words / 4, 1), 8)]
    seen = Counter(sentence.comment("sent_id") for portion in portions for sentence in portion)
    assert len(seen) == len(sentences) and set(seen.values()) == {2}
    assert max(map(len, portions)) < len(sentences) / 2


@pytest.mark.parametrize("gold", [0, 300, 50_000])
@pytest.mark.parametrize("labelled", [100, 200_000, 10_000_000])
def test_any_text_is_read_whole_in_bounded_memory_and_gold_more_often(gold, labelled):
    schedule = TrainingSettings(schedule="linear", max_epochs=None)
    mixed, words, epochs = Curriculum.of(DistillationSettings(), schedule, gold, labelled)
    assert words <= MOST_WORDS_IN_MEMORY and mixed * words >= labelled - 1
    assert epochs > mixed * words / labelled if gold else epochs == mixed
