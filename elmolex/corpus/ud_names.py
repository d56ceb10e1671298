"""The names that people give UD's languages and treebanks, and the codes that they stand for."""

import re
import unicodedata
from functools import cache

from elmolex.corpus.ud_history import Listing, read_listings

_NAME = re.compile(r"[\w '’-]+")


def code_for(name: str) -> str | None:
    """`ga` for ga or Irish, and `ga_idt` for ga_idt or UD_Irish-IDT. A path is no such name."""
    composed = unicodedata.normalize("NFC", name)
    return _codes_by_key().get(_key(name)) if _NAME.fullmatch(composed) else None


def language_of(code: str) -> str:
    return code.partition("_")[0]


def language_name(code: str) -> str | None:
    """UD's latest English name for the language of a code."""
    listings = (one for one in _latest_last() if language_of(one.code) == language_of(code))
    return next(map(_language_name, reversed(list(listings))), None)


@cache
def codes_by_name() -> dict[str, str]:
    codes: dict[str, str] = {}
    for listing in _latest_last():
        language = language_of(listing.code)
        codes |= dict.fromkeys((_language_name(listing), language), language)
        codes |= dict.fromkeys((listing.repository, listing.code), listing.code)
    return codes


@cache
def _codes_by_key() -> dict[str, str]:
    return {_key(name): code for name, code in codes_by_name().items()}


def _latest_last() -> list[Listing]:
    return sorted(read_listings().values(), key=lambda listing: listing.spans[-1][1])


def _language_name(listing: Listing) -> str:
    return listing.repository.removeprefix("UD_").partition("-")[0].replace("_", " ")


def _key(name: str) -> str:
    """UD spells K'iche' and North Sámi as Kiche and North_Sami."""
    letters = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFD", name.casefold()))
    return re.sub("[ _-]", "_", letters)
