"""Stopping after a step, batches that end anywhere, and one model in several threads."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

import elmolex
from elmolex.formats.conllu import read_conllu
from elmolex.pipeline import documents, sharing
from elmolex.pipeline.neural.loading import Networks
from tests.release.test_stored import RELEASES, SYSTEMS, stored_model
from tests.support import SPANISH, conllu, sentences_of, write

TEXTS = [sentence.spelled_text() for sentence in read_conllu(SPANISH["dev"])]
TEXT = " ".join(TEXTS[:4])
MODELS = RELEASES[1] / "models"


@pytest.fixture(scope="module", params=[*((1, name) for name in SYSTEMS), (0, "best")], ids=str)
def stored(request, tmp_path_factory):
    release, system = request.param
    return stored_model(RELEASES[release], f"{system}-es_sample", tmp_path_factory.mktemp("m"))


def cells(document):
    return [row.columns for one in sentences_of(document.to_conllu()) for row in one.rows]


def test_stopping_gives_the_first_columns_of_the_whole_parse(stored):
    model = elmolex.load(stored)
    whole = cells(model.parse(TEXT))
    for step, filled in (("tokenize", 2), ("tag", 6), ("parse", 9)):
        expected = [(*row[:filled], *"_" * (9 - filled), row[9]) for row in whole]
        assert cells(model.parse(TEXT, stop_after=step)) == expected


@pytest.mark.parametrize(
    ("system", "step", "networks"),
    [
        ("paper", "tokenize", []),
        ("paper", "tag", ["tagger"]),
        ("fast", "tokenize", ["segmenter"]),
        ("fast", "tag", ["segmenter", "parser"]),
    ],
)
def test_only_what_a_step_needs_is_loaded(cli, monkeypatch, system, step, networks):
    opened, open_network, folder = [], Networks.open, MODELS / f"{system}-es_sample"
    monkeypatch.setattr(Networks, "open", lambda s, n: opened.append(n) or open_network(s, n))
    pickled = pickle.dumps(model := elmolex.load(folder, stop_after=step))
    expected = model.parse(TEXT).to_conllu()
    sharing._in_use.clear()
    assert pickle.loads(pickled).parse(TEXT).to_conllu() == expected
    assert cli("parse", folder, "--stop-after", step, "--threads", 1, input=TEXT).stdout == expected
    assert opened == networks * 3


@pytest.mark.parametrize("system", ["udpipe", "fast"])
def test_the_columns_of_later_steps_stay_as_they_were_given(system):
    model = elmolex.load(MODELS / f"{system}-es_sample")
    given = conllu("1 Voy x X _ _ 2 obj 2:obj\n1.1 y _ _ _ _ _ _ 1:conj\n2 hoy _ _ _ _ _ _ _")
    (before,) = sentences_of(given)
    for step, first, marks in (("tokenize", 0, ""), ("tag", 6, "LEMMA,UPOS")):
        parsed = cells(model.parse(given, input="conllu", stop_after=step, mark_predicted=True))
        assert [row[first:9] for row in parsed] == [row.columns[first:9] for row in before.rows]
        assert marks in parsed[0][9] and "HEAD" not in parsed[0][9]


def test_new_tags_suit_the_parts_of_a_split_word_that_was_given():
    given = conllu("1 Go _ _ _ _ 0 root\n2 to _ _ _ _ 1 advmod\n3 day _ _ _ _ 2 goeswith")
    _, first, part = cells(elmolex.load("en").parse(given, input="conllu", stop_after="tag"))
    assert "Typo=Yes" in first[5] and (part[2], part[3], part[5]) == ("_", "X", "_")


@pytest.mark.parametrize("keep_heads", [True, False])
def test_a_cell_that_is_marked_as_predicted_is_not_kept(keep_heads):
    def parsed(second):
        text = conllu(f"1 Voy mine VERB _ _ 0 root\n2 hoy {second} _ Predicted=LEMMA,HEAD,DEPREL")
        return cells(model.parse(text, input="conllu", keep_tags=True, keep_heads=keep_heads))

    model = elmolex.load(MODELS / "fast-es_sample")
    first, second = parsed("guess ADV _ _ 0 root")
    assert [first, second] == parsed("_ ADV _ _ _ _")
    assert (first[2], second[3], second[9]) == ("mine", "ADV", "Predicted=LEMMA,HEAD,DEPREL")


def test_what_needs_a_step_that_is_left_out_is_refused():
    model = elmolex.load(MODELS / "paper-es_sample", stop_after="tag")
    for options, cause in (
        ({"confidence": True}, "--confidence is for a step that --stop-after tag leaves out"),
        ({"stop_after": "tokenize", "keep_tags": True}, "--keep-tags is for a step"),
        ({"stop_after": "parse"}, 'loaded with stop_after="tag", and cannot parse'),
        ({"stop_after": "tokenise"}, "did you mean 'tokenize'"),
    ):
        with pytest.raises(elmolex.ElmolexError, match=cause):
            model.parse(TEXT, **options)


@pytest.mark.parametrize("output", ["epe", "tsv", "jsonl"])
def test_tokens_alone_can_be_written_in_every_format(cli, output):
    options = "--stop-after", "tokenize", "--format", output
    result = cli("parse", MODELS / "udpipe-es_sample", *options, input="Hoy llueve")
    assert result.exit_code == 0 and "llueve" in result.stdout


def test_the_output_does_not_depend_on_where_batches_end(cli, monkeypatch, tmp_path):
    glued = conllu("1 Hoy _ _ _ _ _ _ _ SpaceAfter=No")
    given = {"a": "\n\n".join(TEXTS[:3]), "b": "", "c.conllu": glued * 3, "d": "Sí"}
    files = [write(tmp_path / name, text) for name, text in given.items()]
    arguments = "parse", MODELS / "udpipe-es_sample", *files, "--offsets", "--threads", 1
    expected = cli(*arguments).stdout
    monkeypatch.setattr(documents, "_CHARACTERS_AT_ONCE", 1)
    assert cli(*arguments).stdout == expected and expected.count("# newdoc") == 3


def test_threads_that_share_a_model_get_what_one_thread_does(stored):
    def parse(model, number):
        options = {"confidence": neural and number % 2 == 0, "offsets": number % 3 == 0}
        return model.parse(f"{TEXTS[number]} {TEXTS[-number].upper()}", **options).to_conllu()

    def in_thread(first):
        start.wait()
        return [parse(shared, number) for number in range(first, 12, 4)]

    neural, start, interval = "udpipe" not in stored.name, Barrier(4), sys.getswitchinterval()
    alone, shared = (elmolex.load(stored, precision="fp32") for _ in range(2))
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            found = list(pool.map(in_thread, range(4)))
    finally:
        sys.setswitchinterval(interval)
    assert found == [[parse(alone, number) for number in range(n, 12, 4)] for n in range(4)]
