"""A run as one HTML page that needs no other file."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from elmolex.drawing.html import templates
from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.notes import notes, origins, overlap_remark
from elmolex.evaluation.results import Result
from elmolex.evaluation.rounding import rounded
from elmolex.evaluation.score_file import ScoreFile, read_score
from elmolex.reports.comparisons import Marks, gains_table, significance_legend, untested
from elmolex.reports.curves import learning
from elmolex.reports.errors import NO_WORD, Analysis
from elmolex.reports.gains import Gains, compared_metrics
from elmolex.reports.leaderboard import leaderboards
from elmolex.reports.table import Cell, Number, Table, caption_of, number
from elmolex.reports.trials import learning_curve_table, sweep_table

# A phone shows only the first few columns.
_METRICS = ("LAS", "MLAS", "BLEX", "ELAS", "UAS", "UPOS", "Words", "Sentences")
_FIRST_OF_GAINS = ("system", "treebank", "metric", "gain", "verdict")
_FIRST_OF_RANKINGS = ("group", "system", "metric", "F1", "rank", "from", "to")
_FIRST_OF_SWEEP = ("treebank", "system", "dev", "test", "settings")
_FIRST_OF_CURVE = ("treebank", "system", "sentences", "LAS")
# For all results together, so that a shared task's page can be mailed.
_EXAMPLES_OF_AN_ERROR, _ROWS_OF_GAINS, _BYTES_OF_ANALYSES = 300, 8_000, 12_000_000


class Scores(NamedTuple):
    """The table of the scores from one input."""

    gold_words: bool
    metrics: list[str]
    rows: list[tuple[Result, list[Number | None], str]]
    """Each with its remark."""
    clocks: list[bool]
    """Whether a speed includes start-up. Each kind has a column of its own."""
    legend: str


def render_page(
    name: str, scores: Sequence[Path], analyses: Sequence[Path], failures: Sequence[ScoreFile] = ()
) -> str:
    found = [*map(read_score, scores), *failures]
    experiment = Experiment(name, found, [score.system for score in found])
    scored = [system for system in experiment.systems if experiment.of(system)]
    boards, teams = leaderboards(experiment), {score.system for score in found if score.team}
    ranked = [one.system for board in boards for one in board.main[0].standings]
    # The config's first system, but teams come in no order of the user's.
    listed = [system for system in scored if system not in teams]
    baseline = experiment.baseline or next(iter([*listed, *ranked, *scored]), "")
    wanted = [one for one in dict.fromkeys([baseline, *ranked, *scored]) if one in scored]
    gains = _affordable_gains(experiment, wanted) if experiment.systems[1:] else {}
    against = {one: _gains(gains[one]) for one in scored if one in gains and gains[one].rows}
    trials = {
        "Sweep": _led_by(sweep_table(experiment), _FIRST_OF_SWEEP),
        "Learning curve": _led_by(learning_curve_table(experiment), _FIRST_OF_CURVE),
    }
    before = accumulate((path.stat().st_size for path in analyses), initial=0)
    shown = (
        path for path, size in zip(analyses, before, strict=False) if size < _BYTES_OF_ANALYSES
    )
    errors = [Analysis.model_validate_json(path.read_bytes()) for path in shown]
    # All systems on a test set share one list.
    names = dict.fromkeys(tuple(one.examples.names) for one in errors)
    pages = templates(Path(__file__).with_name("templates"))
    pages.globals |= {"rounded": rounded, "learning": learning, "shade": _shade, "NO_WORD": NO_WORD}
    return pages.get_template("page.html").render(
        experiment=experiment,
        boards=[(board, _led_by(board.rankings_table(), _FIRST_OF_RANKINGS)) for board in boards],
        trials=trials,
        origins=caption_of(origins(experiment)),
        anchors={
            (one.first.system, one.first.name): n for n, one in enumerate(experiment.results, 1)
        },
        tables=[_scores(experiment, gains.get(baseline), words) for words in experiment.inputs],
        against=against,
        lacks_baselines=len(gains) < len(scored),
        baseline=baseline if baseline in against else next(iter(against), ""),
        analyses={(one.system, one.test_set): one for one in errors},
        lacks_analyses=len(errors) < len(analyses),
        with_text=max(1, _EXAMPLES_OF_AN_ERROR // max(1, len(errors))),
        sentence_names=list(map(list, names)),
    )


def _affordable_gains(experiment: Experiment, baselines: Sequence[str]) -> dict[str, Gains]:
    """Over the first few: every pair of 26 teams on 82 test sets would take 160,000 rows."""
    found: dict[str, Gains] = {}
    for system in baselines:
        if sum(len(one.rows) for one in found.values()) < _ROWS_OF_GAINS:
            found[system] = Gains(experiment, system)
    return found


def _led_by(table: Table, first: Sequence[str]) -> Table:
    order = list(map(table.header.index, dict.fromkeys([*first, *table.header])))
    header, *rows = ([row[place] for place in order] for row in (table.header, *table.rows))
    return replace(table, rows=rows, header=list(map(str, header))).without_empty_columns()


def _gains(gains: Gains) -> Table:
    """The table that this baseline would give, with only a pair's widest means, which are named."""
    table, every = gains_table(gains), gains.experiment.test_sets
    means = [one for _, one in gains.rows if one.test_sets[1:]]
    rows: list[list[Cell]] = []
    for (_, one), (*cells, note) in zip(gains.rows, table.rows, strict=True):
        if 1 < len(names := one.test_sets) < len(every):
            alike = (m for m in means if (m.system, m.gold_words) == (one.system, one.gold_words))
            if any(set(names) < set(mean.test_sets) for mean in alike):
                continue
            others = [name for name in every if name not in names]
            which = min(f"of {', '.join(names)}", f"without {', '.join(others)}", key=len)
            note = f"{which}; {note}" if note else which
        rows.append([*cells, note])
    rest = (name for name in table.header if name not in ("split", "input"))
    return _led_by(replace(table, rows=rows), [*_FIRST_OF_GAINS, *rest])


def _scores(experiment: Experiment, gains: Gains | None, gold_words: bool) -> Scores:
    view = experiment.view(gold_words)
    metrics = [metric for metric in _METRICS if any(one.metric(metric) for one in view.results)]
    tested = compared_metrics(experiment)
    marks = {m: Marks(view, gains if m in tested else None, m) for m in metrics}
    rows = []
    for name in view.test_sets:
        marked = {metric: marks[metric].scores(name) for metric in metrics}
        for system, one in ((s, one) for s in view.systems for one in view.states(s, name)):
            cells = [
                (None if one.apart else marked[metric].get(system)) or number(one.metric(metric))
                for metric in metrics
            ]
            rows.append((one, cells, ", ".join(filter(None, (one.remark, overlap_remark([one]))))))
    timed = (one.first for one in view.everything if one.first.words_per_cpu_second)
    clocks = [] if gold_words else sorted({bool(score.timed) for score in timed}, reverse=True)
    given = [gain for one in marks.values() for gain in one.gains]
    legend = significance_legend(gains, given) if gains else untested(experiment)
    return Scores(gold_words, metrics, rows, clocks, caption_of(legend, notes(view)))


def _shade(count: int, total: int) -> int:
    """From 1 to 5. The root keeps a rare confusion visible."""
    return math.ceil(5 * math.sqrt(count / total))
