"""Enhanced dependencies, on a toy language whose graphs follow UD's guidelines."""

import io
import json
import random
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from udtools import udeval

import elmolex
from elmolex.drawing.html import trees_page
from elmolex.drawing.sentences import drawings_of, drawings_of_both
from elmolex.drawing.terminal import tree_text
from elmolex.evaluation.counts import SentenceCounts, f1, stored_counts
from elmolex.evaluation.scoring import Evaluation
from elmolex.formats.enhanced import arcs_of, deps_of
from elmolex.formats.partial import read_training
from elmolex.formats.sentence import Row, Sentence
from elmolex.lexicon.lexicon import Lexicon
from elmolex.pipeline.keep import Keep
from elmolex.pipeline.neural.batch import Batch, Example
from elmolex.pipeline.neural.heads.enhanced_arcs import Paths, Trees
from elmolex.training.rehearsal import rehearse_graphs
from tests.network import builders
from tests.support import QUICK, assert_valid, conllu, sentences_of, write

NOUNS, VERBS = ("cats", "owls", "bees", "foxes"), ("sing", "hide", "wait")
HEADS = builders.TAG_HEADS | builders.TREE | {"lemmas": True, "enhanced": {"size": 8}}


def toy(seed, prepositions=("in", "on", "by", "at", "near")):
    """Nouns [that verb] [want to] verb [and verb] [preposition noun]"""
    pick, rows, arcs = random.Random(seed), [], []

    def word(upos, *forms):
        form = pick.choice(forms)
        rows.append(Row(str(len(rows) + 1), form, form, upos))
        return rows[-1]

    def attach(row, head, deprel, label=None):
        row.head, row.deprel = head.id, deprel
        arcs.extend([(row, head, label or deprel)] * (label != "none"))

    subject = word("NOUN", *NOUNS)
    if pick.random() < 0.4:
        pronoun, clause = word("PRON", "that"), word("VERB", *VERBS)
        attach(pronoun, clause, "nsubj", "none")
        attach(clause, subject, "acl:relcl")
        arcs += [(pronoun, subject, "ref"), (subject, clause, "nsubj")]
    controls = pick.random() < 0.4
    verb = word("VERB", *(["want"] if controls else VERBS))
    attach(verb, Row("0", "_"), "root")
    attach(subject, verb, "nsubj")
    if controls or pick.random() < 0.6:
        marker = word("PART", "to") if controls else word("CCONJ", "and", "or")
        second = word("VERB", *VERBS)
        attach(marker, second, "mark" if controls else "cc")
        attach(second, verb, *(["xcomp"] if controls else ["conj", f"conj:{marker.form}"]))
        arcs.append((subject, second, "nsubj:xsubj" if controls else "nsubj"))
    elif pick.random() < 0.9:
        marker, place = word("ADP", *prepositions), word("NOUN", *NOUNS)
        attach(marker, place, "case")
        attach(place, verb, "obl", f"obl:{marker.form}")
    attach(word("PUNCT", "."), verb, "punct")
    for row in rows:
        row.deps = deps_of((head.id, label) for one, head, label in arcs if one is row)
    text = " ".join(row.form for row in rows)
    return Sentence(rows, [f"# sent_id = {seed}", f"# text = {text}"])


def text_of(sentences):
    return "".join(sentence.to_conllu() for sentence in sentences)


def changed(sentence, **cells):
    return replace(sentence, rows=[replace(row, **cells) for row in sentence.rows])


def toys(count, style="", **cells):
    sentences = (changed(toy(seed), **cells) for seed in range(count))
    return [Example(sentence.words, Lexicon(), style=style) for sentence in sentences]


def deps_in(sentences):
    return [word.deps for sentence in sentences for word in sentence.words]


GOLD = [toy(seed, ("in", "beside")) for seed in range(1000, 1030)]
TREES = text_of(changed(one, deps="_") for one in GOLD)


@pytest.fixture(scope="module")
def folder(made_once):
    def fill(folder):
        # A third has no graph yet, and another third no tree.
        blanks = {}, {"deps": "_"}, {"head": "_", "deprel": "_", "deps": "_"}
        text = text_of(changed(toy(seed), **blanks[seed % 3]) for seed in range(240))
        schedule = {"max_epochs": 6, "batch_words": 100}
        settings = QUICK["settings"]["fast"]
        settings = settings | {"parser": settings["parser"] | {"training": schedule}}
        treebank = write(folder / "toy.conllu", text)
        elmolex.train(treebank, out=folder / "model", settings=settings, threads=1)

    return made_once("enhanced", fill) / "model"


def parsed(folder, text, precision="auto", **options):
    model = elmolex.load(folder, precision=precision)
    return model.parse(text, input="conllu", keep_heads=True, **options).to_conllu()


@pytest.mark.parametrize("precision", ["auto", "fp32"])
def test_graphs_are_learnt_and_an_unseen_preposition_enters_its_label(folder, precision):
    found = deps_in(sentences_of(parsed(folder, TREES, precision, keep_tags=True)))
    assert found == deps_in(GOLD) and any(deps.endswith("obl:beside") for deps in found)


@pytest.mark.parametrize("language", [None, "cy"])
def test_further_training_keeps_graphs_only_in_their_language(folder, tmp_path, language):
    settings = {"parser": {"training": {"max_epochs": 1}}}
    settings["segmenter"] = QUICK["settings"]["fast"]["segmenter"]
    options = {"start_from": folder, "language": language, "settings": settings, "threads": 1}
    model = elmolex.train(write(tmp_path / "mine.conllu", TREES), out=tmp_path / "m", **options)
    assert model.parse("cats sing .").to_pandas().deps.notna().any() == (language is None)


def test_deps_stays_blank_when_it_is_not_wanted(folder, cli):
    model, text = elmolex.load(folder), "cats sing and hide ."
    assert model.parse(text).to_pandas().deps.notna().all()
    for options in ({"enhanced": False}, {"stop_after": "tag"}):
        assert model.parse(text, **options).to_pandas().deps.isna().all()
    output = cli("parse", folder, "--no-enhanced", "--threads", 1, input=text).stdout
    assert set(deps_in(sentences_of(output))) == {"_"}


@pytest.mark.parametrize("system", ["enhanced", "basic"])
def test_half_filled_graphs_are_completed_and_marked(folder, model_folder, tmp_path, system):
    pick = random.Random(0)
    given = [changed(one, **({"deps": "_"} if at % 3 == 0 else {})) for at, one in enumerate(GOLD)]
    for word in (word for one in given for word in one.words if pick.random() < 0.4):
        word.deps = "_"
    model = folder if system == "enhanced" else model_folder
    text = parsed(model, text_of(given), keep_tags=True, mark_predicted=True)
    assert_valid(text, tmp_path)
    words = [word for one in sentences_of(text) for word in one.words]
    for before, word in zip(deps_in(given), words, strict=True):
        assert before in ("_", word.deps) and ("DEPS" in word.misc) == (before == "_")
    assert deps_in(read_training(write(tmp_path / "draft.conllu", text), "utf-8")) == deps_in(given)


def test_a_draft_is_connected_through_empty_nodes_and_cycles(model_folder, tmp_path):
    text = conllu("""
        1 a _ _ _ _ 0 root
        2 b _ _ _ _ 1 conj 3:obj
        3 c _ _ _ _ 2 obj
        3.1 d
        4 e _ _ _ _ 2 orphan 3.1:obj
    """)
    assert_valid(text := parsed(model_folder, text), tmp_path)
    found = [row.deps for row in sentences_of(text)[0].rows]
    assert found == ["0:root", "1:conj|3:obj", "2:obj", "1:dep", "3.1:obj"]


@pytest.fixture(scope="module")
def untrained():
    return builders.build({"word": builders.WORD}, HEADS, data=toys(60)).predictor()


@settings(max_examples=30)
@given(st.data())
def test_any_scores_on_any_tree_give_a_valid_graph(untrained, tmp_path_factory, data):
    relations = st.sampled_from(["nsubj", "acl:relcl", "conj", "xcomp", "obl", "case", "cc"])
    forms = st.sampled_from(["in", "that", "&", "À", "a|b", "x:y", "{case}", "_"])
    order = data.draw(st.permutations(range(1, data.draw(st.integers(2, 14)))))
    rows = [Row(str(order[0]), "sing", head="0", deprel="root")]
    for number in order[1:]:
        head = data.draw(st.sampled_from(rows)).id
        rows.append(Row(str(number), data.draw(forms), head=head, deprel=data.draw(relations)))
    sentence = Sentence(sorted(rows, key=lambda row: int(row.id)))
    sentence.comments = ["# sent_id = 1", f"# text = {sentence.spelled_text()}"]
    untrained.annotate([Example(sentence.words, Lexicon())], keep=Keep(heads=True))
    assert_valid(sentence.to_conllu(), tmp_path_factory.getbasetemp())
    for word in rows:
        arcs = dict(arcs_of(word.deps))
        assert "ref" in arcs.values() or arcs[word.head].split(":")[0] == word.deprel.split(":")[0]


def test_an_antecedent_takes_the_role_of_its_pronoun_before_any_other():
    def follow_up(words, paths, **_):
        table = np.zeros((len(words), len(head.templates)))
        wanted = ["{relation}:{form}", "obj", "ref"]
        table[np.arange(len(words)), np.take(head.templates.numbers(wanted), paths)] = 9
        return table

    rows = "1 house _ _ _ _ 0 root 0:root|{}\n2 in _ _ _ _ 3 case\n3 which _ _ _ _ 4 obl {}\n"
    full = conllu(rows.format("4:obl:in", "1:ref") + "4 lived _ _ _ _ 1 acl 1:acl")
    reduced = conllu("1 house _ _ _ _ 0 root 0:root|2:obj\n2 built _ _ _ _ 1 acl 1:acl")
    data = [Example(one.words, Lexicon()) for one in sentences_of((full + reduced) * 2)]
    head = builders.build({"word": builders.WORD}, HEADS, data=data).codec.heads["enhanced"]
    assert head.paths.items == [">acl", "obl acl"]
    found = head._predict(Batch(data[:1]), SimpleNamespace(follow_up=follow_up))
    assert found == ["0:root|4:obl:in", "3:case", "1:ref", "1:acl"]


def test_a_long_list_has_a_bounded_number_of_candidates():
    rows = [Row(str(at), "a", head="1", deprel=("obj", "conj")[at % 2]) for at in range(1, 1001)]
    rows[0].head, rows[0].deprel = "0", "root"
    assert len(Trees([Example(rows, Lexicon())]).candidates(Paths.of(["obj >conj"]))) == 500 * 50


def test_the_head_changes_nothing_else_and_a_treebank_without_graphs_has_none():
    def after_a_step(data):
        network = builders.build({"word": builders.WORD}, HEADS, randomise=False, data=data).train()
        network.loss(data).backward()
        return {name: one.grad for name, one in network.named_parameters()}

    copied = toys(20)
    for word in (word for one in copied for word in one.words):
        word.deps = f"{word.head}:{word.deprel}"
    with_graphs, without = after_a_step(toys(20)), after_a_step(toys(20, deps="_"))
    assert after_a_step(copied).keys() == without.keys() < with_graphs.keys()
    torch.testing.assert_close({name: with_graphs[name] for name in without}, without)


def test_only_styles_with_graphs_get_them_and_further_training_rehearses_them():
    network = builders.build({"word": builders.WORD}, HEADS, data=toys(9, deps="_") + toys(9, "b"))
    basic, enhanced = toys(3, deps="_"), toys(3, "b", deps="_")
    rehearse_graphs(network, basic + enhanced)
    assert set(deps_in(basic)) == {"_"} and "_" not in deps_in(enhanced)
    assert [w.head for w in enhanced[0].words] == [w.head for w in toy(0).words]
    taught = [one._replace(is_gold=False) for one in toys(9, "teacher")]
    student = builders.build({"word": builders.WORD}, HEADS, data=toys(9, deps="_") + taught)
    assert "enhanced" not in student.codec.heads


def test_elas_is_the_official_one_where_both_files_have_graphs(cli, tmp_path):
    def scored(text):
        result = cli("evaluate", gold, write(tmp_path / "system.conllu", text), "--json")
        return json.loads(result.stdout), result.stderr

    gold = write(tmp_path / "gold.conllu", text_of(GOLD))
    system = text_of(GOLD).replace("obl:beside", "obl").replace(":ref", ":dep")
    files = (udeval.load_conllu(io.StringIO(text), "", {}) for text in (text_of(GOLD), system))
    official, (found, _) = udeval.evaluate(*files), scored(system)
    assert found["ELAS"] < found["EULAS"] < 100
    assert all(found[name] == round(100 * official[name].f1, 2) for name in ("ELAS", "EULAS"))
    counts = SentenceCounts(**stored_counts(Evaluation(gold, tmp_path / "system.conllu")))
    assert f1(counts.of("ELAS").sum(0)) == pytest.approx(100 * official["ELAS"].f1)
    assert "ELAS" not in scored(TREES)[0]
    found, told = scored(system.replace("0:root", "99:root", 1))
    assert "ELAS" not in found and found["LAS"] == 100 and "DEPS '99:root'" in told


def test_faulty_deps_are_named_and_neither_learnt_nor_kept(folder, tmp_path, caplog):
    path = write(tmp_path / "a.conllu", text_of(GOLD[:2]).replace("0:root", "root", 1))
    first, second = read_training(path, "utf-8")
    assert set(deps_in([first])) == {"_"} and deps_in([second]) == deps_in(GOLD[1:2])
    assert "a.conllu, line" in caplog.text and "DEPS 'root'" in caplog.text
    with pytest.raises(elmolex.ElmolexError, match=r"line \d+: sentence 1000: DEPS 'root'"):
        parsed(folder, path.read_text())


def test_show_has_the_further_arcs():
    text = conllu("1 we _ _ _ _ 2 nsubj 2:nsubj|3:nsubj\n2 eat _ _ _ _ 0 root\n3 go _ _ _ _ 2 conj")
    (drawing,) = drawings_of(sentences_of(text))
    assert "we  [+ 3:nsubj]" in tree_text(drawing)
    assert trees_page([drawing], ["a"]).count('class="arc predicted further') == 1
    (both,) = drawings_of_both(sentences_of(text), sentences_of(text.replace("|3:nsubj", "")))
    assert "[DEPS 3:nsubj → _]" in tree_text(both)
