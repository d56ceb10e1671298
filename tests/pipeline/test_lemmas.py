from types import SimpleNamespace

import numpy as np
import pytest

import elmolex
from elmolex.errors import ElmolexError
from elmolex.formats.lemma_rules import find_rule
from elmolex.formats.sentence import Row
from elmolex.lexicon.lemma_list import LemmaList, lemma_files, pack_lemmas
from elmolex.lexicon.lexicon import Lexicon
from elmolex.pipeline.neural.batch import Batch, Example
from elmolex.pipeline.neural.heads.lemmas import LemmaHead
from elmolex.pipeline.neural.parts import Setup
from elmolex.store.network import State
from elmolex.store.network_settings import TagHeadSettings

TAUGHT = "went go, sold sell, walked walk, hoped hope, run run, lay lie, lay lie, "
TAUGHT += "lay lie, lay lay, lay lay, run rum"


def verb(form, lemma="_"):
    return Row("1", form, lemma, "VERB", "_", "_", "_", "_", "_", "_")


def lemma_of(form, *favoured, listed=""):
    """By a network that likes the rules of those pairs best, in their order."""
    words = [verb(*pair.split()) for pair in TAUGHT.split(", ")]
    state = State()
    state.lemmas.listed = listed
    head = LemmaHead("lemma", TagHeadSettings(), Setup(None, state, [Example(words, Lexicon())]))
    scores = np.full((1, len(head.classes)), -20.0)
    for rank, pair in enumerate(favoured):
        scores[0, head.classes.index(find_rule(*pair.split()))] = -2 * rank
    batch = Batch([Example([verb(form)], Lexicon())])
    head.decode(batch, SimpleNamespace(follow_up=lambda words: scores), None)
    return batch.words[0].lemma


def packed(folder, **files):
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_bytes(text.encode())
    return pack_lemmas((path, "utf-8") for path in lemma_files(folder))


def test_an_unseen_form_never_gets_another_words_lemma():
    assert lemma_of("wept", "went go", "sold sell", "run run") == "wept"
    assert lemma_of("Went", "went go", "run run") == "go"


def test_the_context_chooses_among_the_lemmas_that_a_form_often_has():
    assert lemma_of("lay", "lay lie") == "lie" and lemma_of("lay", "run run") == "lay"
    assert lemma_of("run", "run rum") == "run"


def test_a_words_place_in_the_tree_chooses_where_the_network_cannot():
    def sentence(lemma, form):
        words = [verb("'s", lemma), verb("any", "any")]
        words[0].head, words[0].deprel, words[1].feats = "2", "aux", f"VerbForm={form}"
        return Example(words, Lexicon())

    taught = [sentence("be", "Ger")] * 20 + [sentence("have", "Part")] * 3
    head = LemmaHead("lemma", TagHeadSettings(), Setup(None, State(), taught))
    batch = Batch([sentence("_", "Part"), sentence("_", "Ger"), sentence("_", "Inf")])
    level = SimpleNamespace(follow_up=lambda words: np.zeros((len(words), len(head.classes))))
    head.decode(batch, level, None)
    assert [word.lemma for word in batch.words[::2]] == ["have", "be", "be"]


def test_a_list_gives_irregular_lemmas_and_chooses_among_rules(tmp_path):
    listed = packed(tmp_path, verb_lemmas="stare\nstar\ndoubt\nweep\n", verb_exc="wept weep\n")
    assert lemma_of("Wept", "run run", listed=listed) == "weep"
    assert lemma_of("doubted", "hoped hope", "walked walk") == "doubte"
    assert lemma_of("doubted", "hoped hope", "walked walk", listed=listed) == "doubt"
    assert lemma_of("stared", "hoped hope", "walked walk", listed=listed) == "stare"


def test_a_list_is_read_as_wordnet_ships_it_or_as_an_editor_saves_it(tmp_path):
    found = LemmaList(
        packed(
            tmp_path,
            index_noun="  1 a licence\nleaf n 3 2 @ ~ 3 1 0001\nleaf_mold n 1\n",
            index_sense="ignored%1 1\n",
            noun_exc="\ufeffleaves leaf leave\r\n\r\n",
            ADJ_lemmas="Wet \r\n555-0199\r\n",
        )
    )
    assert found.of_irregular("Leaves", "NOUN") == ["leaf", "leave"]
    assert found.has("leaf", "NOUN") and found.has("wet", "ADJ")
    for word in ("leaves", "lea", "1", "leaf_mold", "wet"):
        assert not found.has(word, "NOUN")
    assert not found.has("555-0199", "ADJ")


def test_a_faulty_list_is_refused_with_its_place(tmp_path):
    with pytest.raises(ElmolexError, match="is not a folder of lemmas"):
        lemma_files(tmp_path)
    with pytest.raises(ElmolexError, match=r"verb.exc.*2.*needs its lemmas"):
        packed(tmp_path, verb_exc="wept weep\nslid\n")


def test_the_english_model_reads_a_lemma_from_its_context():
    text = "He sold her car and thanked her. It’s been fun. She's a pilot who knelt."
    words = [word for one in elmolex.load("en").parse(text) for word in one]
    lemmas = [word["lemma"] for word in words if word["form"] in ("her", "'s", "’s", "knelt")]
    assert lemmas[:4] == ["her", "she", "have", "be"] and lemmas[4].startswith("kne")
