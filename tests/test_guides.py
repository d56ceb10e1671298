"""The manual's links, and its examples, run as they stand but for shorter training."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pandas
import pytest

from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.locations import PROJECT
from tests.support import PORTUGUESE, warm_python, write

SHORT = "--set segmenter.training.max_epochs=1 --set parser.training.max_epochs=1"
IN_PROCESS = {
    "train": SHORT,
    "review": "--set parser.training.max_epochs=1 --folds 2",
    "parse": "",
    "show": "",
    "merge": "",
}
"""The commands that need no process of their own, with the options that shorten them."""
ELMOLEX = f"""#!/bin/bash
case "$*" in
  run*ud_root*) more="--dry-run" ;;
  run*) more="--configfile config.yaml {PROJECT}/config/toy.yaml --config experiment=against-spacy
    systems=[fast,spacy] treebanks=[pt_sample] seeds=[1]" ;;
esac
set -f
exec "$WARM_PYTHON" -m elmolex "$@" $more
"""
SPACY_PYTHON = f"""#!/bin/bash
[ "$2" = train ] && set -- "$@" --epochs 1
exec {sys.executable} "$@"
"""
NOVEL = """\ufeffThe Project Gutenberg eBook of The Door

You may copy this book.

*** START OF THE PROJECT GUTENBERG EBOOK THE DOOR ***

“I opened the old
door,” Mrs. Brown said.

“Where is the key?” Peter asked.

“I closed the old door,” Mrs.
Brown said.

*** END OF THE PROJECT GUTENBERG EBOOK THE DOOR ***

This licence covers the book.
"""
# These install, or fetch a treebank.
NOT_RUN = re.compile(r"^(source |.*pip install|elmolex get|.*elmolex parse cy).*\n", re.M)


def examples(page, language):
    text = (PROJECT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def program(path, text):
    path.parent.mkdir(parents=True)
    write(path, text).chmod(0o755)


def shell(script):
    command = ["bash", "-eo", "pipefail", "-c", NOT_RUN.sub("", script)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def follow(cli, scripts):
    for line in NOT_RUN.sub("", "".join(scripts)).splitlines():
        found = re.fullmatch(r"elmolex (\w+) [^|&<>]*", line)
        if found and found[1] in IN_PROCESS:
            shortened = f"{line.replace('--folds 5', '--folds 2')} {IN_PROCESS[found[1]]}"
            done = cli(*shlex.split(shortened)[1:])
            assert done.exit_code == 0, done.output
        elif line:
            shell(line)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    program(tmp_path / "bin/elmolex", ELMOLEX)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setenv("WARM_PYTHON", warm_python())
    monkeypatch.chdir(tmp_path)


def prose(path):
    return re.sub(r"(?ms)^```.*?^```", "", path.read_text(encoding="utf-8"))


def anchors(path):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(path))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_relative_link_resolves():
    pages = [path for at in ("*.md", "docs/*.md", "*/README.md") for path in PROJECT.glob(at)]
    links = [
        (page, page.parent / name if name else page, anchor)
        for page in pages
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    ]
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page, target, anchor in links
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert links and not broken


def test_the_code_cites_only_pages_that_exist():
    cited = {
        page
        for folder in ("elmolex", "workflow", "config", "benchmarks")
        for path in (PROJECT / folder).rglob("*")
        if path.suffix in (".py", ".smk", ".yaml")
        for page in re.findall(r"\bdocs/[\w-]+\.md", path.read_text(encoding="utf-8"))
    }
    assert cited and not [page for page in cited if not (PROJECT / page).exists()]


def test_the_readme(cli, capsys):
    set_up, first, *rest = examples("README.md", "sh")
    assert re.findall(r"^make (\w+)", set_up, re.MULTILINE) == ["run", "test"]
    assert shell(first).stdout == examples("README.md", "conllu")[0] + "\n"
    shutil.copyfile(PORTUGUESE, "mine.conllu")
    write(Path("story.txt"), "Ela come peixe.")
    (release := Path("ud-treebanks-v2.15")).mkdir()
    for split in ("train", "test"):
        shutil.copyfile(PORTUGUESE, release / f"cy_ccg-ud-{split}.conllu")
    follow(cli, rest)
    assert "".join(s.spelled_text() for s in read_conllu(Path("story.conllu"))).startswith("Ela")
    exec(*examples("README.md", "python"), {})
    assert "nsubj" in capsys.readouterr().out


def test_parsing_text_gives_the_same_table_both_ways_and_studies_a_novel(cli):
    page, names = "docs/parsing-text.md", {}
    Path("letters.csv").write_text(*examples(page, "csv"), encoding="utf-8")
    write(Path("novel.txt"), NOVEL.replace("\n", "\r\n"))
    follow(cli, examples(page, "sh"))
    for code in examples(page, "python"):
        if "spacy" not in code or find_spec("spacy"):
            exec(code, names)
    written = pandas.read_csv("words.csv")
    for column in ("document", "lemma", "head", "deprel", "start"):
        assert list(written[column]) == list(names["words"][column])
    assert list(names["subjects"].lemma) == ["sister", "dog", "it", "child"]
    assert set(pandas.read_csv("scans.tsv", sep="\t").document) == {"first.txt"}
    assert names["verbs"] == {"open": 1, "say": 2, "close": 1, "ask": 1}
    assert names["things"] == {"the old door": 2, "the key": 1}
    assert names["speakers"] == {"Mrs. Brown": 2, "Peter": 1}


def test_building_a_treebank_keeps_what_was_annotated(cli):
    sentences = list(read_conllu(PORTUGUESE))
    write_conllu(
        Path("mine.conllu"), sentences[:60] + [s.without_annotation() for s in sentences[60:]]
    )
    write(Path("new-text.txt"), "Ela come peixe.")
    follow(cli, examples("docs/building-a-treebank.md", "sh"))
    draft = list(read_conllu(Path("draft.conllu")))
    assert [one.to_conllu() for one in draft[:60]] == [one.to_conllu() for one in sentences[:60]]
    assert draft[60:] and all(word.head != "_" for one in draft for word in one.words)
    assert "Predicted=" in draft[-1].to_conllu()
    doubts, new = Path("doubts.conllu").read_text(), Path("new.conllu").read_text()
    assert "ReviewDoubt=1," in doubts and "Predicted=" in new
    added = Path("next.conllu").read_text().removeprefix(Path("mine.conllu").read_text())
    assert added.startswith("# newdoc") and "Predicted" not in added and "Doubt" not in added
    assert all(Path(name).stat().st_size for name in ("review.html", "draft.html"))


@pytest.mark.skipif(not find_spec("spacy"), reason="needs spaCy")
def test_comparing_parsers_ends_with_a_table_and_a_rule_of_ones_own():
    page = "docs/comparing-parsers.md"
    set_up, run, own_rule = examples(page, "sh")
    shell(set_up)
    os.chdir("study")
    assert examples(page, "yaml")[0] in Path("config.yaml").read_text()
    program(Path("spacy-env/bin/python"), SPACY_PYTHON)
    shell(run)
    assert "tab:against-spacy:las" in Path("results/tables/against-spacy/las.tex").read_text()
    if shutil.which("pdflatex"):
        write(Path("paper.tex"), *examples(page, "latex"))
        shell("pdflatex -halt-on-error paper")
    write(Path("Snakefile"), *examples(page, "python"))
    assert "job(s) to run" not in shell(own_rule).stderr
    assert {path.parent.name for path in Path("trees").glob("*/pt_sample.html")} == {
        "fast",
        "spacy",
    }
