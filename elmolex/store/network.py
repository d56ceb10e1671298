"""A network's `network.json`: its settings, and what it keeps of its training beside weights."""

import json
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from elmolex.formats.lemma_rules import Edit
from elmolex.store.folder import DESCRIPTION
from elmolex.store.network_settings import NetworkSettings
from elmolex.store.older_networks import upgraded_description, upgraded_members
from elmolex.store.upgrades import MALFORMED
from elmolex.strict import Strict, validated

Entry = tuple[str, str, str]
"""A form, its UPOS and its lemma."""


class _Filled(BaseModel):
    """Training fills it in."""

    model_config = ConfigDict(extra="forbid")


class LemmaState(_Filled):
    dictionary: list[Entry] = []
    """Of several entries for one form and UPOS, the commonest is first."""
    by_style: dict[str, list[Entry]] = {}
    """Where a treebank departs from the dictionary."""
    cues: dict[str, int] = {}
    """Where it has several: how often a form, UPOS and lemma went with a cue. Tabs part those."""
    edits: list[Edit] | None = []
    """What the rules may cut and add. `None` if an older model does not tell."""
    listed: str = ""
    """A packed `LemmaList`, if training was given one."""
    taught: bool = False
    """Whether it has learnt rules from a teacher, whose lemmas never enter the dictionary."""


class TreeState(_Filled):
    root_label: str = "root"
    exceptions: list[str] = []
    """Those of UD's rules that a training set breaks."""
    stand_in: str | None = None
    """The name that the network reads in place of an address."""
    reads_addresses: bool = False
    """Whether it has learnt to do without a stand-in."""


class State(_Filled):
    vocabularies: dict[str, list[str]] = {}
    """The strings that the rows of the weights stand for, in their order."""
    lemmas: LemmaState = LemmaState()
    tree: TreeState = TreeState()
    blank_styles: dict[str, list[str]] = {}
    """By column, the treebanks in whose style it stays empty."""
    enhanced_styles: list[str] = []
    """The treebanks in whose style it writes enhanced dependencies."""
    member_weights: dict[str, tuple[float, ...]] = {}
    """By head, the say of each member of the ensemble, where a dev set has chosen it."""
    trained_on: list[str] | None = None
    """A digest of each sentence that it has learnt, if it keeps a record."""


class Description(Strict):
    settings: NetworkSettings
    state: State
    origins: dict[str, str] = {}
    """The file or package of each of a user's parts. It is only ever shown, never imported."""
    language_model: "Description | None" = None


def read_description(network: Path) -> Description:
    path = network / DESCRIPTION
    return validated(Description, upgraded_description(json.loads(path.read_bytes())), path)


def other_members(network: Path) -> tuple[str, ...]:
    """Their names. A damaged model has none, and is left for its check to explain."""
    try:
        settings = json.loads((network / DESCRIPTION).read_bytes())["settings"]
        return tuple(upgraded_members(settings).get("others", ()))
    except (OSError, *MALFORMED):
        return ()


def write_description(network: Path, description: Description) -> None:
    (network / DESCRIPTION).write_text(description.model_dump_json(), encoding="utf-8")
