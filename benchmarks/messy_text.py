"""How much LAS a model loses from raw text when the text is as users have it, and not as clean as
a treebank's. Give it a dev file.
"""

import argparse
import re
import tempfile
from collections.abc import Callable, Sequence
from copy import deepcopy
from pathlib import Path
from unicodedata import normalize

from tabulate import tabulate

import elmolex
from elmolex.evaluation.scoring import Evaluation
from elmolex.formats.conllu import parse_conllu, read_conllu, write_conllu
from elmolex.formats.files import split_lines
from elmolex.formats.rawtext import rebuild_text, restore_spacing
from elmolex.formats.sentence import Sentence

_LONG_WORD = re.compile(r"([^\W\d_]{3})(?=[^\W\d_]{4})")
_LINE_WIDTH = 60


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
    parsed = model.parse(hyphenated(text) if broken else text, join_hyphens=broken).to_conllu()
    with tempfile.TemporaryDirectory() as scratch:
        paths = Path(scratch, "gold.conllu"), Path(scratch, "parsed.conllu")
        both = deepcopy(gold), list(parse_conllu(split_lines([parsed]), "parsed"))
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("conllu", type=Path)
    arguments = parser.parse_args()
    model, gold = elmolex.load(arguments.model, threads=1), list(read_conllu(arguments.conllu))
    restore_spacing(gold)
    scores = {"as in the treebank": (clean := score(model, gold))}
    scores |= {name: score(model, changed(gold, change)) for name, change in CHANGES.items()}
    scores["hyphenated at line ends, joined"] = score(model, gold, broken=True)
    rows = (
        [name, one["Words"], one["Sentences"], one["LAS"], clean["LAS"] - one["LAS"]]
        for name, one in scores.items()
    )
    print(tabulate(rows, ["text", "Words", "Sentences", "LAS", "lost"], "github", floatfmt=".2f"))


if __name__ == "__main__":
    main()
