"""Manifests and score files of every format, as plain values in today's terms.

Nothing is written back. Whoever reads them needs to know no version, and no key that one lacks.
"""

from pathlib import Path, PurePath
from typing import Any

from elmolex.errors import ElmolexError
from elmolex.store.old_settings import upgraded_settings

MODEL_FORMAT, SCORE_FORMAT = 3, 3
Stored = dict[str, Any]
MALFORMED = (AttributeError, LookupError, TypeError, ValueError)
"""What an upgrade raises on a file that no release wrote."""
_NETWORK_RULES = {"tagger", "parser", "transfer_parser", "student_parser"}


def refuse_newer(stored: object, newest: int, path: Path, subject: str = "") -> None:
    version = stored.get("format_version") if isinstance(stored, dict) else None
    if isinstance(version, int) and version > newest:
        raise ElmolexError(
            f"{path}: {subject}has format version {version}, which is newer than the {newest} "
            "that this ELMoLex reads; upgrade ELMoLex"
        )


def upgraded_manifest(stored: Stored) -> Stored:
    manifest = dict(stored)
    if stored["format_version"] < 2:
        manifest["steps"] = _steps_of_format_1(stored)
    if stored["format_version"] < 3:
        manifest.pop("split_waw", None)
        parser = "joint_parser" if _is_joint(stored["settings"]) else "parser"
        manifest["steps"] = [parser if name == "parser" else name for name in manifest["steps"]]
    made = stored.get("provenance", {})
    treebanks = made.get("treebanks") or [{"name": stored["treebank"], "release": None}]
    return manifest | {
        "format_version": MODEL_FORMAT,
        "settings": upgraded_settings(stored["settings"]),
        "provenance": made | {"treebanks": treebanks},
    }


def _steps_of_format_1(manifest: Stored) -> list[str]:
    """It always segments with UDPipe, and the rest follows from its files."""
    networks = {name.partition("/")[0] for name in manifest["files"]}
    present = {
        "udpipe_tokenizer": True,
        "refiner": any(manifest.get("refinement", {}).values()),
        "split_waw": manifest["split_waw"],
        "udpipe_tagger": not _is_joint(manifest["settings"]),
        "tagger": "tagger" in networks,
        "udpipe_parser": not (manifest["settings"].get("parser") or manifest.get("tags_only")),
        "parser": "parser" in networks,
    }
    return [name for name, is_present in present.items() if is_present]


def _is_joint(settings: Stored) -> bool:
    return bool((settings.get("parser") or {}).get("heads", {}).get("tags"))


def upgraded_score(stored: Stored) -> Stored:
    """By its keys, for a new score may be of an old model. It keeps its `format_version`."""
    score = {key: value for key, value in stored.items() if value is not None}
    settings, rules = score.get("settings", {}), score.get("training_cpu_seconds_by_rule", {})
    has_network = bool(score.get("learning_curves") or _NETWORK_RULES & rules.keys())
    is_external = "external" in score
    implied = {
        "has_network": has_network,
        "seeded": not is_external and bool(has_network or settings.get("word2vec")),
        # Only our own systems were once timed without their start-up.
        "timed": "process" if is_external else None,
        "joint": _is_joint(settings),
        "unread": _unread_files(score),
    }
    if "check_transformer" in rules and not score.get("pretrained"):
        model = PurePath((settings.get("transformer") or {}).get("model", "a transformer"))
        score["pretrained"] = [model.name if model.is_absolute() else model.as_posix()]
    if "negation" in score:
        # The scope words that a sentence break cut off were once left out of the gold annotation.
        score["negation"] = {"whole_gold": False} | score["negation"]
    # Before `modules`, one fingerprint of the whole package was all that told code apart.
    if "code" in score and not score.get("modules"):
        implied["whole_code"] = [score["code"], *score.get("training_code", ())]
    return implied | score | {"settings": upgraded_settings(settings)}


def _unread_files(score: Stored) -> list[str]:
    """Format 1 also lists the test files of a transfer's sources."""
    own = f"{score.get('test_set') or score['treebank']}-"
    names = score.get("data_checksums", ())
    return [n for n in names if n.endswith("-ud-test.conllu") and not n.startswith(own)]
