"""What a model holds of its training text and of the machine."""

import json

import pytest
import torch

from elmolex.formats.conllu import read_conllu
from elmolex.formats.private import disguised, is_private, without_paths
from elmolex.lexicon.lexicon import Analysis, Lexicon
from elmolex.network.initialisation import start_from_model
from elmolex.pipeline.neural.batch import Example
from elmolex.segmentation.training_text import TrainingText
from elmolex.segmentation.udpipe import UDPipe
from elmolex.segmentation.udpipe_training import train_udpipe
from elmolex.store.finding import find_model
from elmolex.store.network import State, read_description
from elmolex.store.trained_on import record_training
from elmolex.training.multilingual import language_neutral
from tests.network import builders
from tests.support import SPANISH, conllu, sentences_of, write

SECRETS = ("ottoline@quarry.example", "020-7946-0731", "code9517", "/home/ottoline/notes")
PIECES = ("ttol", "quarry", "020", "7946", "0731", "951", "517")
PRIVATE = conllu(
    "1 Write write VERB _ _ 0 root\n"
    + "".join(f"{n} {form} {form} PROPN _ _ 1 obj\n" for n, form in enumerate(SECRETS, 2))
    + "6 again again ADV _ _ 1 advmod"
)


def assert_tidy(stored):
    """Every list and table of strings is sorted, and none of them is private."""
    for name, items in stored.items():
        if isinstance(items, list | dict) and all(isinstance(item, str) for item in items):
            assert list(items) == sorted(items), name
            parts = (part for item in items for part in item.split("\t"))
            assert name == "trained_on" or not any(map(is_private, parts)), name


def assert_tidy_entries(entries):
    assert entries == sorted(entries, key=lambda entry: entry[:2])
    assert not any(is_private(one) for entry in entries for one in entry)


def test_vocabularies_are_sorted_and_hold_no_piece_of_a_secret():
    examples = [Example(one.words, Lexicon()) for one in sentences_of(PRIVATE * 5)]
    network = builders.joint(data=examples + builders.examples())
    assert_tidy(network.state.vocabularies)
    assert_tidy_entries(network.state.lemmas.dictionary)
    assert not [piece for piece in PIECES if piece in network.state.model_dump_json()]
    assert "again" in network.state.vocabularies["word"]
    network.predictor().annotate(examples[:1])
    assert tuple(word.lemma for word in examples[0].words[1:5]) == SECRETS


def test_a_segmenter_keeps_no_piece_of_a_secret(tmp_path):
    TrainingText(sentences_of(PRIVATE * 5)).knowledge.save(tmp_path)
    for path in tmp_path.iterdir():
        assert_tidy(json.loads(path.read_bytes()))
        assert not [piece for piece in PIECES if piece in path.read_text()]


def test_the_shipped_model_is_tidy():
    for path in find_model("en").glob("*/*.json"):
        stored = json.loads(path.read_bytes())
        if path.name == "network.json":
            state = read_description(path.parent).state
            assert_tidy_entries(state.lemmas.dictionary)
            stored = state.vocabularies
        assert_tidy(stored)


def test_weights_follow_their_items_into_a_grown_vocabulary():
    few, more = builders.examples()[:3], builders.examples("train")
    model = builders.joint(data=few)
    grown = builders.joint(state=model.state, data=more)
    start_from_model(grown, model)
    old, new = (builders.head_module(one, "feats") for one in (model, grown))
    states = torch.randn(2, old.dense[0].in_features)
    before, after = (one.codec.heads["feats"].classes for one in (model, grown))
    columns = list(map(after.index, before))
    assert columns != list(range(len(columns)))
    assert torch.allclose(new.scores(states)[:, columns], old.scores(states), atol=1e-5)


def test_what_all_classes_shared_does_not_swamp_new_ones():
    mix = [Example(language_neutral(one).words, Lexicon()) for one in read_conllu(SPANISH["dev"])]
    model = builders.joint(data=mix)
    old = builders.head_module(model, "lemma")
    with torch.no_grad():
        old.parts.weights[old.parts.numbers[1:5]] = 50
    grown = builders.joint(state=model.state)
    start_from_model(grown, model)
    scores = builders.head_module(grown, "lemma").scores(torch.randn(2, old.dense[0].in_features))
    assert scores.abs().max() < 50


def test_a_digest_confirms_no_guess_at_a_secret():
    first, second = State(), State()
    other = PRIVATE.replace("9517", "1234").replace("ottoline@", "ambrose@")
    for stored, text in ((first, PRIVATE), (second, other)):
        record_training(stored, [sentences_of(text)[0].words])
    assert first == second


def test_udpipe_learns_the_shape_of_a_secret_and_not_its_value(tmp_path):
    assert all(len(disguised(one, 1)) == len(one) and disguised(one, 1) != one for one in SECRETS)
    marked = PRIVATE.replace("code9517\tPROPN", "cipher\tPROPN")
    trained = train_udpipe(sentences_of(marked), [], {"tagger": {"iterations": 1}}, {})
    assert trained == train_udpipe(
        sentences_of(marked.replace("ottoline", "clarissa").replace("9517", "1234")),
        [],
        {"tagger": {"iterations": 1}},
        {},
    )
    words = sentences_of(PRIVATE)[0].without_annotation().words
    UDPipe(write(tmp_path / "model", trained)).tag(words)
    assert [word.lemma for word in words[1:3]] == list(SECRETS[:2])


def test_a_lexicon_is_stored_in_order_and_without_secrets(tmp_path):
    entries = [(form, Analysis(form[0], "_")) for form in ("zebra", *SECRETS, "ant")]
    Lexicon.from_entries(entries).save(tmp_path / "stored")
    lexicon = Lexicon.load(tmp_path / "stored")
    assert list(lexicon.forms) == ["ant", "zebra"] and lexicon.tags("zebra") == ["z"]


@pytest.mark.parametrize("word", ["e.g.", "U.S.", "and/or", "3.5", "42nd", "@", "km/h", "don't"])
def test_ordinary_words_are_kept(word):
    assert not is_private(word)


def test_settings_name_no_path():
    given = {"teacher": "../a/b", "transformer": {"model": "/c/d"}, "hub": "owner/name", "n": 1}
    expected = {"teacher": "b", "transformer": {"model": "d"}, "hub": "owner/name", "n": 1}
    assert without_paths(given) == expected
