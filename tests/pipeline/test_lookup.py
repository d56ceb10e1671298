from elmolex.experiments.planning.plan import Plan
from elmolex.formats.sentence import Row
from elmolex.lexicon.lexicon import Analysis, Lexicon
from elmolex.pipeline.lookup import look_up
from tests.support import SAMPLE, SPANISH, quick_config


def test_the_analysis_that_agrees_best_gives_the_lemma_and_features():
    entries = [
        ("cantas", "cantar", "VERB", "Mood=Ind|Person=2"),
        ("cantas", "cantir", "VERB", "Mood=Sub|Person=2"),
        ("cantas", "canta", "NOUN", "_"),
    ]
    lexicon = Lexicon.from_entries((entry[0], Analysis.of(*entry)) for entry in entries)
    words = [
        Row("1", "Cantas", "cantas", "VERB", feats="Mood=Sub|Person=3"),
        Row("2", "cantas", "cantas", "NOUN", feats="Number=Plur"),
        Row("3", "cantas", "cantas", "ADJ"),
    ]
    look_up(words, lexicon)
    expected = [("cantir", "Mood=Sub|Person=2"), ("canta", "Number=Plur"), ("cantas", "_")]
    assert [(word.lemma, word.feats) for word in words] == expected


def test_only_a_language_with_no_treebank_looks_its_words_up():
    data = {"xx": {"test": SPANISH["test"], "lexicon": SAMPLE / "lexicons/es.conllul"}}
    plan = Plan(quick_config(treebanks=["xx", "es_sample"], systems=["best"], data=data))
    models = [plan.jobs.by_output[model] for model in plan.models["best"]]
    assert [(one.looks_up, bool(one.lexicon)) for one in models] == [(True, True), (False, True)]
