"""The researchers' guide adds a feature and a head."""

import shlex
from pathlib import Path

from elmolex.locations import PROJECT
from tests.support import write
from tests.test_guides import SHORT, examples

PAGE = "docs/comparing-parsers.md"


def test_the_guide_trains_and_parses_with_parts_of_ones_own(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (PROJECT / "examples/plugin/my_parts.py").read_text().endswith(*examples(PAGE, "py"))
    for name in ("sample", "examples"):
        Path(name).symlink_to(PROJECT / name)
    write(Path("story.txt"), "Hoxe vou ao mar.")
    train, parse = examples(PAGE, "bash")[0].splitlines()
    for line in (f"{train} {SHORT}", parse):
        assert (done := cli(*shlex.split(line)[1:])).exit_code == 0, done.output
    assert "Side=" in Path("story.conllu").read_text()
