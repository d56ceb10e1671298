import pytest
from hypothesis import given
from hypothesis import strategies as st

from elmolex.formats.files import split_lines, written_whole
from elmolex.formats.folds import join_folds, split_fold
from elmolex.formats.rawtext import locate_tokens, rebuild_text, restore_spacing
from tests.support import conllu, sentences_of, write

TREEBANK = conllu("""
    # newdoc
    # text = Sí.
    1 Sí _ _ _ _ _ _ _ SpaceAfter=No
    2 .

    1 No _ _ _ _ _ _ _ SpaceAfter=No

    # text = something else
    1 ya

    # newpar id = 2
    # text = Al fin.
    1-2 Al
    1 A
    2 el
    3 fin
    4 .
""")


def test_raw_text_shows_paragraphs_but_no_sentence_breaks():
    assert rebuild_text(sentences_of(TREEBANK)) == "Sí. Noya\n\nAl fin.\n"


def test_spans_slice_the_rebuilt_text():
    text = rebuild_text(sentences_of(TREEBANK))
    slices = [text[a:b] for s in locate_tokens(sentences_of(TREEBANK)) for a, b in s.spans]
    assert slices == ["Sí", ".", "No", "ya", "Al", "fin", "."]


def test_spacing_is_taken_from_the_text_comment():
    sentences = sentences_of(TREEBANK)
    restore_spacing(sentences)
    assert sentences[-1].spelled_text() == "Al fin."


@given(st.integers(10, 200), st.integers(2, 10), st.integers(0, 9))
def test_folds_are_disjoint_even_and_complete(count, folds, seed):
    items = list(range(count))
    splits = [split_fold(items, fold, folds, seed) for fold in range(folds)]
    for rest, held_out in splits:
        assert sorted(rest + held_out) == items
        assert len(held_out) in (count // folds, count // folds + 1)
    assert join_folds([held_out for _, held_out in splits], seed) == items


@given(st.lists(st.text("a\r\n", max_size=4)))
def test_lines_do_not_depend_on_where_chunks_end(chunks):
    text = "".join(chunks)
    assert list(split_lines(chunks)) == text.splitlines()
    assert list(split_lines(chunks, keep_ends=True)) == text.splitlines(keepends=True)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = write(tmp_path / "out", "old")
    with pytest.raises(KeyboardInterrupt), written_whole(path) as partial:
        write(partial, "half")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_with_no_spacing_on_record_punctuation_is_attached():
    sentences = sentences_of(conllu("1 ¿\n2 Vienes\n3 ,\n4 Ana\n5 ?"))
    restore_spacing(sentences)
    assert sentences[0].spelled_text() == "¿Vienes, Ana?"
