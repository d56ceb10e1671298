"""Text as people have it, through whole models."""

import json
from pathlib import Path
from unicodedata import normalize

import pytest

import elmolex
from elmolex.errors import ElmolexError
from tests.support import SPANISH, assert_valid, run_in_process, write

TEXT = 'María compró "naranjas" en la estación del pueblo. Después volvió al mercado.'
RELEASED = Path(__file__).parents[1] / "release/7f188f7/models"


@pytest.fixture(scope="module")
def folder(run):
    return run / "models/fast/es_sample"


@pytest.fixture(scope="module")
def fast(folder):
    return elmolex.load(folder)


def column(document, name="form"):
    return [[word[name] for word in sentence] for sentence in document]


def analysis(document):
    return [column(document, name) for name in ("id", "upos", "feats", "head", "deprel")]


@pytest.mark.parametrize(
    "messy",
    [
        normalize("NFD", TEXT),
        TEXT.replace("ta", "\u00adta").replace("ran", "ran\u00ad"),
        TEXT.replace(" en", "\u200b \u200ben"),
    ],
)
def test_messy_text_gets_the_clean_texts_analysis_and_keeps_its_forms(fast, messy):
    clean, parsed = fast.parse(TEXT), fast.parse(messy)
    assert analysis(parsed) == analysis(clean)
    assert column(parsed, "lemma") == column(clean, "lemma")
    texts = (sentence.metadata["text"] for sentence in parsed)
    assert "".join("".join(texts).split()) == "".join(messy.split())


@pytest.mark.parametrize("kind", ["text", "lines", "tokens"])
def test_a_byte_order_mark_stays_out_of_words(fast, kind, tmp_path):
    written = fast.parse(
        "Sale el sol\ufeff\n\ufeffHoy \ufeffllueve\n\ufeff", input=kind
    ).to_conllu()
    assert "\ufeff" not in written and "\tHoy\t" in written
    assert_valid(written, tmp_path)


def test_joined_words_have_the_offsets_of_both_halves(any_model):
    text = "Una esta-\r\n  ción y un mer\u00ad\ncado en Castilla-\nLeón"
    document = any_model.parse(text, join_hyphens=True, offsets=True)
    spans = {w["form"]: w["misc"]["TokenRange"] for s in document for w in s if w["misc"]}
    assert text[slice(*map(int, spans["estación"].split(":")))] == "esta-\r\n  ción"
    assert text[slice(*map(int, spans["mercado"].split(":")))] == "mer\u00ad\ncado"
    assert "Castilla-León" in "".join(sum(column(document), []))


def test_a_listed_abbreviation_is_one_token_and_ends_no_sentence(any_model):
    text = "Vino el Excelmo. El alcalde lo vio."
    first, *_ = column(any_model.parse(text, abbreviations=["excelmo."]))
    assert first[2:4] == ["Excelmo.", "El"]


def test_a_list_of_abbreviations_is_checked(cli, folder, tmp_path):
    listed = write(tmp_path / "short.txt", "\ufeffDr.\r\n\r\nSr., Sra.\r\n")
    result = cli("parse", folder, "--abbreviations", listed, input="Hola")
    assert result.exit_code and "short.txt, line 3" in result.stderr and not result.stdout


def test_given_tokens_may_hold_spaces(fast):
    line = "son 2\u00a0500 km\tde vía"
    found = {
        separator: column(fast.parse(line, input="tokens", token_separator=separator))[0]
        for separator in ("whitespace", "space", "tab")
    }
    assert found["whitespace"][1:3] == ["2", "500"] and found["space"][1] == "2\u00a0500"
    assert found["tab"] == ["son 2\u00a0500 km", "de vía"]
    with pytest.raises(ElmolexError, match="is for --input tokens"):
        fast.parse(line, token_separator="tab")


def test_given_tokens_are_expanded_on_request(model, tmp_path):
    # The segmenter of the shared run trains too briefly to learn contractions.
    longer = {"fast": {"segmenter": {"training": {"max_epochs": 25, "learning_rate": 0.02}}}}
    plan = run_in_process(tmp_path, treebanks=["es_sample"], systems=["fast"], settings=longer)
    line = "voy al mar."
    for parser in (model, elmolex.load(tmp_path / plan.models["fast"][0])):
        assert column(parser.parse(line, input="tokens")) == [["voy", "al", "mar."]]
        expanded = parser.parse(line, input="tokens", expand_tokens=True)
        assert column(expanded) == [["voy", "al", "a", "el", "mar."]]


def test_short_documents_are_segmented_together(fast, monkeypatch):
    calls, segment = [], fast._pipeline.segment
    monkeypatch.setattr(fast._pipeline, "segment", lambda t, **_: calls.append(t) or segment(t))
    texts = ["Hola", "", TEXT, "Sí\n\nNo"]
    together = list(map(analysis, fast.parse_many(texts)))
    assert len(calls) == 1 and together == [analysis(fast.parse(text)) for text in texts]


@pytest.mark.parametrize(
    ("system", "steps"),
    [
        ("fast", "segmenter normaliser joint_parser"),
        ("paper", "udpipe_tokenizer udpipe_tagger tagger parser"),
        ("udpipe", "udpipe_tokenizer udpipe_tagger udpipe_parser"),
    ],
)
def test_a_model_states_its_steps(run, system, steps):
    model = run / "models" / system / "es_sample"
    assert json.loads((model / "model.json").read_text())["steps"] == steps.split()
    assert (model / "model.udpipe").exists() == (system != "fast")


@pytest.mark.parametrize("key", ["start_from", "udpipe_model"])
def test_a_version_1_model_or_a_named_one_keeps_udpipe(key, tmp_path):
    named = RELEASED / (
        "fast-es_sample" if key == "start_from" else "udpipe-es_sample/model.udpipe"
    )
    data = {"xx": {"train": SPANISH["dev"], "language": "es", key: named}}
    plan = run_in_process(tmp_path, treebanks=["xx"], systems=["fast"], data=data)
    model = tmp_path / plan.run / "models/fast/xx"
    assert json.loads((model / "model.json").read_text())["steps"] == [
        "udpipe_tokenizer",
        "joint_parser",
    ]
    assert column(elmolex.load(model).parse("Voy al mar")) == [["Voy", "al", "a", "el", "mar"]]
