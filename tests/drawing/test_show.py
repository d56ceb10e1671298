import random
import re

import pytest

from elmolex.drawing.html import trees_html
from elmolex.drawing.sentences import drawings_of, drawings_of_both
from elmolex.drawing.terminal import tree_text
from tests.evaluation.test_bootstrap import random_parse
from tests.support import conllu, sentences_of, write

FIRST = """
    # sent_id = <i>
    1 Cats cat NOUN _ _ 2 nsubj
    2 chase chase VERB _ _ 0 root
    3 grey grey ADJ _ _ 4 amod
    4 moths moth NOUN _ Case=Acc|Number=Plur 2 obj
"""
SECOND = """
    1 Cats _ _ _ _ _ _
    2 chase chase VERB _ _ 0 root
    3 grey grey NOUN _ _ 2 amod
    4 moths moth NOUN _ Case=Nom|Number=Plur 2 obj
"""


@pytest.fixture
def files(tmp_path):
    return write(tmp_path / "a", conllu(FIRST)), write(tmp_path / "b", conllu(SECOND))


def test_a_tree_is_drawn_in_the_terminal(cli):
    assert cli("show", "-", input=conllu(FIRST)).stdout.splitlines() == [
        "# <i>: Cats chase grey moths",
        " ┌───> 1 nsubj NOUN  Cats",
        "─┼───> 2 root  VERB  chase",
        " │ ┌─> 3 amod  ADJ   grey",
        " └─┴─> 4 obj   NOUN  moths",
        "",
    ]


def test_every_tree_can_be_read_back_from_its_lines():
    generator = random.Random(3)
    for _ in range(200):
        order = generator.sample(range(1, 9), 8)
        heads = {word: generator.choice(order[:at] or [0]) for at, word in enumerate(order)}
        rows = "\n".join(f"{word} w _ _ _ _ {heads[word]}" for word in range(1, 9))
        (drawing,) = drawings_of(sentences_of(conllu(rows)))
        lines = tree_text(drawing).splitlines()
        for word, head in heads.items():
            # From a word's branch, follow the upright line to the row that passes through it.
            row, upright = word, re.search("[┌├└─]", lines[word]).start()
            while lines[row][upright] in "┌├│" and lines[row + 1][upright] != "└":
                row += 1
            if lines[row][upright] in "┌├│└":
                row = max(r for r in range(1, row + 1) if lines[r][upright] in "┬┼")
            assert (row if upright else 0) == head, "\n".join(lines)


def test_differences_are_marked_and_blanks_are_not(cli, files):
    shown = cli("show", *files).stdout
    assert re.findall("✗ (.*)", shown) == [
        "grey  [arc; UPOS ADJ → NOUN]",
        "moths  [FEATS Case=Acc → Case=Nom]",
    ]
    assert "1 of 1 differ" in shown and "0 of 1 differ" in cli("show", files[0], files[0]).stdout


def test_any_heads_can_be_drawn():
    generator = random.Random(1)
    for _ in range(200):
        heads = generator.choices(["_", "0", "1", "2", "3", "4", "9", "-1", "x"], k=4)
        rows = (
            f"{i} \x1b<b> _ _ _ _ {head} {generator.choice('_a')}"
            for i, head in enumerate(heads, 1)
        )
        sentences = sentences_of(conllu("\n".join(rows)))
        (drawing,) = drawings_of(sentences)
        valid = [head in "1234" and head != str(i) for i, head in enumerate(heads, 1)]
        assert [node.head_column for node in drawing.gold] == [
            int(head) - 1 if is_valid else None for head, is_valid in zip(heads, valid, strict=True)
        ]
        assert "\x1b" not in tree_text(drawing) and "<b>" not in trees_html(sentences)


def test_other_segmentations_lose_no_word():
    generator = random.Random(2)
    for _ in range(20):
        text = "".join(generator.choices("ab", k=80))
        first, second = (sentences_of(random_parse(text, generator)) for _ in range(2))
        drawings = list(drawings_of_both(first, second))
        assert [len(one.gold) for one in drawings] == [len(one.words) for one in first]
        for side, sentences in (("gold", first), ("predicted", second)):
            drawn = [node.form for one in drawings for node in getattr(one, side)]
            assert drawn == [word.form for one in sentences for word in one.words]
        assert all(len(tree_text(one).splitlines()) == one.columns + 1 for one in drawings)
        assert not any(one.differs for one in drawings_of_both(first, first))


def test_files_that_share_no_break_are_cut_at_the_first_ones_sentences():
    first = sentences_of(conllu("1 a _ _ _ _ 0 root\n2 b _ _ _ _ 1 obj") * 50)
    middle = conllu("1 b _ _ _ _ 2 obj\n2 a _ _ _ _ 0 root") * 49
    second = sentences_of(conllu("1 a _ _ _ _ 0 root") + middle + conllu("1 b _ _ _ _ 0 root"))
    drawings = list(drawings_of_both(first, second))
    assert [one.columns for one in drawings] == [2] * 50
    lower = [(node.label, node.wrong) for node in drawings[7].predicted]
    assert lower == [("root", False), ("obj …", True)]


def test_the_page_stands_alone_and_keeps_text_as_text(cli, files, tmp_path):
    assert cli("show", *files, "-o", tmp_path / "trees.html").stdout == ""
    page = (tmp_path / "trees.html").read_text()
    assert "&lt;i&gt;" in page and not re.search(r"""<i>|<script|(src|href)="(?!data:)""", page)
    assert (page.count('class="arc '), page.count("✗ amod")) == (7, 1)
    assert re.findall('class="side".*<bdi>(.*)</bdi>', page) == list(map(str, files))


def test_bad_input_is_named_and_nothing_is_written(cli, files, tmp_path):
    longer = write(tmp_path / "longer", conllu(FIRST) + conllu("1 More"))
    causes = {
        "longer, line 7": (files[0], longer, "-o", tmp_path / "out"),
        "holds no sentence": (write(tmp_path / "empty", ""), "-o", tmp_path / "out"),
        "would overwrite the input": (files[0], "-o", files[0]),
    }
    for cause, arguments in causes.items():
        result = cli("show", *arguments)
        assert result.exit_code == 1 and cause in result.output
    assert not (tmp_path / "out").exists() and files[0].read_text() == conllu(FIRST)
