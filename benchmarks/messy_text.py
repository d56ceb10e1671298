"""How a model fares on text as users have it, and not as clean as a treebank's.

It counts the errors of each kind on the cases of messy_text.yaml in the model's language. Given a
dev file, it also measures the LAS that is lost when the file's text is made messy.
"""

import argparse
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from pathlib import Path
from unicodedata import normalize

import yaml
from tabulate import tabulate

import elmolex
from elmolex.evaluation.scoring import Evaluation
from elmolex.formats.conllu import parse_conllu, read_conllu, write_conllu
from elmolex.formats.files import split_lines
from elmolex.formats.rawtext import rebuild_text, restore_spacing
from elmolex.formats.sentence import Sentence
from elmolex.store.finding import find_model
from elmolex.store.folder import read_manifest

_LONG_WORD = re.compile(r"([^\W\d_]{3})(?=[^\W\d_]{4})")
_LINE_WIDTH = 60
_MARKUP = re.compile(r"¶|\{([^|=}]+)(?:([|=])([^}]+))?\}")
CASES: dict[str, dict[str, list[str]]] = yaml.safe_load(
    Path(__file__).with_suffix(".yaml").read_bytes()
)


def text_of(case: str) -> str:
    return _MARKUP.sub(lambda mark: mark[1] or "", case)


def faults(case: str, sentences: Sequence[Sentence]) -> Iterator[str]:
    """Places are counted in characters other than spaces."""
    found: dict[tuple[int, int], set[str]] = {}
    ends, end = set(), 0
    for sentence in sentences:
        for token in sentence.tokens():
            start, end, words = end, end + _size(token.row.form), token.words
            found[start, end] = {"=" + " ".join(word.form for word in words)}
            if len(words) == 1:
                found[start, end] |= {"", f"|{words[0].lemma}", f"|{words[0].upos}"}
        ends.add(end)
    wanted = {end}
    for mark in _MARKUP.finditer(case):
        start = _size(text_of(case[: mark.start()]))
        if not mark[1]:
            wanted.add(start)
        elif "".join(mark.groups("")[1:]) not in found.get((start, start + _size(mark[1])), ()):
            yield mark[0]
    if ends != wanted:
        yield " ¶ ".join(sentence.spelled_text() for sentence in sentences)


def _size(text: str) -> int:
    return len("".join(text.split()))


def parsed(model: elmolex.Model, text: str, join_hyphens: bool = False) -> list[Sentence]:
    written = model.parse(text, join_hyphens=join_hyphens).to_conllu()
    return list(parse_conllu(split_lines([written]), "parsed"))


def count_errors(model: elmolex.Model, language: str) -> None:
    rows = []
    for kind, cases in CASES.get(language, {}).items():
        wrong = [found for one in cases if (found := [*faults(one, parsed(model, text_of(one)))])]
        rows.append([kind, len(cases), len(wrong), "; ".join(map(" ".join, wrong))])
    table = tabulate(rows, ["kind", "cases", "wrong", "what"], "github")
    print(table if rows else f"There are cases only for {', '.join(CASES)}.")


def _each(change: Callable[[str], str]) -> Callable[[list[str]], list[str]]:
    return lambda forms: list(map(change, forms))


def _zero_width_spaces(forms: list[str]) -> list[str]:
    """After every fourth token."""
    return [form + "\u200b" if place % 4 == 3 else form for place, form in enumerate(forms)]


def _quoted(opening: str, closing: str, apostrophe: str) -> Callable[[list[str]], list[str]]:
    def change(forms: list[str]) -> list[str]:
        changed, quoting = [], False
        for form in forms:
            if form in ('"', "“", "”", "„", "«", "»"):
                form, quoting = closing if quoting else opening, not quoting
            changed.append(re.sub("['’]", apostrophe, form))
        return changed

    return change


CHANGES: dict[str, Callable[[list[str]], list[str]]] = {
    "soft hyphens in long words": _each(lambda form: _LONG_WORD.sub("\\1\u00ad", form)),
    "zero-width spaces": _zero_width_spaces,
    "decomposed accents (NFD)": _each(lambda form: normalize("NFD", form)),
    "curly quotes": _quoted("“", "”", "’"),
    "guillemets": _quoted("«", "»", "´"),
    "all capitals": _each(str.upper),
}
"""Each changes the tokens of one sentence."""


def changed(gold: Sequence[Sentence], change: Callable[[list[str]], list[str]]) -> list[Sentence]:
    sentences = deepcopy(list(gold))
    for sentence in sentences:
        rows = [token.row for token in sentence.tokens()]
        for row, form in zip(rows, change([row.form for row in rows]), strict=True):
            row.form = form
    return sentences


def hyphenated(text: str) -> str:
    """With the first long word in lower case after every so many characters broken in two."""
    line = re.compile(rf"(.{{{_LINE_WIDTH},}}? )([^\W\d_]{{3}})([^\W\d_]{{4}})")
    return line.sub(lambda m: f"{m[1]}{m[2]}-\n{m[3]}" if m[3].islower() else m[0], text)


def score(model: elmolex.Model, gold: list[Sentence], broken: bool = False) -> dict[str, float]:
    text = rebuild_text(gold)
    with tempfile.TemporaryDirectory() as scratch:
        paths = Path(scratch, "gold.conllu"), Path(scratch, "parsed.conllu")
        both = deepcopy(gold), parsed(model, hyphenated(text) if broken else text, broken)
        for path, sentences in zip(paths, both, strict=True):
            _clean_inner_words(sentences)
            write_conllu(path, sentences)
        return Evaluation(*paths).f1()


def _clean_inner_words(sentences: Sequence[Sentence]) -> None:
    """The scorer aligns the words of a multiword token by their forms, which were not changed."""
    tokens = (token for sentence in sentences for token in sentence.tokens())
    for word in (word for token in tokens if len(token.words) > 1 for word in token.words):
        visible = re.sub("[\u00ad\u200b]", "", word.form) or word.form
        word.form = re.sub("[’´]", "'", normalize("NFC", visible))


def measure_losses(model: elmolex.Model, dev: Path) -> None:
    gold = list(read_conllu(dev))
    restore_spacing(gold)
    scores = {"as in the treebank": (clean := score(model, gold))}
    scores |= {name: score(model, changed(gold, change)) for name, change in CHANGES.items()}
    scores["hyphenated at line ends, joined"] = score(model, gold, broken=True)
    rows = (
        [name, one["Words"], one["Sentences"], one["LAS"], clean["LAS"] - one["LAS"]]
        for name, one in scores.items()
    )
    print(tabulate(rows, ["text", "Words", "Sentences", "LAS", "lost"], "github", floatfmt=".2f"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("conllu", type=Path, nargs="?")
    arguments = parser.parse_args()
    model = elmolex.load(arguments.model, threads=1)
    count_errors(model, read_manifest(find_model(arguments.model)).language)
    if arguments.conllu:
        print()
        measure_losses(model, arguments.conllu)


if __name__ == "__main__":
    main()
