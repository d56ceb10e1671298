import pytest

from tests.support import conllu, sentences_of, write

CATS = conllu("""
    # newdoc id = d
    # sent_id = 1
    # text = Cats chase moths
    # text_fr = Les chats chassent
    1 Cats cat NOUN _ Number=Plur 2 obj 2:obj Gloss=chats
    2 chase chase VERB _ _ 0 root 0:root
    3 moths moth NOUN _ _ 2 obj 2:obj
""")
OWLS = conllu("""
    # sent_id = 2
    # text = Owls hoot loudly
    1 Owls
    2 hoot
    3 loudly
""")
MENDED = CATS.replace("2\tobj\t2:obj\tG", "2\tnsubj\t2:nsubj\tG")
DRAFT = conllu("""
    # sent_id = 1
    1 Winter _ NOUN _ _ 0 root _ Predicted=UPOS,HEAD,DEPREL

    # sent_id = 9
    1 Spring _ NOUN _ _ 0 root _ Doubt=mine|Predicted=UPOS
""")


@pytest.fixture
def merge(cli, tmp_path):
    def run(*files, treebank=CATS + OWLS, options=()):
        named = zip("tab", (treebank, *files), strict=False)
        paths = (write(tmp_path / f"{name}.conllu", text) for name, text in named)
        (output := tmp_path / "out.conllu").unlink(missing_ok=True)
        result = cli("merge", *paths, "-o", output, *options)
        assert output.exists() == (result.exit_code == 0)
        return output.read_text() if output.exists() else None, result.stderr

    return run


def ids(text):
    return [sentence.comment("sent_id") for sentence in sentences_of(text)]


def test_a_correction_takes_its_sentences_place_and_no_doubt_comes_along(merge):
    doubted = MENDED.replace("chats\n", "chats|ReviewDoubt=1,DEPREL:nsubj\n")
    assert merge(OWLS + doubted) == (MENDED + OWLS, "2 sentences: 1 corrected, 0 new\n")
    assert merge(OWLS, treebank=doubted + OWLS)[0] == MENDED + OWLS


def test_graphs_that_a_correction_leaves_stale_or_partial_are_named(merge):
    _, told = merge(CATS.replace("2\tobj\t2:obj\tG", "2\tnsubj\t2:obj\tG"))
    assert "a.conllu, line 5" in told and "DEPS lacks the word's HEAD and DEPREL (1 in all)" in told
    assert "only some have them" in merge(CATS, treebank=OWLS)[1]
    assert "only some have them" in merge(OWLS, treebank=CATS)[1]


def test_new_sentences_get_ids_by_which_the_next_merge_finds_them(merge):
    first, told = merge(DRAFT)
    assert first.startswith(CATS + OWLS) and ids(first) == ["1", "2", "a-1", "a-9"]
    assert "2 of those are still marked" in told
    second, told = merge(DRAFT, treebank=first, options=["--checked"])
    assert ids(second) == ids(first) and "2 corrected, 0 new" in told
    assert "Predicted" not in second and "\tDoubt=mine\n" in second
    third, _ = merge(DRAFT.replace("Winter", "Autumn").replace("Spring", "June"), treebank=second)
    assert third.startswith(second) and ids(third)[4:] == ["a-1-2", "a-9-2"]
    assert ids(merge(conllu("# sent_id = 3\n1 Own") + conllu("1 None"))[0])[2:] == ["3", "a-2"]


def test_without_ids_sentences_go_by_their_text_and_order(merge):
    bare, tagged = conllu("1 Yes"), conllu("1 Yes _ INTJ")
    merged, _ = merge(bare + tagged + tagged, treebank=bare + CATS + bare)
    assert merged == f"{bare}{CATS}{tagged}# sent_id = a-3\n{tagged}"


def test_what_an_editor_or_a_model_left_out_is_kept_or_named(merge):
    stripped = conllu("""
        # sent_id = 1
        1 Cats _ VERB _ _ 2 nsubj _ Predicted=UPOS
        2 chase
        3 moths
    """)
    merged, told = merge(stripped)
    ours, expected = sentences_of(merged)[0], sentences_of(MENDED)[0]
    assert ours.comments == expected.comments and "Predicted" not in merged
    assert [w.columns[:8] for w in ours.words] == [w.columns[:8] for w in expected.words]
    assert "11 cells" in told and "DEPS (in 1), MISC Gloss (in 1)" in told


def test_a_graph_stays_while_its_tree_does(merge):
    empty_node = "3.1\tfly" + "\t_" * 6 + "\t2:conj\t_\n"
    guessed = CATS.replace("2:obj\tGloss=chats", "2:dep\tGloss=chats|Predicted=DEPS")
    guessed = guessed.replace("0:root", "_").replace("2:obj", "_")
    treebank = f"{CATS[:-1]}{empty_node}\n"
    assert merge(guessed, treebank=treebank)[0] == treebank
    assert "DEPS (in 1), empty nodes" in merge(guessed.replace("obj", "obl"), treebank=treebank)[1]


def test_further_columns_are_kept(merge):
    header = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC NER\n"
    treebank = header + conllu("# sent_id = 1\n1 Ann _ _ _ _ _ _ _ _ PER")
    merged, _ = merge(conllu("# sent_id = 1\n1 Ann _ PROPN"), treebank=treebank)
    assert merged == treebank.replace("Ann\t_\t_", "Ann\t_\tPROPN")


def test_a_split_sentence_stays_together_once_its_text_may_change(merge):
    split = conllu("# sent_id = 2\n1 Owls\n2 hoot\n\n# sent_id = 2b\n1 loudly")
    assert "add --edited-text" in merge(split)[1]
    merged, _ = merge(split, treebank=OWLS + CATS, options=["--edited-text"])
    assert ids(merged) == ["2", "2b", "1"] and "# text = Owls hoot\n" in merged


def test_two_annotators_copies_are_joined_unless_they_disagree(merge):
    tagged = OWLS.replace("Owls\t_\t_", "Owls\t_\tNOUN")
    assert merge(MENDED + OWLS, CATS + tagged)[0] == MENDED + tagged
    merged, told = merge(tagged, tagged.replace("NOUN", "X"))
    assert not merged and "b.conllu, line 3" in told and "a.conllu, line 3, corrects it" in told


@pytest.mark.parametrize(
    ("correction", "cause"),
    [
        (CATS.replace("0\troot", "1\tacl"), "line 5: sentence 1: a cycle"),
        (conllu("# sent_id = 1\n1 Cat\n2 s\n3 chase\n4 moths"), "no checked LEMMA"),
        ("", "holds no sentence"),
    ],
)
def test_what_would_harm_the_treebank_is_refused(merge, correction, cause):
    merged, told = merge(correction)
    assert not merged and cause in told
