"""A run's scores as one table."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate

_SHOWN = ("Words", "UPOS", "UAS", "LAS", "MLAS", "BLEX")
_KINDS = {
    "metrics": ("test", "raw"),
    "gold_segmentation_metrics": ("test", "gold"),
    "dev_metrics": ("dev", "raw"),
}


class _Line(NamedTuple):
    treebank: str
    system: str
    route: str
    split: str
    segmentation: str
    scores: dict[str, float]


class Summary:
    def __init__(self, score_files: Iterable[Path], planned: Mapping[str, int] = {}) -> None:
        """`planned` is how many test sets each system should have a score for."""
        self._planned = planned
        records = [json.loads(path.read_bytes()) for path in score_files]
        self._lines = [
            _Line(record["treebank"], record["system"], record["route"], *kind, record[key])
            for record in records
            for key, kind in _KINDS.items()
            if record[key]
        ]

    def to_tsv(self) -> str:
        header = [*_Line._fields[:-1], *(self._lines[0].scores if self._lines else ())]
        rows = [[*line[:-1], *(f"{f1:.2f}" for f1 in line.scores.values())] for line in self._lines]
        return "".join("\t".join(row) + "\n" for row in [header, *rows])

    def to_text(self) -> str:
        """Raw-text scores: on the test set, or on dev where a treebank has none."""
        first: dict[tuple[str, str], _Line] = {}
        for line in self._lines:
            first.setdefault((line.treebank, line.system), line)
        rows = [[*line[:4], *(line.scores[m] for m in _SHOWN)] for line in first.values()]
        for system, planned in self._planned.items():
            tested = [x.scores for x in first.values() if (x.system, x.split) == (system, "test")]
            sums = [sum(scores[metric] for scores in tested) for metric in _SHOWN]
            means = {f"mean of {len(tested)}": len(tested)} if len(tested) > 1 else {}
            if missing := planned - len(tested):
                means[f"mean of {planned}, {missing} missing as 0"] = planned
            rows += [
                [name, system, "", "test", *(s / n for s in sums)] for name, n in means.items()
            ]
        return tabulate(rows, [*_Line._fields[:4], *_SHOWN], floatfmt=".2f") if rows else ""
