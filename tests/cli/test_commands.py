import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from elmolex.experiments.config.experiment import load_config
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.workflow.launch import read_yaml, with_defaults
from tests.support import SPANISH, assert_valid, conllu, sentences_of, write


def test_help_does_not_import_torch():
    command = [sys.executable, "-X", "importtime", "-m", "elmolex", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "parse" in result.stdout and "torch" not in result.stderr


def test_standard_input_parses_as_in_python(cli, model, model_folder):
    text = "El niño va al mar."
    assert cli("parse", model_folder, input=text).stdout == model.parse(text).to_conllu()
    assert (
        cli("parse", model_folder, "--format", "epe", input=text).stdout
        == model.parse(text).to_epe()
    )
    assert cli("parse", model_folder, input="").stdout == ""


def test_many_files_make_one_valid_output(cli, model_folder, tmp_path):
    given = write(
        tmp_path / "a.conllu", conllu("# sent_id = 1\n1 Hola _ _ _ _ _ _ _ SpaceAfter=No")
    )
    text = write(tmp_path / "l'été\n1.txt", "Voy al mar. Hoy no")
    result = cli("parse", model_folder, given, text, given, text, "-o", tmp_path / "new/out.conllu")
    output = (tmp_path / "new/out.conllu").read_text()
    assert result.exit_code == 0 and output.count("# newdoc") == 4
    assert [s.comment("sent_id") for s in sentences_of(output)] == ["1", "2", "3", "1-2", "4", "5"]
    assert_valid(output, tmp_path)


def test_bad_input_leaves_the_output_as_it_was(cli, model_folder, tmp_path):
    bad = write(tmp_path / "bad.txt", "Hola.\n\nEl niño.".encode("cp1252"))
    output = write(tmp_path / "out", "old")
    result = cli("parse", model_folder, bad, "-o", output)
    assert result.exit_code == 1
    assert (
        "bad.txt, line 3: not UTF-8, at byte 12" in result.stderr and "--encoding" in result.stderr
    )
    assert output.read_text() == "old" and len(list(tmp_path.iterdir())) == 2
    assert "\tniño\t" in cli("parse", model_folder, bad, "--encoding", "cp1252").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gone.txt"], "gone.txt: no such file"),
        (["a.txt", "-o", "a.txt"], "would overwrite the input"),
        (["a.txt", "-o", "."], "is a folder"),
        (["a.txt", "--encoding", "klingon"], "unknown text encoding"),
        (["a.txt", "--confidence"], "only a neural parser gives arc confidence"),
    ],
)
def test_parse_explains_misuse(cli, run, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "a.txt", "Hola")
    result = cli("parse", run / "models/udpipe/es_sample", *arguments)
    assert result.exit_code == 1 and message in result.stderr


def test_a_pipe_as_output_is_not_replaced(cli, model_folder, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    cli("parse", model_folder, "-o", pipe, input="Hola")
    assert pipe.is_fifo() and b"\tHola\t" in os.read(reader, 9999)
    os.close(reader)


def test_endless_input_piped_into_head_ends_quietly(model_folder):
    pipe = 'yes "Voy al mar." | "$0" -m elmolex parse "$1" --threads 1 | head -1'
    script = pipe + "; exit ${PIPESTATUS[1]}"
    command = ["bash", "-c", script, sys.executable, model_folder]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (result.returncode, result.stdout, result.stderr) == (0, "# newdoc\n", "")


def test_evaluate(cli, tmp_path):
    gold = SPANISH["dev"].read_text()
    system = write(tmp_path / "s", "\ufeff" + gold.replace("\tnsubj\t", "\tobj\t").rstrip())
    words = [word for sentence in sentences_of(gold) for word in sentence.words]
    expected = round(100 * sum(word.deprel != "nsubj" for word in words) / len(words), 2)
    scores = json.loads(cli("evaluate", SPANISH["dev"], system, "--json").stdout)
    assert (len(scores), scores["UAS"], scores["LAS"]) == (13, 100, expected)
    assert f"LAS        |{expected:10.2f} |" in cli("evaluate", SPANISH["dev"], system).stdout


def test_evaluate_shows_where_the_texts_differ(cli, tmp_path):
    gold = write(tmp_path / "gold", conllu("1 La _ X _ _ 2 det\n2 ola _ X _ _ 0 root"))
    system = write(tmp_path / "system", conllu("# a\n1 Laosa _ X _ _ 0 root"))
    result = cli("evaluate", gold, system)
    assert result.exit_code == 1
    assert (
        "gold, line 2: 'Lao[l]a'" in result.stderr and "system, line 2: 'Lao[s]a'" in result.stderr
    )


def test_a_deep_tree_is_scored(cli, tmp_path):
    rows = (f"{i} w w X _ _ {(i + 1) % 5001} dep" for i in range(1, 5001))
    path = write(tmp_path / "deep", conllu("\n".join(rows)))
    assert json.loads(cli("evaluate", path, path, "--json").stdout)["LAS"] == 100


def test_init_writes_a_config_that_run_uses_and_never_overwrites(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "--configfile" not in with_defaults([])
    assert cli("init").exit_code == 0
    assert with_defaults([])[:2] == ["--configfile", "config.yaml"]
    write(tmp_path / "config.yaml", "mine")
    assert cli("init").exit_code == 1 and (tmp_path / "config.yaml").read_text() == "mine"


def test_the_starter_config_plans_at_full_size(cli, tmp_path, monkeypatch):
    cli("init", tmp_path / "new")
    monkeypatch.chdir(tmp_path / "new")
    config = load_config(read_yaml(Path("config.yaml")), from_file=True)
    assert not config.settings and len(Plan(config).scores) == 1


def test_output_is_compressed_by_its_name_and_scored_against_another_encoding(cli, run, tmp_path):
    gold = write(
        tmp_path / "cafe\u0301.conllu", conllu("1 niño _ NOUN _ _ 0 root").encode("cp1252")
    )
    output, encoding = tmp_path / "out.conllu.gz", ["--encoding", "cp1252"]
    cli("parse", run / "models/udpipe/es_sample", gold, "-", "-o", output, *encoding, input="")
    assert gzip.decompress(output.read_bytes()).decode().startswith("# newdoc id = caf\xe9.conllu")
    assert "--system-encoding utf-8" in cli("evaluate", gold, output, *encoding).stderr
    assert cli("evaluate", gold, output, *encoding, "--system-encoding", "utf-8").exit_code == 0
