"""The names that people give UD's languages and treebanks, and the codes that they stand for."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from elmolex.formats.files import read_lines
from elmolex.languages.ud_history import Listing, read_listings

OTHER_NAMES = Path(__file__).with_name("language-names.tsv")
_NAME = re.compile(r"[\w '’-]+")
_WITH_REGION = re.compile(r"\w{2,3}-\w\w")
_LEAST_LIKENESS = 0.8


def code_for(name: str) -> str | None:
    """`ga` for ga, gle, ga-IE or Irish, and `ga_idt` for ga_idt or UD_Irish-IDT.

    A path is no such name.
    """
    if not _NAME.fullmatch(unicodedata.normalize("NFC", name)):
        return None
    # zh-HK is a tag, and zh_hk a treebank.
    if _WITH_REGION.fullmatch(name) and (code := _code_for_tag(name)):
        return code
    if code := _codes_by_key().get(_key(name)) or _code_for_tag(name):
        return code
    return _code_for_tag(_iso_codes().get(_key(name), ""))


def why_unknown(name: str, others: Iterable[str] = ()) -> str:
    """For a name that has no code. `others` are valid too."""
    from elmolex.languages.tags import iso_name, read_tag

    tag = read_tag(name) or read_tag(_iso_codes().get(_key(name), ""))
    if tag and (plain := _code_for_tag(tag.language)):
        return f"{name}: no treebank is known to be in that script; the language's code is {plain}"
    if tag and (language := iso_name(tag.language)):
        return f"{name}: Universal Dependencies has no treebank of {language} that ELMoLex knows"
    names = {_key(one): one for one in (*others, *codes_by_name()) if len(one) > 3}
    near = difflib.get_close_matches(_key(name), names, n=1, cutoff=_LEAST_LIKENESS)
    hint = f"did you mean '{names[near[0]]}'?" if near else "give a code or an English name"
    return f"unknown language or treebank '{name}'; {hint}"


def language_of(code: str) -> str:
    return code.partition("_")[0]


def language_name(code: str) -> str | None:
    """UD's latest English name for the language of a code."""
    listings = (one for one in _latest_last() if language_of(one.code) == language_of(code))
    return next(map(_language_name, reversed(list(listings))), None)


@cache
def codes_by_name() -> dict[str, str]:
    codes = dict(_other_names())
    for listing in _latest_last():
        language = language_of(listing.code)
        codes |= dict.fromkeys((_language_name(listing), language), language)
        codes |= dict.fromkeys((listing.repository, listing.code), listing.code)
    return codes


@cache
def _codes_by_key() -> dict[str, str]:
    return {_key(name): code for name, code in codes_by_name().items()}


@cache
def _other_names() -> dict[str, str]:
    """Tags that name a treebank or its script, and names that neither UD nor ISO 639 has."""
    _, *rows = (line.split("\t") for line in read_lines(OTHER_NAMES))
    return {name: code for code, names in rows for name in names.split(", ")}


def _code_for_tag(text: str) -> str | None:
    from elmolex.languages.tags import read_tag

    if not (tag := read_tag(text)):
        return None
    listed = _other_names()
    if code := listed.get(f"{tag.language}-{tag.script or tag.likely_script}"):
        return code
    has_scripts = any(name.startswith(f"{tag.language}-") for name in listed)
    if tag.script and (has_scripts or tag.script != tag.usual_script):
        return None
    return listed.get(tag.language) or _codes_by_language().get(tag.language)


@cache
def _codes_by_language() -> dict[str, str]:
    """UD has `sme` and `kmr` for BCP 47's `se` and `ku`."""
    from elmolex.languages.tags import read_tag

    codes = {language_of(listing.code) for listing in read_listings().values()}
    return {tag.language: code for code in sorted(codes) if (tag := read_tag(code))}


@cache
def _iso_codes() -> dict[str, str]:
    from elmolex.languages.tags import iso_names

    return {_key(name): code for name, code in iso_names()}


def _latest_last() -> list[Listing]:
    return sorted(read_listings().values(), key=lambda listing: listing.spans[-1][1])


def _language_name(listing: Listing) -> str:
    return listing.repository.removeprefix("UD_").partition("-")[0].replace("_", " ")


def _key(name: str) -> str:
    """UD spells K'iche' and North Sámi as Kiche and North_Sami."""
    letters = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFD", name.casefold()))
    return re.sub("[ _-]", "_", letters)
