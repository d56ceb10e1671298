"""A run's scores as one table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from tabulate import tabulate

from elmolex.evaluation.alignment import ENHANCED_METRICS
from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.notes import SEEN, UNCHECKED, notes, share_text
from elmolex.evaluation.results import FAILED, Result, Scope, Spread, seen_share, unchecked_models
from elmolex.evaluation.rounding import rounded
from elmolex.evaluation.score_file import MAIN_METRICS, ScoreFile, read_score

_LABELS = ("treebank", "system", "route", "split")
_CURVE_HEADINGS = {
    True: "Cross-validated F1, as the mean ± standard deviation of the folds",
    False: "Learning curve: F1 by the number of training sentences",
}
_AVERAGED = (Scope(False, "test"), Scope(True, "test"))


class Summary:
    def __init__(
        self,
        score_files: Iterable[Path],
        planned: Mapping[str, int] = {},
        failures: Iterable[ScoreFile] = (),
    ) -> None:
        """`planned` is how many of the treebanks' own test sets each system should be scored on."""
        self._planned = planned
        self._scores = [*map(read_score, score_files), *failures]

    def without_folds(self) -> "Summary":
        """Of the scores that are not cross-validated."""
        cleared = dict.fromkeys(("cv_metrics", "cv_gold_segmentation_metrics", "cross_validation"))
        scores = (score.model_copy(update=cleared) for score in self._scores)
        summary = Summary(())
        summary._scores = [score for score in scores if score.by_kind or score.failure]
        return summary

    def to_tsv(self) -> str:
        lines = [
            (one, *found)
            for one in self._scores
            for found in (one.by_kind or {one.kind: {}}).items()
        ]
        names = max((list(metrics) for *_, metrics in lines), key=len, default=[])
        rows = [[*_LABELS, "segmentation", *names, "seed", "seen", "unchecked", "state"]]
        for score, kind, metrics in lines:
            split, _, gold = kind.partition("-")
            # Programs read this file, so the route keeps its stored name.
            route = score.route or score.route_label
            labels = [score.name, score.system, route, split, "gold" if gold else "raw"]
            figures = [rounded(metrics[name]) if name in metrics else "" for name in names]
            seen = rounded(score.seen[split]) if split in score.seen else ""
            state = FAILED if score.failure else "scored"
            rows.append(
                [*labels, *figures, str(score.seed), seen, str(len(score.unchecked)), state]
            )
        return "".join("\t".join(row) + "\n" for row in rows)

    def to_text(self) -> str:
        """Headline scores: on the test set, or on dev where a treebank has none."""
        experiment = Experiment("", self._scores)
        places = dict.fromkeys((score.system, score.name) for score in self._scores)
        rows = [_row(result) for place in places for result in experiment.states(*place)]
        rows += (row for system in self._planned for row in self._means(experiment, system))
        if not rows:
            return ""
        table = _tabulated(_LABELS, rows, [SEEN, UNCHECKED, "note"])
        means = (experiment.means.get((s, scope)) for s in self._planned for scope in _AVERAGED)
        lines = notes(experiment, filter(None, means))
        if any(len(result.seeds) > 1 for result in experiment.results):
            lines.append("± is the standard deviation over seeds.")
        if any(score.from_gold_words for score in self._scores):
            lines.append("(gold words): it was given the right words and sentences, not raw text.")
        lines += filter(None, [self.folds_text()])
        return "\n".join([table, "", *lines]) if lines else table

    def _means(self, experiment: Experiment, system: str) -> Iterator[list[str]]:
        label = experiment.label(system) if system in experiment.systems else system
        for scope in _AVERAGED:
            kept, left_out = experiment.means.get((system, scope)) or ([], [])
            counts = {f"mean of {len(kept)}{scope.suffix}": len(kept)} if len(kept) > 1 else {}
            planned = self._planned[system]
            if not (scope.out_of_domain or left_out) and planned > len(kept):
                counts[f"mean of {planned}, {planned - len(kept)} missing as 0"] = planned
            for name, count in counts.items():
                figures = (_average(kept, metric, count) for metric in MAIN_METRICS)
                yield [name, label, "", "test", *figures, *_overlap(kept), ""]

    def folds_text(self) -> str:
        """The cross-validations and learning curves, if there are any."""
        parts = []
        for is_folded, heading in _CURVE_HEADINGS.items():
            rows = [
                [score.name, score.system, str(score.seed), *row]
                + [share_text(share) if (share := score.seen.get(score.curve_split)) else ""]
                + ["yes" * bool(score.unchecked)]
                for score in self._scores
                if bool(score.cross_validation) == is_folded
                for row in _fold_rows(score)
            ]
            labels = ["treebank", "system", "seed", "folds" if is_folded else "split"]
            if rows:
                table = _tabulated([*labels, "from", "trained on"], rows, [SEEN, UNCHECKED])
                parts.append(f"{heading}:\n\n{table}")
        return "\n\n".join(parts)


def _row(result: Result) -> list[str]:
    score = result.first
    figures = _figures([seed.headline for seed in result.seeds])
    labels = [score.name, score.label, score.route_label, "" if score.failure else score.split]
    return [*labels, *figures, *_overlap([result]), result.remark]


def _fold_rows(score: ScoreFile) -> Iterator[list[str]]:
    """What is scored, the input, the mean size of the training sets, and each metric."""
    for start, key in (("raw text", "metrics"), ("gold words", "gold_segmentation_metrics")):
        for folds in score.learning_curve:
            scored = str(len(folds)) if score.cross_validation else score.split
            size = round(fmean(one.train_sentences for one in folds))
            yield [scored, start, f"{size:,}", *_figures([getattr(one, key) for one in folds])]


def _figures(runs: Sequence[Mapping[str, float]]) -> list[str]:
    shared = set(MAIN_METRICS).intersection(*runs)
    return [str(Spread(tuple(r[m] for r in runs))) if m in shared else "" for m in MAIN_METRICS]


def _overlap(results: Sequence[Result]) -> list[str]:
    share = seen_share(results)
    return [share_text(share) if share else "", "yes" * bool(unchecked_models(results))]


def _average(results: Sequence[Result], metric: str, count: int) -> str:
    if not all(result.metric(metric) for result in results):
        return ""
    return rounded(sum(result.mean(metric) for result in results) / count)


def _tabulated(labels: Sequence[str], rows: Sequence[Sequence[str]], last: Sequence[str]) -> str:
    """ELAS, EULAS and the `last` columns are shown only where they hold something."""
    header = [*labels, *MAIN_METRICS, *last]
    optional = {*ENHANCED_METRICS, *last}
    kept = [
        i for i, name in enumerate(header) if name not in optional or any(row[i] for row in rows)
    ]
    return tabulate(
        [[row[i] for i in kept] for row in rows],
        [header[i] for i in kept],
        disable_numparse=True,
        colalign=["right" if header[i] in (*MAIN_METRICS, SEEN) else "left" for i in kept],
    )
