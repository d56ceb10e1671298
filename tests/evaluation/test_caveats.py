import json

from tests.support import conllu, write

GOLD = """
    1 Bees {lemma} NOUN N Number=Plur 2 subj
    2 keep {lemma} VERB V _ 0 root
    3 humming {lemma} VERB V _ 2 {relation}
"""


def evaluated(cli, tmp_path, lemma, relation):
    gold = write(tmp_path / "gold", conllu(GOLD.format(lemma=lemma, relation="comp:pred@x")))
    system = write(tmp_path / "system", conllu(GOLD.format(lemma="a", relation=relation)))
    result = cli("evaluate", gold, system, "--json")
    return json.loads(result.stdout), result.stderr


def test_subtypes_get_a_note_and_a_score_of_their_own(cli, tmp_path):
    scores, notes = evaluated(cli, tmp_path, "a", "comp:obj")
    assert scores["LAS"] == 100 and "with whole labels, LAS is 66.67" in notes
    assert evaluated(cli, tmp_path, "a", "comp:pred@x")[1] == ""


def test_missing_gold_lemmas_get_a_note(cli, tmp_path):
    scores, notes = evaluated(cli, tmp_path, "_", "comp:pred@x")
    assert scores["Lemmas"] == 100 and "the gold file has no lemmas" in notes
