import json

from elmolex.experiments.workflow import papers
from tests.experiments.workflow.test_snakemake import write_config
from tests.support import elmolex_process, write


def test_one_command_runs_a_study_on_a_users_treebank_and_makes_its_tables(tmp_path):
    write_config(tmp_path, experiment="mine", settings={"paper": {"tags_only": True}})
    options = ["--config", "seeds=[1]", "download=[]", "--cores", "2"]
    result = elmolex_process("papers", "--only", "tags", *options, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    table = (tmp_path / "results/tables/tags-mine/tags.md").read_text()
    assert "| udpipe_tags | neural_tags |" in table and "| es_sample | UPOS |" in table
    assert (tmp_path / "results/figures/tags-mine/tags.png").exists()
    assert "Errors by tag" in (tmp_path / "results/runs/tags-mine/report.html").read_text()


def test_every_experiment_gets_the_users_data_and_a_failure_stops_no_other(
    cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    calls = []
    monkeypatch.setattr(papers, "_succeeds", lambda *given: calls.append(given) or len(calls) > 1)
    own = write(tmp_path / "own.yaml", "treebanks: [hu_szeged]\nsystems: [fast]\n")
    result = cli("papers", "--configfile", own, "--config", "ud_root=ud", "--jobs", "9")
    assert result.exit_code == 1 and "did not finish: ablation;" in result.output
    assert [call[0] for call in calls] == ["record"] * 5 + ["tables"]
    for call in calls[:-1]:
        config = json.loads((tmp_path / call[2]).read_text())
        assert (config["treebanks"], config["ud_root"]) == (["hu_szeged"], "ud")
        assert "fast" not in config["systems"] and call[-2:] == ("--jobs", "9")
    assert "did you mean 'tagger'" in cli("papers", "--only", "taggr").output
    assert "did you mean 'seeds'" in cli("papers", "--config", "sedes=2").output and len(calls) == 6
