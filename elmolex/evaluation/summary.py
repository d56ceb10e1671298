"""A run's scores as one table."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import mean, stdev

from tabulate import tabulate

from elmolex.evaluation.score_file import MAIN_METRICS, Metrics, read_score

_LABELS = ("treebank", "system", "route", "split")


class Summary:
    def __init__(self, score_files: Iterable[Path], planned: Mapping[str, int] = {}) -> None:
        """`planned` is how many test sets each system should have a score for."""
        self._planned = planned
        self._scores = list(map(read_score, score_files))

    def to_tsv(self) -> str:
        lines = [(one, *found) for one in self._scores for found in one.by_kind.items()]
        names = max((list(metrics) for *_, metrics in lines), key=len, default=[])
        rows = [[*_LABELS, "segmentation", *names, "seed"]]
        for score, kind, metrics in lines:
            split, _, gold = kind.partition("-")
            labels = [score.name, score.system, score.route, split, "gold" if gold else "raw"]
            figures = [f"{metrics[name]:.2f}" if name in metrics else "" for name in names]
            rows.append([*labels, *figures, str(score.seed)])
        return "".join("\t".join(row) + "\n" for row in rows)

    def to_text(self) -> str:
        """Raw-text scores: on the test set, or on dev where a treebank has none."""
        by_seed: dict[tuple[str, ...], list[Metrics]] = defaultdict(list)
        for score in self._scores:
            by_seed[score.name, score.system, score.route, score.split].append(score.headline)
        rows = [
            [*labels, *(_spread(seeds, m) for m in MAIN_METRICS)]
            for labels, seeds in by_seed.items()
        ]
        for system, planned in self._planned.items():
            tested = [seeds for key, seeds in by_seed.items() if key[1::2] == (system, "test")]
            counts = {f"mean of {len(tested)}": len(tested)} if len(tested) > 1 else {}
            if missing := planned - len(tested):
                counts[f"mean of {planned}, {missing} missing as 0"] = planned
            rows += [
                [name, system, "", "test", *(_average(tested, m, count) for m in MAIN_METRICS)]
                for name, count in counts.items()
            ]
        if not rows:
            return ""
        sides = ["left"] * len(_LABELS) + ["right"] * len(MAIN_METRICS)
        table = tabulate(rows, [*_LABELS, *MAIN_METRICS], disable_numparse=True, colalign=sides)
        several = any(len(seeds) > 1 for seeds in by_seed.values())
        return table + "\n\n± is the standard deviation over seeds." * several


def _spread(seeds: list[Metrics], metric: str) -> str:
    if metric not in seeds[0]:
        return ""
    values = [metrics[metric] for metrics in seeds]
    return f"{mean(values):.2f}" + (f" ± {stdev(values):.2f}" if len(values) > 1 else "")


def _average(test_sets: list[list[Metrics]], metric: str, count: int) -> str:
    if any(metric not in seeds[0] for seeds in test_sets):
        return ""
    return f"{sum(mean(one[metric] for one in seeds) for seeds in test_sets) / count:.2f}"
