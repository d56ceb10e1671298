"""No command replaces what it reads, and an interruption loses nothing."""

import shutil
import signal
import sys
from pathlib import Path

import pytest

from elmolex.errors import ElmolexError
from elmolex.formats.files import STANDARD_INPUT, refuse_overwriting, written_whole
from tests.support import conllu, write

MODEL = Path(__file__).parents[1] / "release/7f188f7/models/udpipe-es_sample"


@pytest.mark.parametrize(
    "command",
    [
        "parse m a.txt --abbreviations list -o list",
        "parse m a.txt -o link",
        "parse m a.txt -o m/model.json",
        "parse m a.txt -o m/model.udpipe",
        "review a.conllu --model m -o m/model.json",
        "review a.conllu --lexicon list -o list",
        "show a.conllu -o a.conllu",
    ],
)
def test_an_input_is_not_an_output(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(MODEL, "m")
    Path("link").symlink_to(write(Path("a.txt"), "Hola"))
    write(Path("list"), "Sr.")
    write(Path("a.conllu"), conllu("1 Hola"))
    before = (output := Path(command.split()[-1])).read_bytes()
    result = cli(*command.split())
    assert result.exit_code == 1 and "would overwrite the input" in result.stderr
    assert output.read_bytes() == before


@pytest.mark.parametrize("stream", ["stdin", "stdout"])
def test_a_redirected_stream_counts_as_its_file(tmp_path, monkeypatch, stream):
    path = write(tmp_path / "a.txt", "Hola")
    output, given = (path, STANDARD_INPUT) if stream == "stdin" else (None, path)
    with path.open("r+") as file, monkeypatch.context() as patch:
        patch.setattr(sys, stream, file)
        refuse_overwriting(tmp_path / "other", [given])
        with pytest.raises(ElmolexError, match="would overwrite the input"):
            refuse_overwriting(output, [given])


@pytest.mark.parametrize("fault", [KeyboardInterrupt, SystemExit, OSError])
@pytest.mark.parametrize(("renamed", "survivor"), [(False, "old"), (True, "new")])
def test_one_folder_survives_at_its_path(tmp_path, monkeypatch, fault, renamed, survivor):
    def interrupted(new, target):
        if renamed:
            new.rename(target)
        raise fault

    (folder := tmp_path / "model").mkdir()
    write(folder / "old", "")
    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(fault), written_whole(folder) as new:
        new.mkdir()
        write(new / "new", "")
    assert sorted(tmp_path.rglob("*")) == [folder, folder / survivor]


def test_a_hangup_ends_a_command_in_order_unless_it_is_ignored(cli):
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        cli("show", "-", input="")
        assert signal.signal(signal.SIGHUP, signal.SIG_DFL) == signal.SIG_IGN
        cli("show", "-", input="")
        with pytest.raises(SystemExit, match="129"):
            signal.getsignal(signal.SIGHUP)(signal.SIGHUP, None)
    finally:
        signal.signal(signal.SIGHUP, before)
