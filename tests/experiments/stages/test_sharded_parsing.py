"""A corpus parsed in shards is what `elmolex parse` makes of it whole."""

import gzip
from contextlib import chdir

import pytest
import yaml

from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import load_config
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.running.freshness import Freshness
from elmolex.formats import shards
from elmolex.formats.conllu import read_conllu
from elmolex.formats.sources import Source
from tests.cli.test_replacing import MODEL
from tests.experiments.stages.test_honesty import execute
from tests.support import SPANISH, assert_valid, elmolex_process, write

TEXTS = [sentence.spelled_text() for sentence in read_conllu(SPANISH["train"])]


@pytest.fixture
def corpus(tmp_path):
    (folder := tmp_path / "my corpus").mkdir()
    gaps = ("\r\n\r\n", " ", "\n", "\n \n\n  ")
    write(folder / "a.txt", "".join(text + gaps[i % 4] for i, text in enumerate(TEXTS[:60])))
    write(folder / "b.txt", b"Caf\xe9.")
    write(folder / "c.txt.gz", gzip.compress("\n\n".join(TEXTS[60:80]).encode()))
    write(folder / "d.csv", "id,text\nx,Voy al mar.\ny,Ella come pan.\n")
    write(folder / "e.txt", "")
    return folder


def plan_for(corpus, model, **given):
    corpora = {"mine": {"text": corpus, "model": str(model), "shard_mb": 0.0005} | given}
    return Plan(load_config({"corpora": corpora}, from_file=False))


@pytest.mark.parametrize("kind", [None, "lines"])
def test_shards_give_the_output_of_one_parse(tmp_path, corpus, run, cli, monkeypatch, kind):
    monkeypatch.setattr(shards, "_PART_CHARACTERS", 200)
    model = run / "models/fast/es_sample"
    with chdir(tmp_path):
        plan = plan_for(corpus, model, input=kind, text_column="text", skip_unreadable=True)
        execute(plan, plan.outputs)
        (parsed,) = plan.parsed
        assert sum(bool(one.stat().st_size) for one in plan.run.glob("**/parsed.conllu")) > 4
        options = ["--text-column", "text", *(["--input", kind] if kind else [])]
        whole = cli("parse", model, corpus, "--skip-unreadable", "--threads", 1, *options)
        assert parsed.read_text() == whole.stdout
        assert_valid(parsed.read_text(), tmp_path)
        _, skipped = parsed.with_suffix(".tsv").read_text().splitlines()
        assert "b.txt, line 1: not UTF-8" in skipped


def test_a_line_with_too_many_words_once_it_is_tokenized_is_skipped_with_its_file(tmp_path):
    (folder := tmp_path / "lines").mkdir()
    write(folder / "a", "Uno\n" + "a, " * 2600), write(folder / "b", "Dos")
    with chdir(tmp_path):
        plan = plan_for(folder, MODEL, input="lines", skip_unreadable=True, shard_mb=1)
        execute(plan, plan.outputs)
        assert [one.spelled_text() for one in read_conllu(plan.parsed[0])] == ["Dos"]
        assert "a, line 2: " in plan.parsed[0].with_suffix(".tsv").read_text()


def test_unreadable_files_are_all_listed_and_fail_the_corpus(tmp_path, corpus):
    (corpus / "link").symlink_to(tmp_path)
    with chdir(tmp_path), pytest.raises(ElmolexError) as raised:
        plan = plan_for(corpus, "en")
        execute(plan, plan.outputs)
    first, second, hint = str(raised.value).splitlines()
    assert "b.txt, line 1: not UTF-8" in first and "link: a link to a folder" in second
    assert "skip_unreadable: true" in hint


@pytest.mark.parametrize("gap", ["\n", " "])
def test_an_endless_paragraph_is_cut_between_words(monkeypatch, gap):
    monkeypatch.setattr(shards, "_PART_CHARACTERS", 50)
    monkeypatch.setattr(shards, "_LONGEST_PARAGRAPH", 300)
    text = gap.join(TEXTS)
    chunks = (text[start : start + 7] for start in range(0, len(text), 7))
    parts = list(shards.in_parts(Source(chunks, "text", "a")))
    assert [word for part in parts for word in part.chunks[0].split()] == text.split()
    assert max(len(part.chunks[0]) for part in parts) < 310
    assert [not part.continued for part in parts] == [True] + [False] * (len(parts) - 1)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"text": "nowhere"}, "no such file or folder"),
        ({"system": "fast"}, "either a model, or a system and a treebank"),
        ({"model": None, "system": "fast", "treebank": "xx"}, "trains no model of fast for xx"),
    ],
)
def test_a_mistake_is_named_before_any_job(corpus, model_folder, given, cause):
    with pytest.raises(ElmolexError, match=cause):
        plan_for(corpus, given.pop("model", model_folder) or "", **given)


def test_the_target_reports_a_bad_file_and_redoes_only_a_lost_shard(tmp_path, corpus, run):
    model = str(run / "models/udpipe/es_sample")
    config = {"corpora": {"mine": {"text": corpus.name, "model": model, "shard_mb": 0.003}}}
    config["corpora"]["mine"]["skip_unreadable"] = True
    write(tmp_path / "config.yaml", yaml.safe_dump(config))
    result = elmolex_process("run", "parse", cwd=tmp_path)
    assert result.returncode == 0 and "b.txt, line 1: not UTF-8" in result.stderr, result.stderr
    folder = tmp_path / "results/runs/experiment"
    first = (parsed := folder / "parsed/mine.conllu").read_text()
    parsed.unlink()
    min(folder.glob("stages/parse_shard/*")).rename(tmp_path / "lost")
    assert "2 job(s) to run" in elmolex_process("run", "parse", cwd=tmp_path).stderr
    assert parsed.read_text() == first


def test_an_edited_plugin_parses_the_corpus_again(tmp_path):
    def digest(source):
        plugin = write(tmp_path / "parts.py", source)
        plan = plan_for(SPANISH["test"], MODEL, plugins=[str(plugin)], shard_mb=1)
        return Freshness(plan).describe(plan.parsed[0]).digest

    assert digest("A = 1") != digest("A = 22")
