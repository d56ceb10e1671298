"""Data and settings that several test modules use."""

import atexit
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from functools import cache
from pathlib import Path

import psutil
import pytest
import yaml

from elmolex.evaluation.scoring import validation_errors
from elmolex.experiments.config.experiment import load_config, sample_config
from elmolex.experiments.config.merging import merged
from elmolex.experiments.planning.plan import Plan
from elmolex.formats.conllu import parse_conllu
from elmolex.formats.files import split_lines
from elmolex.locations import PROJECT

SAMPLE = PROJECT / "sample"
SPANISH = {
    s: SAMPLE / f"UD_Spanish-Sample/es_sample-ud-{s}.conllu" for s in ("train", "dev", "test")
}
PORTUGUESE = SAMPLE / "UD_Portuguese-Sample/pt_sample-ud-train.conllu"
REAL = Path(os.environ.get("ELMOLEX_TEST_DATA", "")).resolve()
needs_real_data = pytest.mark.skipif(
    not os.environ.get("ELMOLEX_TEST_DATA"), reason="ELMOLEX_TEST_DATA is not set"
)

_BRIEF = {"training": {"max_epochs": 2}}
_SMALL_JOINT = {
    **_BRIEF,
    "features": {"word": {"size": 16}, "ngrams": {"size": 16}},
    "encoder": {"size": 16},
    "heads": {"tags": {"size": 16}, "tree": {"arc_size": 16, "label_size": 8}},
}
_SMALL_SEGMENTER = {
    "features": {"cues": {"size": 16}, "word": {"size": 8}, "ngrams": {"size": 8}},
    "encoder": {"layers": 1, "size": 16},
    "heads": {"boundaries": {"size": 16}},
    "training": {"max_epochs": 4, "learning_rate": 0.04, "batch_words": 300},
}
_SMALL_TRANSFORMER = {"features": {"transformer": {"size": 16}}}
_SMALL_MULTILINGUAL = {
    "words": 300,
    "adaptation_epochs": 1,
    "parser": {**_SMALL_TRANSFORMER, "encoder": {"size": 16}},
}
QUICK = {
    "udpipe": {
        "tokenizer": {"model": "generic"},
        "tagger": {"iterations": 1},
        "parser": {"iterations": 1, "hidden_layer": 10},
    },
    "settings": {
        "fast": {"parser": _SMALL_JOINT, "segmenter": _SMALL_SEGMENTER},
        "best": {
            "parser": merged(_SMALL_JOINT, _SMALL_TRANSFORMER),
            "segmenter": merged(_SMALL_SEGMENTER, _SMALL_TRANSFORMER),
            "transfer": {"multilingual": _SMALL_MULTILINGUAL},
        },
        "paper": {"epoch_folds": 2, "language_model": _BRIEF, "tagger": _BRIEF, "parser": _BRIEF},
    },
}


def quick_config(**changes):
    """The sample's config, cut down to seconds."""
    values = merged(merged(sample_config(), QUICK), changes)
    return load_config(values | {"data": values["data"] or {}}, from_file=True)


def study(name, **changes):
    """A shipped study's systems, as changes to `quick_config`: one sample treebank, two seeds."""
    shipped = yaml.safe_load((PROJECT / f"config/{name}.yaml").read_text())
    keys = ("experiment", "systems", "settings", "evaluate_on", "export_epe")
    values = merged({key: shipped[key] for key in keys if key in shipped}, QUICK)
    return merged(values, {"treebanks": ["es_sample"], "seeds": [1, 2], **changes})


def run_in_process(folder, **changes):
    """Run every planned job without Snakemake, which spares a Python start-up for each."""
    with chdir(folder):
        plan = Plan(quick_config(**changes))
        for output, stage in plan.jobs.by_output.items():
            if not output.exists() and output != plan.record:
                stage.execute(output, 1)
    return plan


def conllu(text):
    """CoNLL-U from indented lines, with spaces for tabs and trailing `_` columns left out."""
    lines = []
    for line in map(str.strip, text.strip().split("\n")):
        cells = line.split()
        is_row = cells and not line.startswith("#")
        lines.append("\t".join(cells + ["_"] * (10 - len(cells))) if is_row else line)
    return "\n".join(lines) + "\n\n"


def sentences_of(text):
    return list(parse_conllu(split_lines([text]), "text"))


def write(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def assert_valid(text, folder):
    errors = validation_errors(write(folder / "validated.conllu", text))
    # Text is never normalised, so input that is not NFC stays so.
    assert [error for error in errors if "unicode-normalization" not in error] == []


@cache
def warm_python():
    """The path of a program that is like Python, but see `tests.warm_python`."""
    if sys.platform != "linux":
        # The system libraries of macOS do not survive a fork.
        return sys.executable
    atexit.register(shutil.rmtree, folder := tempfile.mkdtemp())
    script = [str(Path(__file__).with_name("warm_python.py")), folder]
    asking = f'#!/bin/sh\nexec {shlex.join([sys.executable, "-IS", *script])} "$@"\n'
    (program := write(Path(folder, "python"), asking)).chmod(0o755)
    server = subprocess.Popen(
        [sys.executable, *script], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    )
    atexit.register(lambda: (server.kill(), server.communicate()))
    assert server.stdout.readline() == b"ready\n"
    return str(program)


def elmolex_process(*arguments, **options):
    """`run` and `papers` start many processes, so theirs are warm."""
    python = warm_python() if arguments[0] in ("run", "papers") else sys.executable
    command = [python, "-m", "elmolex", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def assert_ended(processes):
    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 10
    while any(map(alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert processes and not list(filter(alive, processes))
