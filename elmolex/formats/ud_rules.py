"""UD's rules for subjects, objects and the tags of a relation, as far as a treebank obeys them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from elmolex.formats.sentence import UPOS_TAGS, Row

_ONLY_TAGS = {
    "advmod": {"ADV", "ADJ", "CCONJ", "DET", "PART", "SYM"},
    "aux": {"AUX"},
    "cop": {"AUX", "PRON", "DET", "SYM"},
    "det": {"DET", "PRON"},
    "expl": {"PRON", "DET", "PART"},
    "goeswith": {"X"},
    "nummod": {"NUM", "NOUN", "SYM"},
    "punct": {"PUNCT"},
}
_NEVER_TAGS = {
    "case": {"PROPN", "ADJ", "PRON", "DET", "NUM", "AUX"},
    "cc": {"NOUN", "PROPN", "ADJ", "PRON", "DET", "NUM", "VERB", "AUX", "INTJ"},
    "fixed": {"PROPN"},
    "mark": {"NOUN", "PROPN", "ADJ", "PRON", "DET", "NUM", "AUX", "INTJ"},
}
# Up to this share of the cases, a breach is taken for a slip and not for the treebank's convention.
_SLIPS = 0.01
_EXTERNAL_TAG = re.compile(r"(?:^|\|)ExtPos=([A-Z]+)")


class Rules:
    """The rules of UD, but for the `exceptions` that `find_exceptions` names."""

    def __init__(self, exceptions: Iterable[str] = ()) -> None:
        self._exceptions = frozenset(exceptions)
        self._verdict = cache(self._verdict_on)

    def allows(self, tag: str, deprel: str, heads_fixed: bool) -> bool:
        """`heads_fixed` is for the first word of a fixed expression."""
        breach = _tag_breach(tag, deprel, heads_fixed)
        return breach is None or breach in self._exceptions

    def single_role(self, deprel: str) -> str | None:
        """`subject` or `object`, if a head can have only one dependent of this relation's kind."""
        role = _role(deprel)
        return None if role in self._exceptions else role

    def breaches(self, words: Sequence[Row]) -> list[int]:
        """The places of the words whose tag does not suit their relation, or that share a role."""
        fixed, found = heads_of_fixed(words), set()
        holders: dict[tuple[str, str], int] = {}
        for place, word in enumerate(words):
            tag = external_tag(word) or word.upos if "ExtPos" in word.feats else word.upos
            is_allowed, role = self._verdict(tag, word.deprel, word.id in fixed)
            if not is_allowed:
                found.add(place)
            if role:
                first = holders.setdefault((word.head, role), place)
                if first != place:
                    found |= {first, place}
        return sorted(found)

    def _verdict_on(self, tag: str, deprel: str, heads_fixed: bool) -> tuple[bool, str | None]:
        return self.allows(tag, deprel, heads_fixed), self.single_role(deprel)


def find_exceptions(sentences: Iterable[Sequence[Row]]) -> list[str]:
    """The breaches that are too common in these sentences to be slips."""
    cases: Counter[str] = Counter()
    breaches: Counter[tuple[str, str]] = Counter()
    for words in sentences:
        fixed = heads_of_fixed(words)
        for word in words:
            tag, relation = external_tag(word) or word.upos, universal_relation(word.deprel)
            if tag != "_" != relation:
                cases.update((tag, relation))
                if breach := _tag_breach(tag, word.deprel, word.id in fixed):
                    breaches[breach, tag if tag == "PUNCT" else relation] += 1
        roles = Counter((word.head, _role(word.deprel)) for word in words if word.head != "_")
        for (_, role), count in roles.items():
            if role:
                cases[role] += 1
                breaches[role, role] += count > 1
    return sorted(name for (name, rule), count in breaches.items() if count > _SLIPS * cases[rule])


@cache
def universal_relation(deprel: str) -> str:
    """Without its subtype, or SUD's marks: `comp` for `comp:aux@tense`."""
    return re.split("[:@/$]", deprel)[0]


def is_root(deprel: str) -> bool:
    """spaCy writes `ROOT`."""
    return universal_relation(deprel) in ("root", "ROOT")


def external_tag(word: Row) -> str | None:
    """The feature `ExtPos`, which counts in place of UPOS."""
    found = _EXTERNAL_TAG.search(word.feats) if "ExtPos" in word.feats else None
    return found[1] if found else None


def heads_of_fixed(words: Iterable[Row]) -> set[str]:
    return {word.head for word in words if word.deprel.startswith("fixed")}


@cache
def _tag_breach(tag: str, deprel: str, heads_fixed: bool) -> str | None:
    """The name of the breach, if this is one."""
    relation = universal_relation(deprel)
    if tag not in UPOS_TAGS or is_root(deprel):
        return None
    suits = (
        tag in _ONLY_TAGS.get(relation, UPOS_TAGS)
        and tag not in _NEVER_TAGS.get(relation, ())
        and (tag != "PUNCT" or relation == "punct")
        and (tag != "PROPN" or not heads_fixed)
    )
    if suits:
        return None
    return f"{tag} {relation} with fixed" if heads_fixed else f"{tag} {relation}"


@cache
def _role(deprel: str) -> str | None:
    relation = universal_relation(deprel)
    if relation.endswith("subj") and not deprel.endswith(":outer"):
        return "subject"
    return "object" if relation == "obj" else None
