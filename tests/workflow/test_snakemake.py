"""Through Snakemake itself."""

import json
import re

import pytest
import yaml

from tests.support import SPANISH, elmolex_process, quick_config, write


def write_config(folder, **changes):
    config = quick_config(**{"treebanks": ["es_sample"], "systems": ["paper"], **changes})
    text = yaml.safe_dump(config.model_dump(mode="json", exclude_unset=True))
    write(folder / "config.yaml", "\ufeff" + text.replace("\n", "\r\n"))


def snakemake(folder, *arguments):
    result = elmolex_process("run", *arguments, cwd=folder)
    return result.returncode, result.stdout + result.stderr


def rules_in(output):
    return set(re.findall(r"^(?:local)?rule (\w+):", output, re.MULTILINE))


def test_a_run_its_repeat_its_record_and_a_changed_setting(tmp_path):
    folder = tmp_path / "it's a $folder é"
    folder.mkdir()
    lexicon = write(folder / "a 'b' $(touch pwned);.conllul", "0\t1\tla\tel\tDET\t_\tA=B\t_\n")
    data = {"es_sample": {"lexicon": lexicon}}
    write_config(folder, data=data)
    status, output = snakemake(folder)
    assert status == 0, output
    assert re.search(r"\[language_model .*perplexity", output)
    assert re.search(r"es_sample +paper +dev +test", output)
    assert not (folder / "pwned").exists()
    assert "Nothing to be done" in snakemake(folder)[1]

    status, output = snakemake(folder, "record")
    assert status == 0 and rules_in(output) == {"record"}
    recorded = json.loads((folder / "results/scores/sample/paper/es_sample.json").read_text())
    assert recorded["metrics"]["LAS"] > 0

    changed = {"paper": {"parser": {"encoder": {"size": 9}}}}
    write_config(folder, data=data, settings=changed)
    after_parser = {"assemble_model", "predict", "score", "summarise", "all"}
    assert rules_in(snakemake(folder, "--dry-run")[1]) == {"parser", *after_parser}

    write_config(folder, treebanks=["es_sample", "pt_sample"], data=data)
    status, output = snakemake(folder, "--dry-run")
    assert status == 0 and not re.search(r"\n +output: .*es_sample", output)

    beam = {"paper": {"udpipe": {"beam": 3}}}
    write_config(folder, treebanks=["es_sample", "pt_sample"], data=data, settings=beam)
    assert re.search(r"\n +output: .*models/paper/es_sample", snakemake(folder, "--dry-run")[1])

    write_config(folder, data={"es_sample": {"lexicon": None}})
    assert {"parser", *after_parser} <= rules_in(snakemake(folder, "--dry-run")[1])


@pytest.fixture
def broken(tmp_path):
    return write(
        tmp_path / "bad.conllu", SPANISH["dev"].read_text().replace("\tdet\t_", "\tdet", 1)
    )


def test_no_training_starts_while_any_input_is_bad(tmp_path, broken):
    data = {"zz": {"train": broken, "dev": SPANISH["dev"]}}
    write_config(tmp_path, treebanks=["es_sample", "zz"], data=data)
    status, output = snakemake(tmp_path, "--keep-going")
    assert status != 0 and rules_in(output) == {"check_treebank", "compile_lexicon"}
    assert re.search(r"^error: .*bad.conllu, line \d+: 9 columns found", output, re.MULTILINE)
    assert "Traceback" not in output


def test_a_mistyped_treebank_gets_one_line(tmp_path):
    status, output = snakemake(tmp_path, "--config", "treebanks=[es_smple]")
    assert status != 0
    assert output.strip().endswith("unknown treebank 'es_smple'; did you mean 'es_sample'?")
    assert "Traceback" not in output
