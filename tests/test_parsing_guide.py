"""The examples of docs/parsing-text.md, run as they stand."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pandas

from elmolex.config.experiment import PROJECT


def examples(language):
    guide = (PROJECT / "docs/parsing-text.md").read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", guide, re.MULTILINE | re.DOTALL)


def test_the_guide_leads_to_the_same_table_both_ways(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my-model").symlink_to(run / "models/udpipe/es_sample")
    Path("letters.csv").write_text(*examples("csv"), encoding="utf-8")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    subprocess.run(["bash", "-ec", "".join(examples("sh"))], check=True)
    names = {}
    for code in examples("python"):
        if "spacy" in code:
            if not find_spec("spacy"):
                continue
            # A checkout that was installed before the entry point was declared lacks it.
            import elmolex.inference.spacy_component  # noqa: F401
        exec(code, names)
    written = pandas.read_csv("words.csv")
    for column in ("document", "lemma", "head", "deprel", "start"):
        assert list(written[column]) == list(names["words"][column])
    assert len(names["pairs"]) == len(names["subjects"]) > 0
    assert set(pandas.read_csv("scans.tsv", sep="\t").document) == {"first.txt"}
