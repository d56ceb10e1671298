"""A lemma as an edit of its form, so that one class serves many words.

A rule is tab-separated text: a casing, then the number of letters to cut and the text to add at
the start, and the same at the end. The rule `=` and a lemma replaces the whole form. Rules are a
network's classes, and `Edits` says which letters they may cut.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Literal

from elmolex.formats.private import is_private
from elmolex.formats.sentence import Row

Edit = tuple[Literal["start", "end", "word"], str, str, str]
"""Where it acts, what it removes, what it puts there, and the letter of the stem beside that."""
_ANY_NUMBER = ""
_MOST_MORE = 3
"""Endings after the first."""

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
    stems = {name: _stem(_CASINGS[name](form), lemma) for name in casings}
    casing = max(stems, key=lambda name: stems[name][2])
    start, lemma_start, size = stems[casing]
    # One shared letter in the middle of an irregular form is chance, not a stem.
    if lemma == "_" or size == 0 or (size == 1 and (start or lemma_start)):
        return f"=\t{lemma}"
    cut = len(_CASINGS[casing](form)) - start - size
    return f"{casing}\t{start}\t{lemma[:lemma_start]}\t{cut}\t{lemma[lemma_start + size :]}"


def _stem(form: str, lemma: str) -> tuple[int, int, int]:
    """Where their longest common part starts in each, and its length.

    difflib gives the same, but building its matcher for each pair of short words is slower.
    """
    for size in range(min(len(form), len(lemma)), 0, -1):
        for start in range(len(form) - size + 1):
            if (lemma_start := lemma.find(form[start : start + size])) >= 0:
                return start, lemma_start, size
    return 0, 0, 0


def apply_rule(rule: str, form: str) -> str | None:
    """`None` if the form is too short for the rule."""
    casing, *edit = rule.split("\t")
    if casing == "=":
        return edit[0]
    start, prefix, cut, suffix = edit
    cased = _CASINGS[casing](form)
    stem = cased[int(start) : max(0, len(cased) - int(cut))]
    return " ".join((prefix + stem + suffix).split()) if stem.strip() else None


def _edits(rule: str, form: str) -> list[Edit]:
    casing, *edit = rule.split("\t")
    if casing == "=":
        return [("word", form.lower(), edit[0], "")]
    start, prefix, cut, suffix = edit
    cased = _CASINGS[casing](form)
    first, last = int(start), max(0, len(cased) - int(cut))
    both: list[Edit] = [
        ("start", cased[:first].lower(), prefix, cased[first : first + 1].lower()),
        ("end", cased[last:].lower(), suffix, cased[last - 1 : last].lower()),
    ]
    return [one for one in both if one[1] or one[2]]


def edits_of(pairs: Iterable[tuple[str, str]]) -> set[Edit]:
    """From forms and their lemmas. None holds a digit of a private number."""
    found: set[Edit] = set()
    for form, lemma in pairs:
        for place, old, new, beside in _edits(find_rule(form, lemma), form):
            if not is_private(form):
                found.add((place, old, new, beside if new else ""))
            elif place == "word":
                found.add((place, _ANY_NUMBER, new, ""))
            elif not any(map(str.isdigit, old + new)):
                found.add((place, old, new, ""))
    return {edit for edit in found if not any(map(is_private, edit))}


class Edits:
    """Those that training has seen."""

    def __init__(self, edits: Iterable[Edit]) -> None:
        self._beside: dict[tuple[str, str, str], str] = {}
        """The letter of the stem that an edit needs, if it was only ever seen beside one."""
        for place, old, new, beside in edits:
            if self._beside.setdefault((place, old, new), beside) != beside:
                self._beside[place, old, new] = ""

    def allow(self, rule: str, form: str) -> bool:
        """Whether the form has what the rule was seen to remove."""
        return all(self._allow(*edit) for edit in _edits(rule, form))

    def _allow(self, place: str, old: str, new: str, beside: str, more: int = _MOST_MORE) -> bool:
        if self._beside.get((place, old, new)) in ("", beside):
            return True
        if place == "word":
            # Some treebanks give all numbers one lemma.
            is_number = old[0].isdigit() and not old[-1].isalpha()
            return is_number and (place, _ANY_NUMBER, new) in self._beside
        # Endings stack up, in more ways than a treebank shows.
        cuts = range(1, len(old)) if place == "end" and more else ()
        rests = (old[:cut] for cut in cuts if (place, old[cut:], "") in self._beside)
        return any(self._allow(place, rest, new, beside, more - 1) for rest in rests)
