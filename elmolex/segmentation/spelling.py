"""The normalised view of a text: its forms as the training data would have written them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal, Self
from unicodedata import is_normalized

import regex

from elmolex.formats.normal_form import normalize
from elmolex.formats.private import is_private
from elmolex.formats.sentence import Row, Sentence
from elmolex.segmentation.settings import SPELLING, StoredDict, StoredSet
from elmolex.segmentation.units import CACHED_FORMS, INVISIBLE, TERMINAL, kind_of, lower
from elmolex.strict import Strict

_FAMILIES = ('"“”„‟«»＂', "'’‘‚‛´`ʼ′‹›＇", "-‐‑", "–—―‒")
"""Marks that stand for each other. The first serves where a treebank has none of them."""
_UNFOLDED = "ﬀﬁﬂﬃﬄﬅﬆ\u00a0\u2007\u202f"
"""Ligatures and no-break spaces."""
_USUAL_SHARE, _USUAL_COUNT = 0.1, 30
_WORDS_OF_A_HEADLINE = 4
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
_CAPITALS = regex.compile(r"\p{Lu}\p{M}*\p{Lu}")
_Role = Literal["opening", "inner", "closing"]


class Spelling(Strict):
    """How a treebank writes. What is usual in it is left alone."""

    normal_form: Literal["NFC", "NFD"] = "NFC"
    hidden: str = INVISIBLE
    respelled: StoredDict[str] = {}
    """The treebank's forms that are not in the normal form, by their normal form."""
    marks: StoredDict[dict[_Role, str]] = {}
    """For each quotation mark, apostrophe or dash that is not usual, what stands in its place."""
    casings: StoredDict[str] = {}
    """Each run of letters in lower case, and how it is usually written within a sentence."""
    capitals: StoredSet[str] = frozenset()
    """Those that it has in capitals."""
    capitalises: bool = True
    """Whether sentences start with a capital."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / SPELLING).read_bytes())

    @classmethod
    def learn(cls, sentences: Sequence[Sentence]) -> Self:
        tokens = [[token.row for token in sentence.tokens()] for sentence in sentences]
        forms = Counter(
            row.form for sentence in sentences for row in sentence.rows if not is_private(row.form)
        )
        composed, decomposed = (
            sum(is_normalized(name, form) for form in forms) for name in ("NFC", "NFD")
        )
        normal_form: Literal["NFC", "NFD"] = "NFD" if decomposed > composed else "NFC"
        commonest = {normalize(normal_form, form): form for form, _ in forms.most_common()[::-1]}
        firsts = [rows[0].form[0] for rows in tokens]
        casings, capitals = _learn_casings(sentences, normal_form)
        return cls(
            normal_form=normal_form,
            hidden="".join(
                character
                for character in INVISIBLE
                if sum(character in form for form in forms) < max(_USUAL_COUNT, len(forms) / 100)
            ),
            respelled={normal: form for normal, form in commonest.items() if normal != form},
            marks=_learn_marks(tokens),
            casings=casings,
            capitals=capitals,
            capitalises=sum(map(str.isupper, firsts)) > sum(map(str.islower, firsts)),
        )

    @cached_property
    def plain(self) -> Callable[[str], str]:
        """A form in the normal form, and without ligatures or invisible characters."""
        table = str.maketrans(
            dict.fromkeys(self.hidden, "") | {one: normalize("NFKC", one) for one in _UNFOLDED}
        )

        @lru_cache(CACHED_FORMS)
        def plain(form: str) -> str:
            normal = normalize(self.normal_form, form.translate(table).strip() or form)
            return self.respelled.get(normal, normal)

        return plain

    @cached_property
    def _unusual_mark(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, self.marks)) or "(?!)")

    def view(self, forms: Sequence[str], spaces: Callable[[], Sequence[bool]]) -> list[str]:
        """Each is as long as the plain form. `spaces` says whether a space follows each form."""
        view = [form if form.isascii() else self.plain(form) for form in forms]
        text = " ".join(view)
        if self._unusual_mark.search(text):
            self._replace_marks(view, spaces())
        if _CAPITALS.search(text):
            self._truecase(view)
        return view

    @contextmanager
    def applied(self, word_lists: Sequence[Sequence[Row]]) -> Iterator[None]:
        """Give the words their view as FORM for a while."""
        changed: list[tuple[Row, str]] = []
        for words in word_lists:
            view = self.view([w.form for w in words], lambda: [w.space_after for w in words])  # noqa: B023
            for word, form in zip(words, view, strict=True):
                if form != word.form:
                    changed.append((word, word.form))
                    word.form = form
        try:
            yield
        finally:
            for word, form in changed:
                # A mark is its own lemma, and not that of the one which stood in for it.
                if form in self.marks and word.lemma == word.form:
                    word.lemma = form
                word.form = form

    def _replace_marks(self, view: list[str], spaces: Sequence[bool]) -> None:
        for place, role in _roles(view, spaces, self._unusual_mark):
            view[place] = "".join(
                self.marks[c][role] if c in self.marks else c for c in view[place]
            )

    def _truecase(self, view: list[str]) -> None:
        """Give each stretch in capitals its usual casing, unless it looks like acronyms."""
        for places in _in_capitals(view):
            if self._is_shouted(" ".join(view[place] for place in places)):
                starts = self.capitalises and (places[0] == 0 or _ends(view[places[0] - 1]))
                for place in places:
                    form = view[place]
                    if form.isupper() and kind_of(form) != "address":
                        form = _LETTERS.sub(self._usual_casing, form)
                        view[place] = view[place][0] + form[1:] if starts else form
                    if _ends(form) or any(map(str.isalnum, form)):
                        starts = self.capitalises and _ends(form)

    def _is_shouted(self, stretch: str) -> bool:
        words = [word for word in _LETTERS.findall(stretch) if len(word) > 1 and word.isupper()]
        ordinary = [word for word in words if not self.casings.get(lower(word), word).isupper()]
        if len(words) > 2:
            return bool(ordinary) or len(words) >= _WORDS_OF_A_HEADLINE
        return any(len(word) > 2 and word not in self.capitals for word in ordinary)

    def _usual_casing(self, letters: regex.Match[str]) -> str:
        lowered = lower(letters[0])
        return self.casings.get(lowered, lowered)


def _in_capitals(forms: Sequence[str]) -> Iterator[range]:
    """The stretches with no lower case around each word in capitals."""

    def belongs(form: str) -> bool:
        return not form.islower() and (form.isupper() or not _LETTERS.search(form))

    end = 0
    for start in [place for place, form in enumerate(forms) if form.isupper() and len(form) > 1]:
        if start >= end:
            end = start + 1
            while start and belongs(forms[start - 1]):
                start -= 1
            while end < len(forms) and belongs(forms[end]):
                end += 1
            yield range(start, end)


def _ends(form: str) -> bool:
    return bool(TERMINAL.match(form))


def _roles(
    forms: Sequence[str], spaces: Sequence[bool], marks: re.Pattern[str]
) -> Iterator[tuple[int, _Role]]:
    """The forms that hold one of the marks. Where spacing does not tell, marks take turns."""
    quoting = False
    for place, form in enumerate(forms):
        if not marks.search(form):
            continue
        before = forms[place - 1][-1] if place and not spaces[place - 1] else " "
        after = forms[place + 1][0] if place + 1 < len(forms) and not spaces[place] else " "
        if any(map(str.isalnum, form)) or (before.isalnum() and after.isalnum()):
            yield place, "inner"
        else:
            quoting = not quoting if before == after == " " else before in " ([" and after != " "
            yield place, "opening" if quoting else "closing"


def _learn_marks(sentences: Sequence[Sequence[Row]]) -> dict[str, dict[_Role, str]]:
    marks: dict[str, dict[_Role, str]] = {}
    for family in _FAMILIES:
        pattern = re.compile(f"[{re.escape(family)}]")
        by_role: dict[_Role, Counter[str]] = {r: Counter() for r in ("opening", "inner", "closing")}
        for rows in sentences:
            forms = [row.form for row in rows]
            if pattern.search("".join(forms)):
                for place, role in _roles(forms, [row.space_after for row in rows], pattern):
                    by_role[role].update(pattern.findall(forms[place]))
        counts: Counter[str] = sum(by_role.values(), Counter())
        least = max(1, min(_USUAL_COUNT, _USUAL_SHARE * counts.total()))
        usual = [mark for mark, count in counts.most_common() if count >= least] or [family[0]]
        stand_ins = {role: max(usual, key=seen.__getitem__) for role, seen in by_role.items()}
        marks |= {mark: stand_ins for mark in family if mark not in usual}
    return marks


def _learn_casings(
    sentences: Sequence[Sentence], normal_form: Literal["NFC", "NFD"]
) -> tuple[dict[str, str], frozenset[str]]:
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        public = (row.form for row in sentence.rows if not is_private(row.form))
        text = " ".join(normalize(normal_form, form) for form in public)
        if text != text.upper():
            # The first word's capital says nothing of the word.
            for letters in _LETTERS.findall(text)[1:]:
                seen[lower(letters)][letters] += 1
    casings = {key: counts.most_common(1)[0][0] for key, counts in seen.items()}
    return casings, frozenset(one for counts in seen.values() for one in counts if one.isupper())
