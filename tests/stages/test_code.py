import shutil

import pytest

from elmolex.stages import code

STAGES = ("udpipe", "networks", "prediction", "scores", "external")


@pytest.mark.parametrize(
    ("edited", "outdated"),
    [
        ("network/encoder.py", {"networks", "prediction"}),
        ("training/settings.py", {"networks"}),
        ("corpus/conllu.py", set(STAGES)),
        ("running/display.py", set()),
        ("reports/table.py", set()),
    ],
)
def test_an_edit_outdates_the_stages_that_import_it(tmp_path, monkeypatch, edited, outdated):
    def fingerprints():
        for cached in (code.fingerprint, code._source):
            cached.cache_clear()
        return {name: code.fingerprint(f"elmolex.stages.{name}") for name in STAGES}

    before = fingerprints()
    copy = shutil.copytree(code._PACKAGE, tmp_path / "p", ignore=shutil.ignore_patterns("*.pyc"))
    with monkeypatch.context() as patch:
        patch.setattr(code, "_PACKAGE", copy)
        assert fingerprints() == before
        with (copy / edited).open("a") as source:
            source.write("EDITED = True\n")
        after = fingerprints()
    assert fingerprints() == before
    changed = {name for name in STAGES if after[name] != before[name]}
    assert outdated <= changed and ("udpipe" in changed) == ("udpipe" in outdated)
    assert bool(changed) == bool(outdated)
