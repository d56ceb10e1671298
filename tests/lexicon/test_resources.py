import bz2
import csv
import gzip
import lzma
import struct

import pytest

from elmolex.errors import ElmolexError
from elmolex.lexicon.files import read_lexicon
from elmolex.lexicon.lexicon import Lexicon
from elmolex.lexicon.vectors import Vectors, read_vec
from tests.support import write

LEXICON = (
    "0\t1\tsobre\tsobre\tADP\t_\t_\t_\n"
    "0\t1\tsobre\tsobre\tNOUN\tn\tGender=Masc\t_\n"
    "0\t1\tsobre\tsobrar\tVERB\tv\tMood=Sub|Person=1\t_\n"
    "0\t1\tsobre\tsobrar\tVERB\tv\tMood=Sub|Person=3\t_\n"
    "0\t1\tSobre\t_\tPROPN\t_\tNumber=Sing\t_\n"
    "0-2\tdel\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "0\t1\tde\tde\tADP\tAdpType=Prep\t_\n"
    "1\t2\tel\tel\tDET\td\tDefinite=Def\t_\n"
    "0\t1\ta veces\t_\tADV\t_\t_\t_\n"
)
UNIMORPH = (
    "ir\tfue\tV;IND;PST;3;SG\n"
    "ser\tfue\tV;IND;PST;3;SG\tfu|e\n"
    "ir\t\tV;IMP;1;SG\n"
    "\n"
    "ir\tido\tV.PTCP;PST\n"
    'mar\tmares\t"PL;N"\n'
)
VECTORS = "4 2\nel 1 2 \nmar 0.5 -1e-1 \nn\u00a0b 3 3 \nola 4 4 \n"


def test_the_forms_that_can_only_be_several_words_are_kept(tmp_path):
    def entry(form, *words):
        rows = [f"{at}\t{at + 1}\t{word}\t_\tX\t_\t_\n" for at, word in enumerate(words)]
        return f"0-{len(words)}\t{form}" + "\t_" * 8 + "\n" + "".join(rows)

    more = [
        ("Dámelo", "da", "me", "lo"),
        ("sobre", "so", "bre"),
        ("ab", "a", "b"),
        ("ab", "c", "b"),
    ]
    text = "".join(entry(*one) for one in more) + LEXICON
    read_lexicon(write(tmp_path / "l", text)).save(tmp_path / "stored")
    assert Lexicon.load(tmp_path / "stored").multiwords == {"del": "de el", "dámelo": "da me lo"}


def as_on_windows(text):
    return "\ufeff" + text.replace("\n", " \r\n\t\r\n")


@pytest.fixture
def lexicon(tmp_path):
    return read_lexicon(write(tmp_path / "es.conllul", LEXICON))


@pytest.mark.parametrize(
    ("form", "upos", "features"),
    [
        ("Sobre", "PROPN", ["Number=Sing"]),
        ("Sobre", "VERB", ["Mood=Sub", "Person=1", "Person=3"]),
        ("Sobre", "ADJ", ["Number=Sing"]),
        ("SOBRE", "ADJ", ["Gender=Masc", "Mood=Sub", "Person=1", "Person=3"]),
        ("de", "ADP", ["AdpType=Prep"]),
        ("el", "DET", ["Definite=Def"]),
        ("del", "ADP", []),
    ],
)
def test_look_up_backs_off(lexicon, form, upos, features):
    assert lexicon.features(form, upos) == features


def test_lemmas_and_possibilities_go_by_the_form_in_either_case(lexicon):
    assert set(lexicon.lemmas("Sobre")) == {("ADP", "sobre"), ("NOUN", "sobre"), ("VERB", "sobrar")}
    assert {"PROPN", "VERB", "VERB Person=3"} < set(lexicon.possibilities("Sobre"))
    assert lexicon.possibilities("EL") == ["only DET", "DET", "DET Definite=Def"]


def test_a_unimorph_table_is_a_lexicon(tmp_path):
    lexicon = read_lexicon(write(tmp_path / "spa", UNIMORPH))
    assert {form: sorted(lexicon.lemmas(form)) for form in lexicon.forms} == {
        "fue": [("VERB", "ir"), ("VERB", "ser")],
        "ido": [("VERB", "ir")],
        "mares": [("NOUN", "mar")],
    }
    assert lexicon.features("ido", "VERB") == ["PST", "V.PTCP"]
    with pytest.raises(ElmolexError, match="line 7: not a UniMorph row"):
        read_lexicon(write(tmp_path / "spa", UNIMORPH + "mar mar N;SG\n"))


def test_a_lexicon_with_every_cell_quoted_reads_as_the_plain_one(tmp_path):
    text = LEXICON + '0\t1\t"\t"\tPUNCT\t_\t_\t_\n'
    with (tmp_path / "quoted").open("w", newline="") as stream:
        writer = csv.writer(stream, delimiter="\t", quoting=csv.QUOTE_ALL)
        writer.writerows(line.split("\t") for line in text.splitlines())
    plain, quoted = read_lexicon(write(tmp_path / "plain", text)), read_lexicon(tmp_path / "quoted")
    assert (quoted.forms, quoted.analysis_sets) == (plain.forms, plain.analysis_sets)
    assert quoted.lemmas('"') == [("PUNCT", '"')]


def test_a_table_with_its_columns_in_another_order_is_refused(tmp_path):
    with pytest.raises(ElmolexError, match="no row has a word class"):
        read_lexicon(write(tmp_path / "spa", "mares\tN;PL\tmar\n"))


def test_allowed_tags(lexicon):
    assert lexicon.tags("sobre") == ["ADP", "NOUN", "VERB"]
    assert lexicon.tags("a veces") == ["ADV"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_resources_read_alike_however_saved(tmp_path, pack):
    for text in (LEXICON, UNIMORPH):
        saved = read_lexicon(write(tmp_path / "l", pack(as_on_windows(text).encode())))
        assert vars(saved) == vars(read_lexicon(write(tmp_path / "clean", text)))
    vectors = read_vec(write(tmp_path / "v", pack(as_on_windows(VECTORS).encode())), 9)
    assert list(vectors.rows) == ["el", "mar", "n\u00a0b", "ola"]
    assert vectors.table[vectors.find("Mar")].tolist() == pytest.approx([0.5, -0.1], abs=1e-3)


def test_stored_resources_come_back_equal(tmp_path, lexicon):
    lexicon.save(tmp_path / "l")
    assert vars(Lexicon.load(tmp_path / "l")) == vars(lexicon)
    read_vec(write(tmp_path / "v", VECTORS), limit=1, also={"ola"}).save(tmp_path / "stored")
    vectors = Vectors.load(tmp_path / "stored")
    assert (vectors.rows, vectors.table.tolist()) == ({"el": 0, "ola": 1}, [[1, 2], [4, 4]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (VECTORS.replace("1 2 ", "1 "), "line 2: 1 numbers after the word, 2 needed"),
        (VECTORS.replace("0.5", "0,5"), "line 3: .*decimal point"),
        (VECTORS.replace("0.5", "nan"), "line 3: .*not finite"),
        (VECTORS.replace("4 2", "9 2"), "announces 9 vectors but it holds 4"),
        pytest.param(gzip.compress(VECTORS.encode())[:-9], "cannot be read", id="cut gzip"),
        ("", "holds no word vector"),
    ],
)
def test_bad_vectors_are_refused(tmp_path, content, message):
    with pytest.raises(ElmolexError, match=message):
        read_vec(write(tmp_path / "v", content), 9)


def test_a_table_that_is_no_lexicon_is_refused(tmp_path):
    with pytest.raises(ElmolexError, match="line 10: not a UDLexicons row"):
        read_lexicon(write(tmp_path / "l", LEXICON + "mar,NOUN\n"))


def test_a_lexicon_from_a_spreadsheet(tmp_path):
    rows = '0\t1\ta\t_\tVERB\tv\t"Mood=Ind,Sub"\t\t\t\n1\t2\tb\t_\tDET\tCase=Nom\t_\t\t\t\n'
    lexicon = read_lexicon(write(tmp_path / "l", rows))
    assert [lexicon.features(form, "X") for form in "ab"] == [["Mood=Ind,Sub"], ["Case=Nom"]]


@pytest.mark.parametrize("header", ["", "4 2\n"])
def test_a_word_may_hold_spaces_and_a_bad_one_is_skipped(tmp_path, caplog, header):
    rows = header.encode() + b"a b 1 2\nweb  2.0 3 4\nx\xed\xa0 5 6\nsol 7 8\n"
    vectors = read_vec(write(tmp_path / "v", rows), limit=1, also={"web 2.0", "sol", "a"})
    assert list(vectors.rows) == ["a b", "sol", "web 2.0"]
    assert vectors.table.tolist() == [[1, 2], [7, 8], [3, 4]]
    assert "1 of 4 rows have a word that is blank or not UTF-8, and are skipped" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("mar 1 2\nmás 1 2\nsí 3 4\n".encode("latin-1"), "line 2: 2 of 3 rows .*resource-encoding"),
        (VECTORS.encode("utf-16"), "name its encoding"),
        (b"a 1 2\nb 1 2 3\nc 1 2 3\n", "2 rows have more numbers than the first's 2"),
        (b"1 2\nmar " + struct.pack("2f", 0.1, -0.7) + b"\n", "a binary file"),
        (b"1 2\nmar " + struct.pack("2f", 1, 0) + b"\n", "a binary file"),
        (struct.pack("3i", 793712314, 12, 300), "a binary file"),
    ],
    ids=range(6),
)
def test_a_file_that_is_not_text_vectors_is_named_for_what_it_is(tmp_path, content, message):
    with pytest.raises(ElmolexError, match=message):
        read_vec(write(tmp_path / "v", content), 9)
