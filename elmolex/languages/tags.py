"""ISO 639's codes and names, and BCP 47's tags. Loading their tables takes a fifth of a second."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import iso639
from langcodes import Language, tag_is_valid

# BCP 47 allows more, but `en-new` or `de-model` is a mistyped folder.
_TAG = re.compile(r"[a-z]{2,3}([-_][a-z]{4})?([-_]([a-z]{2}|\d{3}))?", re.IGNORECASE | re.ASCII)


class Tag(NamedTuple):
    language: str
    """The same for `de`, `deu` and `ger`, and for `cmn` and `zh`."""
    script: str | None
    """If it is written out."""
    likely_script: str | None
    """That of the language in the tag's region. `None` if it has no region."""
    usual_script: str | None


def read_tag(text: str) -> Tag | None:
    if not (_TAG.fullmatch(text) and tag_is_valid(text)):
        return None
    given = Language.get(text).prefer_macrolanguage()
    if not given.language:
        return None
    likely = given.maximize().script if given.territory else None
    usual = Language.make(given.language).maximize().script
    return Tag(given.language, given.script, likely, usual)


def iso_names() -> Iterator[tuple[str, str]]:
    """Each language's English names, with its code."""
    for language in iso639.iter_langs():
        for name in (language.name, *language.other_names()) if language.pt3 else ():
            yield name.partition(" (")[0], language.pt3


def iso_name(code: str) -> str | None:
    known = iso639.is_language(code, ("pt1", "pt3"))
    return iso639.Lang(code).name.partition(" (")[0] if known else None
