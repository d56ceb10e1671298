from elmolex.store.network import Description, LemmaState, State, TreeState
from elmolex.store.network_settings import NetworkSettings
from elmolex.store.older_networks import upgraded_description, upgraded_weights

SETTINGS = {"features": {"word": {}}, "heads": {"tree": {}}}


def state_of(vocabularies):
    stored = {"settings": SETTINGS, "vocabularies": vocabularies, "language_model": None}
    description = Description.model_validate(upgraded_description(stored))
    assert upgraded_description(again := description.model_dump()) == again
    return description.state


def test_each_list_of_strings_becomes_its_typed_state():
    vocabularies = {
        "word": ["the", "cat"],
        "head.dictionary": ["saw\tVERB\tsee"],
        "head.dictionary_by_style": ["other\tsaw\tVERB\tsaw"],
        "head.taught_lemmas": [],
        "head.root": ["ROOT"],
        "head.exceptions": ["subject"],
        "head.stand_in": ["Ana"],
        "head.xpos.blank_styles": [""],
        "companion.tree": ["0.25"],
        "trained_on": ["0123456789"],
    }
    assert state_of(vocabularies) == State(
        vocabularies={"word": ["the", "cat"]},
        lemmas=LemmaState(
            dictionary=[("saw", "VERB", "see")],
            by_style={"other": [("saw", "VERB", "saw")]},
            edits=[("end", "aw", "ee", "s")],
            taught=True,
        ),
        tree=TreeState(root_label="ROOT", exceptions=["subject"], stand_in="Ana"),
        blank_styles={"xpos": [""]},
        member_weights={"tree": (0.75, 0.25)},
        trained_on=["0123456789"],
    )


def test_an_empty_list_says_more_than_a_missing_one():
    assert state_of({}) == State(lemmas=LemmaState(edits=None))
    state = state_of({"head.stand_in": [], "trained_on": []})
    assert state.tree.reads_addresses and state.trained_on == []


def test_a_companion_becomes_the_second_member():
    settings = SETTINGS | {
        "features": {"word": {"size": 300}, "transformer": {"size": 8}},
        "companion": 0.25,
    }
    stored = {"settings": settings, "vocabularies": {}, "language_model": None}
    settings = Description.model_validate(upgraded_description(stored)).settings
    assert settings.others == {"companion": NetworkSettings(**SETTINGS)}
    assert settings.member_weights(settings.companion) == (0.75, 0.25)
    upgraded = upgraded_weights({"encoder.w": 1, "companion.encoder.w": 2})
    assert upgraded == {"members.0.encoder.w": 1, "members.1.encoder.w": 2}
    assert upgraded_weights(upgraded) == upgraded
