"""Morphological lexicons: the analyses that a form can have."""

import gzip
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

from elmolex.formats.private import is_private
from elmolex.formats.sentence import split_items


class Analysis(NamedTuple):
    upos: str
    feats: str
    cut: int | None = None
    """The lemma is the form less so many letters, plus `ending`. `None` if there is no lemma."""
    ending: str = ""

    @classmethod
    def of(cls, form: str, lemma: str, upos: str, feats: str) -> "Analysis":
        if lemma in ("", "_"):
            return cls(upos, feats)
        stem = len(commonprefix([form, lemma]))
        return cls(upos, feats, len(form) - stem, lemma[stem:])

    def lemma_of(self, form: str) -> str:
        return "_" if self.cut is None else form[: len(form) - self.cut] + self.ending


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Forms share their sets of analyses, which keeps a million-form lexicon small."""

    forms: dict[str, int] = field(default_factory=dict)
    analysis_sets: list[tuple[Analysis, ...]] = field(default_factory=list)
    multiwords: dict[str, str] = field(default_factory=dict)
    """The forms that can only be several words, in lower case: the words, with spaces between."""

    @classmethod
    def from_entries(cls, entries: Iterable[tuple[str, Analysis]]) -> "Lexicon":
        """In order, and with nothing private: the entries may have been taken from a text."""
        found: dict[str, tuple[Analysis, ...]] = {}
        shared: dict[Analysis, Analysis] = {}
        for form, analysis in entries:
            if analysis not in (known := found.get(form, ())):
                found[form] = (*known, shared.setdefault(analysis, analysis))
        sets: dict[tuple[Analysis, ...], int] = {}
        forms = {
            form: sets.setdefault(tuple(sorted(analyses, key=str)), len(sets))
            for form, analyses in sorted(found.items())
            if not is_private(form)
        }
        return cls(forms, list(sets))

    def lookup(self, form: str, upos: str | None = None) -> tuple[Analysis, ...]:
        """Back off through form + UPOS, lower case + UPOS, form, lower case."""
        hits = list(filter(None, (self.analyses(form), self.analyses(form.lower()))))
        for analyses in hits if upos else ():
            if matching := tuple(analysis for analysis in analyses if analysis.upos == upos):
                return matching
        return hits[0] if hits else ()

    def analyses(self, form: str) -> tuple[Analysis, ...]:
        """Of this very spelling."""
        return self.analysis_sets[self.forms[form]] if form in self.forms else ()

    def tags(self, form: str) -> list[str]:
        return sorted({analysis.upos for analysis in self.lookup(form)})

    def features(self, form: str, upos: str) -> list[str]:
        return sorted({item for hit in self.lookup(form, upos) for item in split_items(hit.feats)})

    def possibilities(self, form: str) -> list[str]:
        """What a form may be: its tags, alone and together, and each tag's features."""
        analyses = {*self.analyses(form), *self.analyses(form.lower())}
        tags = sorted({analysis.upos for analysis in analyses})
        features = {f"{a.upos} {item}" for a in analyses for item in split_items(a.feats)}
        return [f"only {' '.join(tags)}", *tags, *sorted(features)]

    def lemmas(self, form: str) -> list[tuple[str, str]]:
        """Each UPOS and lemma of the form, then those of its lower case."""
        return [
            (analysis.upos, analysis.lemma_of(spelling))
            for spelling in dict.fromkeys((form, form.lower()))
            for analysis in self.analyses(spelling)
            if analysis.cut is not None
        ]

    def save(self, path: Path) -> None:
        numbers: dict[Analysis, int] = {}
        stored = {
            "sets": [[numbers.setdefault(a, len(numbers)) for a in s] for s in self.analysis_sets],
            "analyses": list(numbers),
            # Parallel lists load in half the time of one large object.
            "forms": list(self.forms),
            "set_of_form": list(self.forms.values()),
            "multiwords": self.multiwords,
        }
        path.write_bytes(gzip.compress(json.dumps(stored).encode(), compresslevel=6, mtime=0))

    @classmethod
    def load(cls, path: Path) -> "Lexicon":
        stored = json.loads(gzip.decompress(path.read_bytes()))
        analyses = list(map(Analysis._make, stored["analyses"]))
        sets = [tuple(map(analyses.__getitem__, numbers)) for numbers in stored["sets"]]
        forms = dict(zip(stored["forms"], stored["set_of_form"], strict=True))
        return cls(forms, sets, stored.get("multiwords", {}))
