import elmolex
from elmolex.store.finding import find_model


def test_titles_end_no_sentence_and_a_common_word_is_read_as_a_name():
    (sentence,) = elmolex.load("en").parse("Mr. Bennet met Dr. Grant in 1813.")
    assert [(w["lemma"], w["upos"], w["head"], w["deprel"]) for w in sentence] == [
        ("Mr.", "PROPN", 3, "nsubj"),
        ("Bennet", "PROPN", 1, "flat"),
        ("meet", "VERB", 0, "root"),
        ("Dr.", "PROPN", 3, "obj"),
        ("Grant", "PROPN", 4, "flat"),
        ("in", "ADP", 7, "case"),
        ("1813", "NUM", 3, "obl"),
        (".", "PUNCT", 3, "punct"),
    ]


def test_commands_questions_irregular_verbs_and_graphs():
    text = "Whisk the eggs. Why did the engine stall? He fled and slew the dragon."
    command, question, story = elmolex.load("en").parse(text)
    assert [(w["upos"], w["deprel"]) for w in (command[0], question[4])] == [("VERB", "root")] * 2
    assert [word["lemma"] for word in story if word["upos"] == "VERB"] == ["flee", "slay"]
    assert story[0]["deps"] == [("nsubj", 2), ("nsubj", 4)]


def test_a_typo_in_training_does_not_split_plurals():
    text = "The winners prizes and the monitors fees, I dont know, are the diners favors."
    (sentence,) = elmolex.load("en").parse(text, stop_after="tokenize")
    assert [word["form"] for word in sentence if isinstance(word["id"], tuple)] == ["dont"]


def test_it_is_small_and_carries_its_licence():
    folder = find_model("en")
    assert sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) <= 10**7
    assert all("CC BY-SA 4.0" in text or "by-sa/4.0" in text for text in _notices(folder))
    assert all("Princeton University" in text for text in _notices(folder))


def _notices(folder):
    return [(folder / name).read_text(encoding="utf-8") for name in ("LICENSE", "README.md")]
