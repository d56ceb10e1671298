"""Upgrades, on reading, of the networks in model folders of formats 1 and 2.

Each file is known by its own content, as a newer model may hold a copy of an older network.
"""

from itertools import chain
from typing import Any, TypeVar

from elmolex.formats.lemma_rules import edits_of

_Weights = TypeVar("_Weights")


def upgraded_description(stored: dict[str, Any]) -> dict[str, Any]:
    """All state used to be lists of strings among the vocabularies."""
    stored = stored | {"settings": upgraded_members(stored["settings"])}
    if "vocabularies" not in stored:
        return stored
    lists = dict(stored["vocabularies"])
    by_style: dict[str, list[list[str]]] = {}
    for style, *entry in (line.split("\t") for line in lists.pop("head.dictionary_by_style", ())):
        by_style.setdefault(style, []).append(entry)
    stand_in = lists.pop("head.stand_in", None)
    shares = _take(lists, "companion.", "")
    entries = [line.split("\t") for line in lists.pop("head.dictionary", ())]
    pairs = ((form, lemma) for form, _, lemma in chain(entries, *by_style.values()))
    state = {
        "lemmas": {
            "dictionary": entries,
            "edits": sorted(edits_of(pairs)) if entries else None,
            "by_style": by_style,
            "taught": lists.pop("head.taught_lemmas", None) is not None,
        },
        "tree": {
            "root_label": lists.pop("head.root", ["root"])[0],
            "exceptions": lists.pop("head.exceptions", []),
            "stand_in": stand_in[0] if stand_in else None,
            "reads_addresses": stand_in == [],
        },
        "blank_styles": _take(lists, "head.", ".blank_styles"),
        "member_weights": {head: (1 - float(one), float(one)) for head, [one] in shares.items()},
        "trained_on": lists.pop("trained_on", None),
        "vocabularies": lists,
    }
    inner = stored["language_model"] and upgraded_description(stored["language_model"])
    return {"settings": stored["settings"], "state": state, "language_model": inner}


def upgraded_members(settings: dict[str, Any]) -> dict[str, Any]:
    """A companion used to follow from its share."""
    features = settings["features"]
    spells = any(map(features.get, ("word", "characters", "ngrams", "tags", "cues")))
    has_one = settings.get("companion") and features.get("transformer") and spells
    if "others" in settings or not has_one:
        return settings
    own = {"features": features | {"transformer": None, "elmo": False}, "companion": 0}
    return settings | {"others": {"companion": settings | own}}


def _take(lists: dict[str, list[str]], start: str, end: str) -> dict[str, list[str]]:
    names = [name for name in lists if name.startswith(start) and name.endswith(end)]
    return {name.removeprefix(start).removesuffix(end): lists.pop(name) for name in names}


def upgraded_weights(stored: dict[str, _Weights]) -> dict[str, _Weights]:
    """A network used to stand alone, with its companion inside it."""
    if any(name.startswith("members.") for name in stored):
        return stored
    return {
        f"members.0.{name}".replace("members.0.companion.", "members.1."): weights
        for name, weights in stored.items()
    }
