import hashlib

import pytest

from elmolex import file_facts
from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import load_config
from elmolex.experiments.planning.jobs import Jobs
from elmolex.experiments.planning.treebanks import Treebanks
from elmolex.file_facts import FileFacts
from elmolex.formats.conllu import read_conllu
from elmolex.treebanks import releases, survey
from tests.support import SPANISH, write

TRAIN, DEV, TEST = (SPANISH[split].read_bytes() for split in ("train", "dev", "test"))


def treebank_in(root, code, **changes):
    config = load_config({"ud_root": root, "treebanks": [code]} | changes, from_file=True)
    return Treebanks(config, Jobs(root / "run")).get(code)


def folder_with(folder, code, **splits):
    folder.mkdir(parents=True, exist_ok=True)
    for split, content in splits.items():
        write(folder / f"{code}-ud-{split.replace('_', '-')}.conllu", content)
    return folder


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_the_survey_agrees_with_the_reader(tmp_path, line_end):
    path = write(tmp_path / "a", b"\xef\xbb\xbf" + (TRAIN * 3).strip().replace(b"\n", line_end))
    sentences = list(read_conllu(path))
    found = survey.survey(path, "utf-8", FileFacts(tmp_path / "facts"))
    assert found == (len(sentences), sum(len(s.words) for s in sentences), 0)


def test_planning_again_reads_only_a_file_that_was_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(file_facts, "SETTLING_SECONDS", 0)
    older = write(tmp_path / "older", DEV)
    folder_with(tmp_path, "es_a", train=TRAIN)
    sentences = treebank_in(tmp_path, "es_a").train_sentences
    with monkeypatch.context() as patch:
        patch.delattr(survey, "read_chunks")
        assert treebank_in(tmp_path, "es_a").train_sentences == sentences
    older.replace(tmp_path / "es_a-ud-train.conllu")
    assert treebank_in(tmp_path, "es_a").train_sentences == DEV.count(b"\n1\t") < sentences


def test_training_files_in_parts_are_all_used_unless_they_have_been_joined(tmp_path):
    folder = folder_with(tmp_path / "UD_Spanish-A", "es_a", train_b=DEV, train_a_1=TRAIN, test=TEST)
    write(folder / "._es_a-ud-train-b.conllu", b"\0")
    assert list(releases.treebanks_in(tmp_path)) == ["es_a"]
    treebank = treebank_in(tmp_path, "es_a")
    assert [path.read_bytes() for path in treebank.files.train] == [TRAIN, DEV]
    assert (treebank.route, treebank.train_sentences) == ("folds", (TRAIN + DEV).count(b"\n1\t"))
    whole = write(folder / "es_a-ud-train.conllu", TRAIN + DEV)
    assert treebank_in(tmp_path, "es_a").files.train == (whole,)


@pytest.mark.parametrize(
    ("folder", "train", "release"),
    [
        ("ud-treebanks-v2.15", DEV, "r2.15"),
        ("ud-treebanks-v2.15/UD_Spanish-A", DEV, "r2.15"),
        ("ud-treebanks-v2.2", TRAIN, "r2.2"),
        ("ud-treebanks-v2.2", DEV, None),
        ("copy", TRAIN, "r2.2"),
        ("copy", DEV, None),
    ],
    ids=range(6),
)
def test_a_release_is_named_only_on_evidence(tmp_path, monkeypatch, folder, train, release):
    known = {"es_a-ud-train.conllu": hashlib.sha256(TRAIN).hexdigest()}
    monkeypatch.setattr(releases, "read_checksums", lambda: known)
    root = folder_with(tmp_path / folder, "es_a", train=train)
    assert treebank_in(root, "es_a", ud_release="r2.9").release == release
    assert treebank_in(root, "es_a", data={"es_a": {"test": SPANISH["test"]}}).release is None


def test_two_copies_of_a_treebank_are_refused_but_its_drafts_are_ignored(tmp_path):
    folder = folder_with(tmp_path / "UD_Spanish-A", "es_a", train=TRAIN)
    write(folder / "README.md", "License: CC0")
    folder_with(folder / "not-to-release", "es_a", train=DEV, test=TEST)
    splits = {"train": (folder / "es_a-ud-train.conllu",)}
    assert releases.treebanks_in(folder) == {"es_a": releases.Released(splits, folder.name, "CC0")}
    folder_with(tmp_path / "UD_Spanish-A old", "es_a", train=DEV)
    with pytest.raises(ElmolexError, match="UD_Spanish-A and .*UD_Spanish-A old both hold es_a"):
        releases.treebanks_in(tmp_path)
