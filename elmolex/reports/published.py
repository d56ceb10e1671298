"""Published figures, for the test sets that are the very ones they were measured on."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, Literal

import yaml

from elmolex.evaluation.alignment import RANKED_METRICS
from elmolex.evaluation.score_file import Metrics, ScoreFile
from elmolex.reports.table import PUBLISHED
from elmolex.treebanks.catalogue import CATALOGUE_RELEASE, read_checksums

BASELINE, ELMOLEX, BEST = (f"{name} {PUBLISHED}" for name in ("baseline", "ELMoLex", "best 2018"))
UDPIPE_2, STANZA, HIGHEST = (f"{name} {PUBLISHED}" for name in ("UDPipe 2", "Stanza", "highest"))
GOLD_LAS = "gold-word LAS"
_PEER_METRICS = ("Words", "Sentences", "LAS", "MLAS", "BLEX", GOLD_LAS)
_PEERS_RELEASE = "r2.15"


@cache
def _read(name: str) -> dict[str, dict[str, list[Any]]]:
    return yaml.load(
        Path(__file__).with_name(f"published-{name}.yaml").read_bytes(), yaml.CSafeLoader
    )


def _is_on_release(score: ScoreFile) -> bool:
    """Whether a raw-text score is known to be on UD 2.2, whose file names later releases share.

    Not every checksum of UD 2.2 is known. For the rest, the score must name the release.
    """
    known, found = read_checksums(), score.data_checksums
    if score.from_gold_words or score.name != score.scored_set or score.gold_file not in found:
        return False
    own = [name for name in found if name.startswith(f"{score.name}-ud-") and name in known]
    if any(found[name] != known[name] for name in own):
        return False
    return score.gold_file in known or score.release == CATALOGUE_RELEASE


def in_2018(score: ScoreFile) -> dict[str, Metrics]:
    """What the shared task's systems reached on this score's test set."""
    figures = _read("2018").get(score.name)
    if not (figures and score.split == "test" and _is_on_release(score)):
        return {}
    labels = {"baseline": BASELINE, "ELMoLex": ELMOLEX, "best": BEST}
    return {
        label: dict(zip(RANKED_METRICS, figures[key], strict=True)) for key, label in labels.items()
    }


def against_the_rules(scores: Iterable[ScoreFile]) -> Iterator[str]:
    for system in sorted({one.system for one in scores if one.pretrained and in_2018(one)}):
        yield f"{system} reads a pretrained transformer, which the rules of 2018 did not allow."


def _peers_on(score: ScoreFile) -> dict[str, list[Any]]:
    if score.release != _PEERS_RELEASE or score.kind != "test" or "LAS" not in score.headline:
        return {}
    return _read("peers").get(score.name, {})


def of_peers(score: ScoreFile) -> dict[str, Metrics]:
    """What UDPipe 2 reached on this score's test set, and Stanza on an earlier release of it."""
    return {
        f"{name} {PUBLISHED}": dict(zip(_PEER_METRICS, figures, strict=False))
        for name, figures in _peers_on(score).items()
        if name != "highest"
    }


def highest(score: ScoreFile) -> tuple[float, str] | None:
    """The best LAS on any release of this score's test set, with its system and release."""
    found = _peers_on(score).get("highest")
    return (found[0], found[1]) if found else None


def in_2017(table: Literal["intrinsic", "negation", "downstream"]) -> dict[str, list[float]]:
    """The papers' rows. They are on other data than any run here, which captions say."""
    return {f"{name} {PUBLISHED}": row for name, row in _read("studies")[table].items()}


def in_study(study: str, split: str, measure: str, score: ScoreFile) -> float | None:
    """The paper's figure for this score's system and treebank."""
    if score.split != split or not _is_on_release(score):
        return None
    table = _read("studies").get(f"{study} {measure}", {})
    if score.name not in table:
        return None
    return dict(zip(table["systems"], table[score.name], strict=True)).get(score.system)
