import shutil

import pytest

from elmolex.experiments.stages import code

STAGES = ("udpipe", "networks", "prediction", "scores", "external")
CODE = "EDITED = True\n"


@pytest.mark.parametrize(
    ("edited", "line", "outdated"),
    [
        ("network/encoder.py", CODE, {"networks", "prediction"}),
        ("training/settings.py", CODE, {"networks"}),
        ("formats/conllu.py", CODE, set(STAGES)),
        ("formats/conllu.py", '\n# A comment.\n"""A docstring."""\n', set()),
        ("experiments/running/display.py", CODE, set()),
        ("reports/table.py", CODE, set()),
    ],
)
def test_an_edit_outdates_the_stages_that_import_it(tmp_path, monkeypatch, edited, line, outdated):
    def fingerprints():
        for cached in (code.fingerprint, code._read):
            cached.cache_clear()
        return {name: code.fingerprint(f"elmolex.experiments.stages.{name}") for name in STAGES}

    before = fingerprints()
    copy = shutil.copytree(code._PACKAGE, tmp_path / "p", ignore=shutil.ignore_patterns("*.pyc"))
    with monkeypatch.context() as patch:
        patch.setattr(code, "_PACKAGE", copy)
        assert fingerprints() == before
        with (copy / edited).open("a") as source:
            source.write(line)
        after = fingerprints()
    assert fingerprints() == before
    changed = {name for name in STAGES if after[name] != before[name]}
    assert outdated <= changed and ("udpipe" in changed) == ("udpipe" in outdated)
    assert bool(changed) == bool(outdated)
