"""`train`, `get` and `models` replace and remove only what ELMoLex wrote."""

import errno
import fcntl
import os
import shutil
from functools import partial
from pathlib import Path

import pytest

from elmolex.errors import ElmolexError
from elmolex.experiments.single import training as single_model
from elmolex.experiments.stages.model_card import write_card
from elmolex.processes import hold_lock, lock_holder
from elmolex.store.finding import models_folder
from elmolex.store.folder import check_files, read_manifest
from tests.release.test_stored import TINY
from tests.support import SPANISH, write

STORED = TINY / "models/udpipe-es_sample"
POOLED = Path("m.out-of-fold.conllu")


@pytest.fixture
def train(cli, tmp_path, monkeypatch):
    """`elmolex train --out m`, with a stored model in place of a trained one."""
    monkeypatch.setenv("ELMOLEX_CACHE_DIR", str(tmp_path / "cache"))
    (folder := tmp_path / "here").mkdir()
    monkeypatch.chdir(folder)

    def run(*options, meanwhile=lambda work: True, source=SPANISH["train"]):
        def make(plan, *_):
            ((model,),) = plan.models.values()
            write_card(shutil.copytree(STORED, model, dirs_exist_ok=True))
            for pooled in plan.out_of_fold:
                pooled.parent.mkdir(parents=True)
                write(pooled, SPANISH["dev"].read_text() * len(options))
            if not meanwhile(plan.run.parent):
                raise ElmolexError("a check failed")

        monkeypatch.setattr(single_model, "make", make)
        return cli("train", "--train", source, "--out", "m", *options)

    summary = single_model.Summary
    monkeypatch.setattr(single_model, "Summary", lambda _: summary([]))
    monkeypatch.setattr(summary, "folds_text", lambda _: "")
    return run


def contents(folder):
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize("name", ["lock", "run/notes.txt"])
@pytest.mark.parametrize("linked", [False, True])
def test_a_users_folder_with_the_work_folders_name_is_untouched(train, name, linked):
    mine = Path("mine" if linked else "m.work")
    (mine / name).parent.mkdir(parents=True)
    write(mine / name, "mine")
    if linked:
        Path("m.work").symlink_to(mine)
    result = train()
    assert result.exit_code == 1 and "m.work is not ELMoLex's" in result.stderr
    assert contents(mine) == {name: "mine"}


@pytest.mark.parametrize("succeeds", [True, False])
def test_what_a_user_puts_in_the_work_folder_stays(train, succeeds):
    def add_notes(work):
        write(work / "notes.txt", "a")
        (work / "results").mkdir()
        write(work / "results/table.tsv", "b")
        return succeeds

    assert train(meanwhile=add_notes).exit_code == (0 if succeeds else 1)
    assert contents(Path("m.work")) == {"notes.txt": "a", "results/table.tsv": "b"}


def test_a_work_folder_may_be_a_link_to_another_disk(train):
    Path("disk").mkdir()
    Path("m.work").symlink_to("disk")
    assert train().exit_code == 0 and Path("m.work").is_symlink()
    assert not list(Path("disk").iterdir())


def test_a_failed_check_keeps_an_earlier_runs_work(train):
    def interrupt(work):
        (work / "run/logs/parser").mkdir(parents=True)
        write(work / "run/checkpoint", "hours")
        raise KeyboardInterrupt

    train(meanwhile=interrupt)
    assert "are kept in" in train(meanwhile=lambda work: False).stderr
    assert Path("m.work/run/checkpoint").exists()


def test_the_out_of_fold_file_goes_with_its_model(train):
    assert train("--folds", "2").exit_code == 0
    first = POOLED.read_text()
    assert train("--folds", "2", "--overwrite").exit_code == 0 and POOLED.read_text() != first
    assert train("--overwrite").exit_code == 0
    assert [path.name for path in Path().iterdir()] == ["m"]


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("end", [0, 1], ids=["moving the old out", "moving the new in"])
def test_an_interrupted_overwrite_leaves_a_whole_model(train, monkeypatch, end, after):
    train()
    model, pending = Path("m").resolve(), [KeyboardInterrupt]

    def interrupted(move, *paths):
        if not (pending and Path(paths[end]) == model):
            return move(*paths)
        if after:
            move(*paths)
        raise pending.pop()

    for name in ("rename", "replace"):
        monkeypatch.setattr(os, name, partial(interrupted, getattr(os, name)))
    assert train("--overwrite").exit_code == 130
    check_files(model, read_manifest(model))


@pytest.mark.parametrize("use", ["edited", "trained on", "a link"])
def test_an_out_of_fold_file_that_is_the_users_stays(train, use):
    train("--folds", "2")
    if use == "edited":
        write(POOLED, "# checked\n" + POOLED.read_text())
    elif use == "a link":
        POOLED.symlink_to(POOLED.rename("kept.conllu"))
    before, source = POOLED.read_text(), POOLED if use == "trained on" else SPANISH["train"]
    refused = train("--overwrite", "--folds", "2", source=source)
    assert refused.exit_code == 1 and "may be your work" in refused.stderr
    result = train("--overwrite", source=source)
    assert result.exit_code == 0 and "it is not this model's" in result.stderr
    assert POOLED.read_text() == before


@pytest.mark.parametrize("name", ["notes.txt", "README.md", "link"])
def test_a_model_that_holds_a_users_file_is_neither_replaced_nor_removed(cli, train, name):
    train()
    if name == "link":
        Path("m/link").symlink_to(STORED)
    else:
        write(Path("m", name), "mine")
    cached = shutil.copytree("m", models_folder() / "cy", symlinks=True)
    get = cli("get", "cy", "--ud-root", ".", "--overwrite")
    for result in (train("--overwrite"), get, cli("models", "--remove", "cy")):
        assert result.exit_code == 1 and f"/{name} " in result.stderr
    assert (cached / name).exists() and Path("m", name).exists()


def test_the_cache_gives_up_only_its_own(cli, train):
    train()
    for name in ("ga", "cy.work", "cy"):
        (models_folder() / name).mkdir(parents=True)
    notes = [write(models_folder() / name / "lock", "mine") for name in ("ga", "cy.work")]
    (models_folder() / "gd").symlink_to(Path("m").absolute())
    assert "is not a model" in cli("models", "--remove", "ga").stderr
    assert "is your link to" in cli("get", "gd", "--ud-root", ".", "--overwrite").stderr
    assert cli("models", "--remove", "gd", "--remove", "cy").exit_code == 0
    assert [path.read_text() for path in notes] == ["mine"] * 2 and Path("m/model.json").exists()
    assert sorted(path.name for path in models_folder().iterdir()) == ["cy.work", "ga"]


def without_locks(monkeypatch, number):
    def flock(*_):
        raise OSError(number, "No locks available")

    monkeypatch.setattr(fcntl, "flock", flock)


@pytest.mark.filterwarnings("ignore:.*flock")
def test_a_file_system_without_flock_still_keeps_a_second_run_out(tmp_path, monkeypatch):
    without_locks(monkeypatch, errno.ENOSYS)
    with hold_lock(tmp_path / "lock", ""), pytest.raises(ElmolexError, match="busy: process"):
        hold_lock(tmp_path / "lock", "busy")
    assert lock_holder(tmp_path / "lock") is None


def test_a_lock_that_fails_is_an_error(tmp_path, monkeypatch):
    without_locks(monkeypatch, errno.ENOLCK)
    with pytest.raises(ElmolexError, match="lock: cannot be locked: No locks available"):
        hold_lock(tmp_path / "lock", "")
