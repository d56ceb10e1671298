"""`/models` and `/process` answer as UDPipe does. Its own library is the oracle for the formats."""

import json
from dataclasses import replace
from itertools import product

import pytest
from udapi.core.document import Document
from udapi.tool.udpipeonline import UDPipeOnline
from ufal import udpipe

from elmolex.errors import ElmolexError
from elmolex.server.protocol import process

TEXT = '  El niño  come pan.\tElla lee "a","b" 😀.\r\n\r\nVamos al cine'
CONLLU = """\
# sent_id = a
# text = Va al  cine.
1	Va	ir	VERB	v	Mood=Ind	0	root	_	SpacesBefore=\\t
2-3	al	_	_	_	_	_	_	_	SpacesAfter=\\s\\p\\\\
2	a	a	ADP	s	_	4	mine	_	_
3	el	_	_	_	_	4	mine	_	_
4	cine	cine	NOUN	n	Number=Sing	1	mine	_	SpaceAfter=No
5	.	.	PUNCT	f	_	1	mine	_	SpacesAfter=\\n\\n

# newpar
# sent_id = b
# text = 10 000 años
1	10 000	10 000	NUM	z	_	2	mine	_	SpacesInToken=10\\t000
2	años	año	NOUN	n	_	0	root	_	_

"""


def by_udpipe(data, input, output):
    reader, writer = udpipe.InputFormat.newInputFormat(input), udpipe.OutputFormat.newOutputFormat
    reader.setText(data)
    sentence, error, write, pieces = udpipe.Sentence(), udpipe.ProcessingError(), writer(output), []
    while reader.nextSentence(sentence, error):
        pieces.append(write.writeSentence(sentence))
    assert not error.occurred(), error.message
    return "".join(pieces)


def words(conllu):
    rows = (line.split("\t") for line in conllu.split("\n"))
    return [row for row in rows if row[0].isdigit()]


def columns(conllu, first, last):
    return [row[first:last] for row in words(conllu)]


def test_models_are_listed_with_the_first_as_default(client):
    steps = ["tokenizer", "tagger", "parser"]
    expected = {"models": {"fast": steps, "udpipe": steps}, "default_model": "fast"}
    assert client.get("/models").json() == expected
    assert client.get("/other").status_code == 404


@pytest.mark.parametrize("name", ["fast", "udpipe"])
def test_every_way_to_send_gives_the_models_own_parse(client, models, name):
    sent = {"data": TEXT, "model": name, "tokenizer": "", "tagger": "", "parser": ""}
    fields = {key: (None, value) for key, value in sent.items()}
    for response in (
        client.get("/process", params=sent),
        client.post("/process", data=sent),
        client.post("/process", files=fields),
        client.post("/process", params={**sent, "data": None}, files={"data": ("a.txt", TEXT)}),
    ):
        answer = response.json()
        assert answer["result"] == models[name].model.parse(TEXT).to_conllu()
        assert answer["model"] == name and answer["acknowledgements"][0] == "ELMoLex"


def test_a_form_may_hold_unescaped_utf8_as_curl_sends_it(client):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    body = "data=niño&tokenizer&output=plaintext".encode()
    assert client.post("/process", data=body, headers=form).json()["result"] == "niño"


@pytest.mark.parametrize(
    ("name", "tokenizer", "tagger", "parser"), list(product(["fast", "udpipe"], *[[0, 1]] * 3))
)
def test_a_step_that_is_not_asked_for_leaves_its_columns(client, name, tokenizer, tagger, parser):
    asked = {"tokenizer": tokenizer, "tagger": tagger, "parser": parser}
    data = TEXT if tokenizer else CONLLU
    result = client.process(data, model=name, **{step: "" for step in asked if asked[step]})
    given = client.process(TEXT, model=name, tokenizer="") if tokenizer else CONLLU
    assert not tokenizer or {cell for row in columns(given, 2, 9) for cell in row} == {"_"}
    assert columns(result, 0, 2) == columns(given, 0, 2)
    assert columns(result, 9, 10) == columns(given, 9, 10)
    if tagger:
        assert ["_"] not in columns(result, 3, 4)
    else:
        assert columns(result, 2, 6) == columns(given, 2, 6)
    if parser:
        assert all(head.isdigit() and label != "mine" for head, label in columns(result, 6, 8))
    else:
        assert columns(result, 6, 8) == columns(given, 6, 8)


def test_the_parser_reads_the_tags_that_it_is_given(client, models):
    kept = models["udpipe"].model.parse(CONLLU, input="conllu", keep_tags=True).to_conllu()
    assert columns(client.process(CONLLU, model="udpipe", parser=""), 6, 8) == columns(kept, 6, 8)


def test_the_tokenizers_options(client):
    plain = client.process(TEXT, tokenizer="")
    assert "SpacesAfter" in plain and "SpacesBefore" in plain and "TokenRange" not in plain
    assert by_udpipe(plain, "conllu", "plaintext") == TEXT.replace("\r", "") + " "
    assert client.process(TEXT, tokenizer="", output="plaintext") == TEXT

    result = client.process(TEXT, tokenizer="presegmented;normalized_spaces=1;ranges")
    assert "Spaces" not in result and "SpaceAfter=No" in result and result.count("# text") == 2
    rows = [line.split("\t") for line in result.split("\n") if "TokenRange" in line]
    spans = [slice(*map(int, row[9].rpartition("=")[2].split(":"))) for row in rows]
    assert [TEXT[span] for span in spans] == [row[1] for row in rows]
    assert "".join(row[1] for row in rows) == "".join(TEXT.split())


@pytest.mark.parametrize(
    "output",
    [
        "horizontal",
        "horizontal=paragraphs",
        "vertical",
        "vertical=paragraphs",
        "plaintext",
        "conllu=v2",
        "plaintext=normalized_spaces",
    ],
)
def test_an_output_is_udpipes(client, output):
    assert client.process(CONLLU, output=output) == by_udpipe(CONLLU, "conllu", output)


def test_epe_is_udpipes(client):
    asked = {"tokenizer": "ranges", "tagger": "", "parser": ""}
    theirs = by_udpipe(client.process("El niño lee. Sí.", **asked), "conllu", "epe")
    ours = client.process("El niño lee. Sí.", **asked, output="epe")
    assert list(map(json.loads, ours.splitlines())) == list(map(json.loads, theirs.splitlines()))


@pytest.mark.parametrize(
    ("input", "data"),
    [
        ("horizontal", "\n Va  al\tcine.\r\n10\u00a0000 # _\n\n\n1 2 3 4 5 6 7 8 9 10"),
        ("vertical", "\nVa\tVERB\nal\r\n\r\n10 000\n#\n\n\n1\n_"),
    ],
)
def test_an_input_is_read_as_by_udpipe(client, input, data):
    ours = client.process(data, input=input).splitlines()
    theirs = by_udpipe(data, input, "conllu").splitlines()
    assert [line for line in ours if not line.startswith("# text")] == theirs


@pytest.mark.parametrize(("input", "separator"), [("horizontal", " "), ("vertical", "\n")])
def test_a_token_may_look_like_a_spreadsheets_cell(client, input, separator):
    forms = ["Dijo", '","', '""""']
    rows = client.process(separator.join(forms), input=input, parser="").splitlines()
    assert [row.split("\t")[1] for row in rows if "\t" in row] == forms


@pytest.mark.parametrize("parameters", [{"tokenizer": ""}, {}, {"input": "vertical"}])
def test_no_text_gives_no_sentence(client, parameters):
    assert client.process("", **parameters, parser="") == ""


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"data": None}, "'data' is required"),
        ({"tokeniser": ""}, "unknown parameter 'tokeniser'"),
        ({"tokenizer": "ranges;joint_with_parsing"}, "tokenizer option 'joint_with_parsing'"),
        ({"tokenizer": "ranges=0"}, "tokenizer option 'ranges=0'"),
        ({"tagger": "use_lemma=0"}, "tagger option 'use_lemma=0'; this server has none"),
        ({"parser": "beam_search=5"}, "parser option"),
        ({"input": "generic_tokenizer", "tokenizer": ""}, "unknown input"),
        ({"output": "matxin"}, "unknown output 'matxin'"),
        ({"output": "conllu=v1"}, "conllu option 'v1'"),
        ({"model": "en"}, "unknown model 'en'; this server has fast, udpipe"),
        ({"data": ["a", "b"]}, "'data' is given twice"),
        ({"data": "ni\xf1o".encode("latin-1")}, "not in UTF-8"),
        ({"data": "a\0", "tokenizer": ""}, "NUL"),
        ({"data": "1\tHola\n"}, "line 1: 2 columns found"),
        ({"data": "a\n" + "a " * 5001, "input": "horizontal"}, "line 2: a sentence of more than"),
        ({"data": "a\n" * 5001, "input": "vertical"}, "more than 5,000 words"),
        ({"data": "a " * 5001, "tokenizer": "presegmented"}, "more than 5,000 words"),
    ],
)
def test_what_cannot_be_done_is_refused(client, parameters, cause):
    response = client.post("/process", data={"data": CONLLU, **parameters})
    assert response.status_code == 400 and cause in response.text
    assert response.headers["Content-Type"].startswith("text/plain")


def test_a_model_that_only_tags_says_so(models):
    manifest = models["fast"].manifest.model_copy(update={"tags_only": True})
    tagger = replace(models["fast"], manifest=manifest)
    assert tagger.steps == ["tokenizer", "tagger"]
    with pytest.raises(ElmolexError, match="'fast' has no parser"):
        process(tagger, {"data": CONLLU, "parser": ""})


def test_udapi_works_unchanged(client, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    tool = UDPipeOnline("udpipe", server=client.url)
    assert tool.list_models() == ["fast", "udpipe"]
    assert tool.segment_text("El niño lee.\n\nElla come.") == ["El niño lee.", "", "Ella come."]
    tree = Document().create_bundle().create_tree()
    tree.text = "El niño lee."
    tool.tokenize_tag_parse_tree(tree, ranges=True)
    assert [node.misc["TokenRange"] for node in tree.descendants][:2] == ["0:2", "3:7"]
    parse = [(node.upos, node.parent.ord, node.deprel) for node in tree.descendants]
    tree.flatten()
    tool.tag_parse_tree(tree)
    assert [(node.upos, node.parent.ord, node.deprel) for node in tree.descendants] == parse
