import os
import shutil
import time

import pytest

from elmolex import file_facts
from elmolex.file_facts import FileFacts
from tests.support import write


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Each call stands for a new process. `read.calls` lists the files that were really read."""
    monkeypatch.setattr(file_facts, "SETTLING_SECONDS", 0)

    def compute(path):
        read.calls.append(path)
        return path.read_text()

    def read(path, folder=tmp_path / "facts"):
        return FileFacts(folder).get(path, "text", compute)

    read.calls = []
    return read


def test_a_file_is_read_once(tmp_path, read):
    path = write(tmp_path / "a", "one")
    assert (read(path), read(path), read.calls) == ("one", "one", [path])


@pytest.mark.parametrize("replace", [shutil.copy2, os.replace])
def test_a_replacement_of_the_same_size_and_date_is_noticed(tmp_path, read, replace):
    path, other = write(tmp_path / "a", "one"), write(tmp_path / "b", "two")
    shutil.copystat(path, other)
    assert read(path) == "one"
    time.sleep(0.02)
    replace(other, path)
    assert read(path) == "two"


def test_a_file_that_has_just_changed_is_not_remembered(tmp_path, read, monkeypatch):
    monkeypatch.setattr(file_facts, "SETTLING_SECONDS", 60)
    path = write(tmp_path / "a", "one")
    assert (read(path), read(path), read.calls) == ("one", "one", [path, path])


def test_a_cache_that_cannot_be_written_is_no_obstacle(tmp_path, read):
    path = write(tmp_path / "a", "one")
    assert read(path, folder=path / "below a file") == "one"
