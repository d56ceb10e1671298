"""Folders, tables and pipes into `elmolex parse`, and tables of words out of it."""

import csv
import io
import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pandas
import pytest

from elmolex.evaluation.scoring import validation_errors
from elmolex.formats import inputs
from elmolex.formats.files import STANDARD_INPUT
from elmolex.formats.output import render
from elmolex.pipeline.documents import annotate_documents
from elmolex.pipeline.options import Options
from tests.cli.test_replacing import MODEL
from tests.formats.test_layouts import CONLL_2009, CUPT, PLAIN
from tests.formats.test_records import CSV, JSON_LINES, ROWS, TSV
from tests.support import assert_valid, conllu, sentences_of, write


@pytest.fixture
def parse(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments, **options: cli("parse", MODEL, *arguments, **options)


def words_of(result):
    return list(map(json.loads, result.stdout.splitlines()))


@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", CSV), ("a.TSV", TSV), ("a.jsonl", JSON_LINES)]
)
def test_each_row_is_a_document(parse, tmp_path, name, text):
    output = parse(write(tmp_path / name, "\ufeff" + text)).stdout
    names = [s.comment("newdoc id") for s in sentences_of(output)]
    assert list(filter(None, names)) == ["a_1", "3"]
    assert_valid(output, tmp_path)
    assert parse("--text-column", "text", "--id-column", "id", input=text).stdout == output
    for word in words_of(parse(name, "--format", "jsonl")):
        assert dict(ROWS)[word["document"]][word["start"] : word["end"]] == word["form"]


def test_rows_without_an_id_go_by_their_line_and_a_repeated_id_is_noted(parse, tmp_path):
    result = parse(write(tmp_path / "a.csv", "id,text\n,Uno\nx,Dos\nx,Tres"), "--format", "jsonl")
    places = [(word["document"], word["sentence"]) for word in words_of(result)]
    assert places == [("a.csv:2", 1), ("x", 1), ("x", 2)]
    assert "on line 4: an earlier text has the id 'x'" in result.stderr
    assert [line["id"] for line in words_of(parse("a.csv", "--format", "epe"))] == [1, 1, 1]


def test_a_table_that_gives_nothing_says_why(parse, tmp_path):
    assert "no row has any text" in parse(write(tmp_path / "a.csv", "id,text\n1,\n")).stderr
    assert "line 1: not JSON" in parse(write(tmp_path / "a.jsonl", "// a\n" + JSON_LINES)).stderr


def test_a_table_is_prose_only_on_request(parse, tmp_path):
    result = parse(write(tmp_path / "a.csv", CSV), "--input", "text")
    assert "year" in result.stdout and not result.stderr
    for refused in (parse(input=CSV), parse(input=JSON_LINES), parse("a.csv", "--input", "lines")):
        assert refused.exit_code == 1 and "--text-column" in refused.stderr and not refused.stdout
    for header in ("id,first name,text", "Unnamed: 0|text"):
        assert "--text-column" in parse(input=f"{header}\nHola\n").stderr
    assert parse("--input", "tokens", input="Un\ttext\tmás\n").exit_code == 0


MARKUP = {
    "a.json": ("JSON", '[\n {"text": "Hola"}\n]'),
    "a.HTML": ("HTML", "<!DOCTYPE html>\n<p>Hola <b>tú</b>"),
    "a.htm": ("HTML", "<!-- saved\n-->\n<h1>Hola</h1>"),
    "a.xml": ("XML", '<?xml version="1.0"?><a>Hola</a>'),
    "a.srt": ("subtitles", "1\r\n00:00:01,000 --> 00:00:02,000\r\nHola"),
    "a.vtt": ("subtitles", "WEBVTT\n\nHola"),
    "a.rtf": ("RTF", "{\\rtf1 Hola}"),
    "a.pdf": ("PDF", "%PDF-1.4\n"),
    "a.vrt": ("annotation in columns", "Hoy\tADV\nno\tADV\nllueve\tVERB\n"),
}


@pytest.mark.parametrize("name", MARKUP)
def test_markup_is_prose_only_on_request(parse, tmp_path, name):
    format_name, text = MARKUP[name]
    for refused in (parse(write(tmp_path / name, text)), parse(input=text)):
        assert refused.exit_code == 1 and not refused.stdout
        assert f"as {format_name}," in refused.stderr and "--input text" in refused.stderr
    assert sentences_of(parse(name, "--input", "text").stdout)


def test_a_binary_format_is_named_before_anything_is_parsed(parse, tmp_path):
    files = [write(tmp_path / name, b"PK\3\4\0\xff") for name in ("b.xlsx", "c.docx.gz")]
    result = parse(write(tmp_path / "a.csv", CSV), *files, "--text-column", "text")
    assert "b.xlsx: is named as a spreadsheet" in result.stderr and "c.docx.gz" in result.stderr
    assert result.exit_code == 1 and not result.stdout
    assert parse(write(tmp_path / "a.json", JSON_LINES), "--text-column", "text").exit_code == 0


@pytest.mark.parametrize("text", ["<ana> hola\n", "[1] Hola\n", "{risas} Hola\n", "1\nHola\n"])
def test_prose_that_starts_oddly_is_prose(parse, text):
    assert parse(input=text).exit_code == 0


def test_a_linked_folder_is_read_when_named_and_else_is_a_fault(parse, tmp_path):
    for name in ("in", "other"):
        Path(name).mkdir()
        write(Path(name, "a.txt"), name)
    Path("in/link").symlink_to(tmp_path / "other")
    refused, skipped = parse("in"), parse("in", "--skip-unreadable")
    assert refused.exit_code == 1 and "in/link: a link to a folder" in refused.stderr
    assert skipped.exit_code == 0 and skipped.stderr.endswith("1 of 2 files:\n  in/link\n")
    assert "\tother\t" in parse("in", "in/link").stdout


@pytest.mark.parametrize(
    ("kind", "bad"),
    [("lines", "a" * 100_001), ("lines", "a, " * 2600), ("text", "a" * 100_001)],
    ids=range(3),
)
def test_a_file_past_a_limit_is_skipped_whole(parse, tmp_path, kind, bad):
    files = write(tmp_path / "a", f"Uno\n{bad}"), write(tmp_path / "b", "Dos")
    result = parse(*files, "--input", kind, "--skip-unreadable", "--format", "jsonl")
    assert [word["form"] for word in words_of(result)] == ["Dos"] and "a, line 2: " in result.stderr


def test_what_is_dropped_or_was_lost_is_told(parse):
    given = conllu("1 a _ _ _ _ 0 root 0:root\n1.1 b _ _ _ _ _ _ 1:conj\n2 c _ _ _ _ 1 obj 1:obj")
    told = parse(input=given * 2).stderr
    assert "DEPS of 4 word(s) and 2 empty node(s)" in told and "--keep-heads" in told
    assert not parse(input=PLAIN).stderr
    assert "line 2: the first U+FFFD" in parse(input="Un\ncaf\ufffd").stderr


def test_text_that_has_lost_a_character_is_parsed_only_on_request(parse, model, tmp_path):
    table = write(tmp_path / "a.csv", "text\nUn\ncaf\ufffd\n"), "--text-column", "text"
    for arguments in (table, [write(tmp_path / "a", "Un\n\ncaf\ufffd")]):
        refused, asked = parse(*arguments), parse(*arguments, "--input", "text")
        assert refused.exit_code == 1 and "line 3" in refused.stderr and not refused.stdout
        assert asked.exit_code == 0 and "U+FFFD" in asked.stderr and "\ufffd" in asked.stdout
    assert "skipped 1 of 2" in parse("a", write(tmp_path / "b", "Un"), "--skip-unreadable").stderr
    (skipped,) = model.parse_many(["caf\ufffd"], skip_unreadable=True)
    assert 'input="text"' in skipped.error and model.parse("caf\ufffd", input="text")


def test_an_old_arcs_confidence_goes_with_it(parse):
    given = conllu("1 a _ _ _ _ 0 root _ ArcConfidence=0.125|Gloss=to")
    assert sentences_of(parse(input=given).stdout)[0].words[0].misc == "Gloss=to"
    assert "ArcConfidence=0.125" in parse("--stop-after", "tag", input=given).stdout


def test_a_plugin_is_an_input_too(parse, tmp_path):
    plugin = write(tmp_path / "mine.py", "MINE = 1\n")
    assert parse("--plugin", plugin, "-o", plugin, input="Un").exit_code == 1
    assert plugin.read_text() == "MINE = 1\n"


def test_spaces_that_are_not_nfc_are_escaped(parse, tmp_path):
    output = parse(input="a\u2000b\u2001\u00a0\u00a0c").stdout
    assert "SpacesAfter=\\u2000\n" in output and "=\\u2001\u00a0\\u00A0\n" in output
    assert validation_errors(write(tmp_path / "out", output)) == []


@pytest.mark.parametrize("name", ["words.csv", "words.tsv.gz", "words.jsonl", "words.ndjson"])
def test_the_outputs_name_chooses_a_table_that_equals_to_pandas(
    cli, model, model_folder, tmp_path, name
):
    path = tmp_path / name
    cli("parse", model_folder, write(tmp_path / "a.csv", CSV), "-o", path, "--threads", 1)
    pairs = [(text, name) for name, text in ROWS]
    expected = pandas.concat([d.to_pandas() for d in model.parse_many(pairs)], ignore_index=True)
    if name.endswith(("jsonl", "ndjson")):
        written = pandas.read_json(path, lines=True, dtype=False)
    else:
        written = pandas.read_csv(path, sep="\t" if "tsv" in name else ",", dtype={"sent_id": str})
    assert written.astype(object).fillna("").equals(expected.astype(object).fillna(""))


def test_a_formula_stays_text_in_a_spreadsheet(parse):
    text = "=SUM(A1) +A1 -2+3 @x - -5"
    output = parse("--input", "tokens", "--format", "csv", input=text).stdout
    forms = [row["form"] for row in csv.DictReader(io.StringIO(output))]
    assert forms == ["'=SUM(A1)", "'+A1", "'-2+3", "'@x", "-", "-5"]
    exact = words_of(parse("--input", "tokens", "--format", "jsonl", input=text))
    assert [word["form"] for word in exact] == text.split()
    assert parse("--format", "csv", input="").stdout == output.splitlines(True)[0]


def test_a_folder_is_read_in_order_and_unreadable_files_can_be_skipped(parse, tmp_path):
    (tmp_path / "in/old").mkdir(parents=True)
    late_fault = ("Hola. " * 20_000).encode() + b"\xff"
    files = {"b.txt": "Dos", "old/b.txt": "Tres", "a": "Uno", ".hidden": "No", "bad": late_fault}
    for name, content in files.items():
        write(tmp_path / "in" / name, content)
    result = parse("in", "--skip-unreadable", "--format", "jsonl")
    found = [(word["document"], word["form"]) for word in words_of(result)]
    assert found == [("a", "Uno"), ("b.txt", "Dos"), ("old/b.txt", "Tres")]
    assert result.exit_code == 0 and "skipped in/bad, line 1: not UTF-8" in result.stderr
    assert result.stderr.endswith("skipped 1 of 4 files:\n  in/bad\n")
    write(tmp_path / "in/bad", b"\xff")
    assert parse("in", "-o", "out").exit_code == 1 and not Path("out").exists()
    assert parse("in/bad", "gone", "--skip-unreadable").exit_code == 1
    namesakes = words_of(parse("in/b.txt", "in/old/b.txt", "--format", "jsonl"))
    assert [word["document"] for word in namesakes] == ["in/b.txt", "in/old/b.txt"]


@pytest.mark.parametrize("text", [PLAIN, CONLL_2009, CUPT])
def test_annotated_input_is_not_prose_whatever_its_name(parse, tmp_path, text):
    output = parse("--input", "conllu", input=text).stdout
    assert [word.form for word in sentences_of(output)[0].words] == ["Llueve", "hoy"]
    assert parse(input=text).stdout == output
    for name in ("a.txt", "a.tsv"):
        assert parse(write(tmp_path / name, text)).stdout == output
    assert "--input conllu" in parse("--input", "tokens", input=text).stderr
    in_a_cell = write(tmp_path / "a.jsonl", json.dumps({"text": text}))
    assert "--input conllu" in parse(in_a_cell).stderr


def test_further_columns_are_kept_or_refused(parse, tmp_path):
    files = write(tmp_path / "a.cupt", CUPT), write(tmp_path / "b.txt", "Hola")
    output = parse(*files).stdout
    assert output.startswith(CUPT.splitlines(True)[0]) and output.count("global.columns") == 1
    kept = [sentence.extra_columns["PARSEME:MWE"] for sentence in sentences_of(output)]
    assert kept == [{"1": "1:VID", "2": "1"}, {"1": "_"}]
    assert words_of(parse(files[0], "--format", "jsonl"))[0]["PARSEME:MWE"] == "1:VID"
    assert "a.cupt, line 2: " in parse(*reversed(files)).stderr


@pytest.mark.parametrize("output", ["conllu", "epe", "tsv"])
@pytest.mark.parametrize(
    ("options", "units"),
    [
        ({}, ["Voy al\nmar. Hoy no.\n\n", "Uno.\r\n\r\n", "Dos"]),
        ({"kind": "lines"}, ["Voy al mar.\n", "Uno.\n", "\nDos\n", "Tres"]),
        ({}, [CUPT, CUPT.split("\n", 1)[1], CUPT]),
        ({"columns": inputs.Columns()}, ['id,text\n1,"Uno\ndos"\n', "2,Tres\n", "\n3,Hoy"]),
    ],
)
def test_a_pipe_is_answered_before_more_is_read(model, monkeypatch, options, units, output):
    def parsed(ready, chunks):
        monkeypatch.setattr(inputs, "standard_input_readiness", lambda: ready)
        monkeypatch.setattr(inputs, "read_chunks", lambda *_: chunks)
        sources = inputs.Inputs([inputs.InputFile(STANDARD_INPUT, None)], **options).sources(None)
        return render(annotate_documents(model._pipeline, sources, Options(offsets=True)), output)

    def slow_writer():
        for unit in units:
            answered.append(len(written))
            yield unit

    written, answered = [], []
    for text in parsed(lambda seconds: False, slow_writer()):
        written.append(text)
    assert answered == sorted(set(answered))
    assert written == list(parsed(None, ["".join(units)]))


def test_a_real_pipe_is_answered_and_a_terminal_shows_progress(run):
    command = [sys.executable, "-m", "elmolex", "parse", run / "models/udpipe/es_sample"]
    command += ["--input", "tokens", "--format", "jsonl", "--threads", "1"]
    screen, terminal = pty.openpty()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": terminal}
    with subprocess.Popen(command, **pipes, text=True, env={**os.environ, "TERM": "xterm"}) as one:
        for word in ("uno", "dos"):
            print(word, file=one.stdin, flush=True)
            assert json.loads(one.stdout.readline())["form"] == word
        one.communicate("la la la la la\n" * 2001)
    os.close(terminal)
    assert b"10,007 words" in b"".join(iter(lambda: read_screen(screen), b""))


def read_screen(descriptor):
    try:
        return os.read(descriptor, 9999)
    except OSError:
        return os.close(descriptor) or b""
