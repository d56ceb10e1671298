"""Through Snakemake itself."""

import json
import os
import re
import signal
import subprocess
import sys

import psutil
import pytest
import yaml

from elmolex.evaluation.score_file import read_score
from elmolex.locations import PROJECT
from tests.mirror import tar_of, zip_of
from tests.release.test_stored import RELEASES
from tests.support import SPANISH, assert_ended, elmolex_process, quick_config, write

RELEASED_PATHS = """report.html summary.tsv summary.txt models/paper/es_sample/model.json
    predictions/paper/es_sample/test.conllu predictions/paper/es_sample/dev.conllu
    predictions/paper/es_sample/test-gold-segmentation.conllu scores/paper/es_sample.json
    errors/paper/es_sample.json stages/parser/*/history.json logs/parser/*.log
    benchmarks/parser/*.tsv""".split()  # noqa: SIM905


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
    assert (
        "perplexity"
        in next(folder.glob("results/runs/sample/logs/language_model/*.log")).read_text()
    )
    assert len(output.splitlines()) <= 40 and "rule " not in output
    for path in RELEASED_PATHS:
        assert list((folder / "results/runs/sample").glob(path)), path
    assert re.search(r"es_sample +paper +dev +test", output)
    assert not (folder / "pwned").exists()
    assert "Nothing to be done" in snakemake(folder)[1]

    status, output = snakemake(folder, "tables", "record")
    assert status == 0 and "record: 1 score(s)" in output and "1 job(s) to run" in output
    assert "| es_sample | paper |" in (folder / "results/tables/sample/scores.md").read_text()
    recorded = json.loads((folder / "results/scores/sample/paper/es_sample.json").read_text())
    assert recorded["metrics"]["LAS"] > 0

    status, output = snakemake(folder, "--report", "report.html")
    assert status == 0 and "Sortable scores" in (folder / "report.html").read_text(), output

    predictions = "results/runs/sample/predictions/paper/es_sample"
    (folder / predictions / "dev.conllu").unlink()
    output = snakemake(folder, predictions, "tira", "--dry-run")[1]
    assert {"predict", "tira_folders", "tira_run", "tira_score"} <= rules_in(output), output

    changed = {"paper": {"parser": {"encoder": {"size": 9}}}}
    write_config(folder, data=data, settings=changed)
    after_parser = {
        "assemble_model",
        "predict",
        "score",
        "analyse_errors",
        "summarise",
        "page",
        "all",
    }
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


def test_a_broken_treebank_trains_nothing_and_stops_no_other(tmp_path, broken):
    unreadable = write(
        tmp_path / "latin.conllu", SPANISH["dev"].read_text().encode("cp1252", "ignore")
    )
    files = {"train": SPANISH["dev"], "dev": SPANISH["dev"], "test": SPANISH["test"]}
    data = {"zz": files | {"lexicon": broken}, "yy": files | {"train": unreadable}}
    write_config(tmp_path, treebanks=["zz", "es_sample", "yy"], systems=["fast"], data=data)
    status, output = snakemake(tmp_path, "record")
    assert status != 0 and "Traceback" not in output
    run = tmp_path / "results/runs/sample"
    assert [log.name[:2] for log in run.glob("logs/parser/*.log")] == ["es"]

    report = (run / "summary.txt").read_text()
    assert report in output
    for code, cause in (("zz", "bad.conllu"), ("yy", "latin.conllu, line \\d+: not UTF-8")):
        pattern = rf"error: .*{cause}.*\n  failed: {code} \(fast\)\n  log: +(.*)"
        assert "error: " in (tmp_path / re.search(pattern, report)[1]).read_text()
    recorded = {path.stem: read_score(path) for path in tmp_path.glob("results/scores/sample/*/*")}
    assert "bad.conllu" in recorded["zz"].failure and "latin.conllu" in recorded["yy"].failure
    assert "fast: parser es_sample: done" in output
    words = recorded["es_sample"].metrics["Words"]
    assert re.search(rf"mean of 3, 2 missing as 0 +fast +test +{words / 3:.2f}", report)
    assert "Errors by relation" in (run / "report-partial.html").read_text()
    assert "es_sample\tfast" in (run / "summary-partial.tsv").read_text()

    shown = elmolex_process("status", cwd=tmp_path).stdout
    assert "not running: 1 done, 2 failed" in shown
    assert re.search(r"es_sample +fast +done +2/2 +LAS \d", shown)
    assert re.search(r"zz +fast +failed +compile_lexicon", shown)


def test_a_killed_run_shows_its_progress_and_goes_on(tmp_path, cli, monkeypatch):
    monkeypatch.setenv("ELMOLEX_CHECKPOINT_SECONDS", "0")
    monkeypatch.chdir(tmp_path)
    assert "no run in" in cli("status").output
    settings = {"fast": {"parser": {"training": {"max_epochs": 12}}}}
    write_config(tmp_path, systems=["fast"], settings=settings)
    # With a second core the segmenter may still be at work, and be the stage that is shown.
    command = [sys.executable, "-m", "elmolex", "run", "--verbose", "--cores", "1"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as run:
        next(line for line in run.stderr if "[fast: parser es_sample] epoch 4/12" in line)
        os.killpg(run.pid, signal.SIGSTOP)
        jobs = psutil.Process(run.pid).children(recursive=True)
        try:
            assert re.search(r"running +parser +[3-9]/12 +LAS \d", cli("status", "sample").output)
        finally:
            os.killpg(run.pid, signal.SIGKILL)
    assert_ended(jobs)
    assert re.search(r"not running: 1 stopped.* stopped +parser", cli("status").output, re.DOTALL)
    assert "did you mean 'sample'" in cli("status", "smaple").output
    status, output = snakemake(tmp_path)
    assert status == 0 and "resuming in epoch" in output and "epoch 1/12" not in output


def test_downloads_are_rules_whose_cache_experiments_share(tmp_path, mirror):
    files = {f"ar_padt-ud-{split}.conllu": path.read_bytes() for split, path in SPANISH.items()}
    mirror.files = {
        "/UD_Arabic-PADT/r2.2.tar.gz": tar_of(files),
        "/lexicons.zip": zip_of({"UDLex_Arabic-A.conllul": "0\t1\tla\tel\tDET\t_\tA=B\t_\n"}),
        "/wiki.ar.vec": b"1 16\nel" + b" 0.5" * 16 + b"\n",
    }
    online = {"ud_root": None, "data": None, "ud_release": "r2.2", "urls": mirror.urls}
    online |= {"download": ["lexicons", "vectors"], "treebanks": ["ar_padt"], "systems": ["fast"]}
    # The real treebank is large enough for several, which here would only wait for each other.
    online["threads"] = 1
    write_config(tmp_path, **online)
    status, output = snakemake(tmp_path)
    assert status == 0 and re.search(r"ar_padt +fast +dev +test", output), output
    assert "CC BY-NC-SA 3.0" in elmolex_process("status", cwd=tmp_path).stdout
    assert "Nothing to be done" in snakemake(tmp_path)[1]
    write_config(tmp_path, **online, experiment="second")
    assert snakemake(tmp_path, "--until", "compile_vectors", "compile_lexicon")[0] == 0
    assert mirror.requests == dict.fromkeys(mirror.files, 1)


def test_a_mistyped_treebank_gets_one_line(tmp_path):
    status, output = snakemake(tmp_path, "--config", "treebanks=[es_smple]")
    assert status != 0
    assert output.strip().endswith("unknown treebank 'es_smple'; did you mean 'es_sample'?")
    assert "Traceback" not in output


def test_the_rules_name_every_input_of_every_kind_of_job(tmp_path, encoder):
    """A dry run describes each job, which fails if its rule leaves out an input."""
    text = write(tmp_path / "more.txt", "Voy al mar.")
    start = RELEASES[1] / "models/fast-es_sample"
    data = {
        "es_sample": {"raw_text": text, "vectors": text, "tokenization": text, "cross_validate": 2},
        "pt_sample": {"raw_text": text, "learning_curve": [0.5]},
        "gl_sample": {"raw_text": text},
        "xx": {"test": SPANISH["test"], "raw_text": text},
        "yy": dict(SPANISH) | {"raw_text": text, "udpipe_model": text},
    }
    settings = {
        "best": {"transformer": {"model": str(encoder)}},
        "student": {"preset": "fast", "teacher": "best"},
        "started": {"preset": "paper", "lm_init": True, "tags_from": "udpipe"},
        "supplied": {"preset": "udpipe", "supplied_tokenization": True, "word2vec": {}},
        "theirs": {"external": {"predictions": "a"}},
    }
    systems = ["paper", "fast", *settings]
    corpora = {"letters": {"text": text, "system": "fast", "treebank": "es_sample"}}
    write_config(
        tmp_path,
        treebanks=list(data),
        systems=systems,
        data=data,
        settings=settings,
        corpora=corpora,
        export_epe=True,
    )
    status, output = snakemake(tmp_path, "all", "tira", "record", "--dry-run")
    assert status == 0, output[-2000:]
    # Only a model's own system goes on training it.
    further = {"pt_sample": {"raw_text": text, "start_from": start}}
    swept = {"fast": {"parser": {"training": {"max_epochs": [1, 2]}}}}
    write_config(tmp_path, treebanks=["pt_sample"], systems=["fast"], data=further, settings=swept)
    status, more = snakemake(tmp_path, "--dry-run")
    assert status == 0, more[-2000:]
    rules = "".join(path.read_text() for path in PROJECT.glob("workflow/rules/*.smk"))
    downloads = {"download_treebank", "download_lexicon", "download_vectors"}
    others = {
        "external_train",
        "external_parse",
        "score_downstream",
        "parse",
        "prediction_folder",
        "tables",
    }
    assert rules_in(rules) - rules_in(output + more) == downloads | others
