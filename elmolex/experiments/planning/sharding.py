"""The jobs that parse a corpus: one to cut it into shards, and one for each shard."""

import hashlib
import math
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import TextConfig
from elmolex.experiments.planning.jobs import Jobs
from elmolex.experiments.stages.sharded_parsing import JoinShards, ParseShard, SplitText
from elmolex.formats.inputs import find_files
from elmolex.store.finding import find_model
from elmolex.store.folder import MANIFEST, read_manifest

_COMPRESSION = {".gz": 3, ".bz2": 4, ".xz": 4}
_BYTES_IN_A_WORD = 6


def named_model(name: str) -> Path:
    """The manifest of a model that is not of this run. It stands for the whole folder."""
    read_manifest(folder := find_model(name))
    return folder / MANIFEST


def plan_shards(
    jobs: Jobs,
    label: str,
    source: TextConfig,
    manifest: Path,
    device: str,
    plugins: tuple[str, ...],
) -> JoinShards:
    for path in source.text:
        if not path.exists():
            raise ElmolexError(f"{path}: no such file or folder (the text of {label})")
    files = find_files(source.text, True)
    size = sum(_text_bytes(file.path) for file in files)
    shards = max(1, math.ceil(size / (source.shard_mb * 1e6)))
    split = SplitText(
        source=source,
        names=hashlib.sha256(ascii([file.id for file in files]).encode()).hexdigest(),
        shards=shards,
        shard_bytes=max(1, math.ceil(size / shards)),
        manifest=manifest if source.input == "lines" and source.skip_unreadable else None,
        plugins=plugins,
    )
    text = jobs.shared(split, label)
    jobs.words[text] = size // _BYTES_IN_A_WORD
    parsed = []
    for number in range(shards):
        stage = ParseShard(
            text=text, number=number, manifest=manifest, device=device, plugins=plugins
        )
        parsed.append(jobs.shared(stage, f"{label}-{number + 1}"))
        jobs.words[parsed[-1]] = jobs.words[text] // shards
    return JoinShards(text=text, parsed=tuple(parsed))


def _text_bytes(path: Path) -> int:
    """A file that is not there is reported when the text is read."""
    return path.stat().st_size * _COMPRESSION.get(path.suffix, 1) if path.is_file() else 0
