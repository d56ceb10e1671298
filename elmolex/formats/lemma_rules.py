"""A lemma as an edit of its form, so that one class serves many words.

A rule is tab-separated text: a casing, then the number of letters to cut and the text to add at
the start, and the same at the end. The rule `=` and a lemma gives that lemma for any form.
"""

from collections.abc import Callable
from difflib import SequenceMatcher
from functools import lru_cache

from elmolex.formats.sentence import Row

_CASINGS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "keep": str,
    "title": str.capitalize,
}


def has_lemma(word: Row) -> bool:
    """`_` says that the lemma is not known, even where the form is an underscore."""
    return word.lemma != "_"


def placeholder_lemma(form: str, upos: str) -> str:
    """What a model for all languages is taught in place of one language's lemmas."""
    return form if upos == "PROPN" else form.lower()


@lru_cache(maxsize=200_000)
def find_rule(form: str, lemma: str) -> str:
    casings = ["lower"] if lemma == lemma.lower() else ["keep", "title"]
    stems = {
        name: SequenceMatcher(
            None, _CASINGS[name](form), lemma, autojunk=False
        ).find_longest_match()
        for name in casings
    }
    casing = max(stems, key=lambda name: stems[name].size)
    start, lemma_start, size = stems[casing]
    # One shared letter in the middle of an irregular form is chance, not a stem.
    if lemma == "_" or size == 0 or (size == 1 and (start or lemma_start)):
        return f"=\t{lemma}"
    cut = len(_CASINGS[casing](form)) - start - size
    return f"{casing}\t{start}\t{lemma[:lemma_start]}\t{cut}\t{lemma[lemma_start + size :]}"


def apply_rule(rule: str, form: str) -> str | None:
    """`None` if the form is too short for the rule."""
    casing, *edit = rule.split("\t")
    if casing == "=":
        return edit[0]
    start, prefix, cut, suffix = edit
    cased = _CASINGS[casing](form)
    stem = cased[int(start) : max(0, len(cased) - int(cut))]
    return " ".join((prefix + stem + suffix).split()) if stem.strip() else None
