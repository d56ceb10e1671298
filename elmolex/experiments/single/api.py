"""`elmolex.train`."""

import sys
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from elmolex.bridges.model import Model, load
from elmolex.experiments.single.options import single_treebank_config
from elmolex.experiments.single.training import scores_text, train_model
from elmolex.processes import all_cores
from elmolex.store.finding import find_model

File = str | PathLike[str]


def train(
    train: File | Sequence[File] | None = None,
    *,
    out: File,
    dev: File | Sequence[File] | None = None,
    system: str | None = None,
    settings: Mapping[str, Any] | None = None,
    folds: int | None = None,
    learning_curve: bool = False,
    start_from: str | Path | None = None,
    teacher: str | Path | None = None,
    raw_text: File | None = None,
    lexicon: File | None = None,
    lemmas: File | None = None,
    vectors: File | None = None,
    udpipe_model: File | None = None,
    language: str | None = None,
    seed: int = 1,
    encoding: str = "utf-8",
    resource_encoding: str | None = None,
    threads: int | None = None,
    device: str = "cpu",
    overwrite: bool = False,
    verbose: bool = False,
) -> Model:
    """Train a model as `elmolex train` does, write it to `out`, and return it.

    Progress and scores go to standard error. The work is done in this process, but for `folds`:
    those take a pool of processes, so a script needs `if __name__ == "__main__":`.
    """
    files = {
        "train": _paths(train),
        "dev": _paths(dev),
        "cross_validate": folds,
        "learning_curve": learning_curve,
        "start_from": find_model(start_from) if start_from else None,
        "raw_text": raw_text and Path(raw_text),
        "lexicon": lexicon and Path(lexicon),
        "lemmas": lemmas and Path(lemmas),
        "vectors": vectors and Path(vectors),
        "udpipe_model": udpipe_model and Path(udpipe_model),
        "language": language,
        "encoding": encoding,
        "resource_encoding": resource_encoding,
    }
    cores, taught_by = threads or all_cores(), find_model(teacher) if teacher else None
    config = single_treebank_config(files, system, settings or {}, seed, cores, device, taught_by)
    summary = train_model(config, Path(out), cores if folds else None, overwrite, verbose)
    print(scores_text(summary, config, Path(out)), file=sys.stderr)
    return load(Path(out), device=device)


def _paths(given: File | Sequence[File] | None) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else list(map(Path, given or ()))
