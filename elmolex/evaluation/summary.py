"""A run's scores as one table."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import mean

from tabulate import tabulate

from elmolex.evaluation.cross_validation import spread
from elmolex.evaluation.rounding import rounded
from elmolex.evaluation.score_file import MAIN_METRICS, Metrics, read_score

_LABELS = ("treebank", "system", "route", "split")


class Summary:
    def __init__(self, score_files: Iterable[Path], planned: Mapping[str, int] = {}) -> None:
        """`planned` is how many test sets each system should have a score for."""
        self._planned = planned
        self._scores = list(map(read_score, score_files))

    def without_folds(self) -> "Summary":
        """Of the scores that are not cross-validated."""
        cleared = dict.fromkeys(("cv_metrics", "cv_gold_segmentation_metrics", "cross_validation"))
        scores = (score.model_copy(update=cleared) for score in self._scores)
        summary = Summary(())
        summary._scores = [score for score in scores if score.by_kind]
        return summary

    def to_tsv(self) -> str:
        lines = [(one, *found) for one in self._scores for found in one.by_kind.items()]
        names = max((list(metrics) for *_, metrics in lines), key=len, default=[])
        rows = [[*_LABELS, "segmentation", *names, "seed"]]
        for score, kind, metrics in lines:
            split, _, gold = kind.partition("-")
            # Programs read this file, so the route keeps its stored name.
            route = score.route or score.route_label
            labels = [score.name, score.system, route, split, "gold" if gold else "raw"]
            figures = [rounded(metrics[name]) if name in metrics else "" for name in names]
            rows.append([*labels, *figures, str(score.seed)])
        return "".join("\t".join(row) + "\n" for row in rows)

    def to_text(self) -> str:
        """Headline scores: on the test set, or on dev where a treebank has none."""
        by_seed: dict[tuple[str, ...], list[Metrics]] = defaultdict(list)
        for score in self._scores:
            by_seed[score.name, score.label, score.route_label, score.split].append(score.headline)
        names = {score.system: score.label for score in self._scores}
        rows = [
            [*labels, *(spread(seeds, m) for m in MAIN_METRICS)]
            for labels, seeds in by_seed.items()
        ]
        for system, planned in self._planned.items():
            label = names.get(system, system)
            tested = [seeds for key, seeds in by_seed.items() if key[1::2] == (label, "test")]
            counts = {f"mean of {len(tested)}": len(tested)} if len(tested) > 1 else {}
            if missing := planned - len(tested):
                counts[f"mean of {planned}, {missing} missing as 0"] = planned
            rows += [
                [name, label, "", "test", *(_average(tested, m, count) for m in MAIN_METRICS)]
                for name, count in counts.items()
            ]
        if not rows:
            return ""
        sides = ["left"] * len(_LABELS) + ["right"] * len(MAIN_METRICS)
        table = tabulate(rows, [*_LABELS, *MAIN_METRICS], disable_numparse=True, colalign=sides)
        notes = []
        if any(len(seeds) > 1 for seeds in by_seed.values()):
            notes.append("± is the standard deviation over seeds.")
        if any(score.from_gold_words for score in self._scores):
            notes.append("(gold words): it was given the right words and sentences, not raw text.")
        notes += filter(None, [self.folds_text()])
        return "\n".join([table, "", *notes]) if notes else table

    def folds_text(self) -> str:
        """The cross-validations, if there are any."""
        rows = [
            [score.name, score.system, str(score.seed), str(len(found.folds)), *row]
            for score in self._scores
            if (found := score.cross_validation)
            for row in found.rows(MAIN_METRICS)
        ]
        if not rows:
            return ""
        labels = ["treebank", "system", "seed", "folds", "from", "trained on"]
        sides = ["left"] * len(labels) + ["right"] * len(MAIN_METRICS)
        table = tabulate(rows, [*labels, *MAIN_METRICS], disable_numparse=True, colalign=sides)
        return f"Cross-validated F1, as the mean ± standard deviation of the folds:\n\n{table}"


def _average(test_sets: list[list[Metrics]], metric: str, count: int) -> str:
    if any(metric not in seeds[0] for seeds in test_sets):
        return ""
    return rounded(sum(mean(one[metric] for one in seeds) for seeds in test_sets) / count)
