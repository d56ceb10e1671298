"""`snakemake tables`: everything in results/tables and results/figures, from the scores alone."""

import logging
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.score_file import ScoreFile, read_score
from elmolex.experiments.config.experiment import shipped_config
from elmolex.formats.files import read_lines, written_whole
from elmolex.reports import overview
from elmolex.reports.against import (
    tables_against_2018,
    tables_against_highest,
    tables_against_peers,
)
from elmolex.reports.breakdowns import error_tables
from elmolex.reports.comparisons import gains_table, paper_tables
from elmolex.reports.downstream import downstream_gains_table, downstream_table, negation_table
from elmolex.reports.figures import draw_figures
from elmolex.reports.gains import Gains
from elmolex.reports.leaderboard import leaderboard_tables
from elmolex.reports.studies import Study, study_of, study_tables
from elmolex.reports.table import Table, latex_document
from elmolex.reports.trials import learning_curve_table, sweep_table

log = logging.getLogger(__name__)
_WRITTEN = "tables/.written"
"""Lists what was written, so that it goes when its scores do, and no file of the user's does."""


def rebuild(results: Path) -> None:
    files: dict[str, bytes] = {}
    for experiment in read_recorded(results / "scores"):
        files |= _files_of(experiment)
    earlier = set(read_lines(results / _WRITTEN)) if (results / _WRITTEN).exists() else set()
    for path in [*results.glob("tables/*/*"), *results.glob("figures/*/*")]:
        if (name := path.relative_to(results).as_posix()) in earlier and name not in files:
            path.unlink()
    log.info("writing %d files to %s and %s", len(files), results / "tables", results / "figures")
    files[_WRITTEN] = "".join(f"{name}\n" for name in sorted(files)).encode()
    for name, content in files.items():
        with written_whole(results / name) as partial:
            partial.write_bytes(content)


def read_recorded(folder: Path) -> list[Experiment]:
    found: dict[str, list[ScoreFile]] = defaultdict(list)
    seen: dict[tuple[str, str, str, int], tuple[Path, ScoreFile]] = {}
    for path in sorted(folder.glob("[!.]*/[!.]*/[!.]*.json")):
        experiment, score = path.parts[-3], read_score(path)
        key = experiment, score.system, score.name, score.seed
        other, earlier = seen.setdefault(key, (path, score))
        if other == path:
            found[experiment].append(score)
        elif earlier.by_kind != score.by_kind:
            raise ElmolexError(
                f"{path} and {other} hold different scores for {score.system} on {score.name} "
                f"with seed {score.seed}; delete one"
            )
    if not found:
        raise ElmolexError(f"{folder}: holds no scores; the target `record` puts a run's there")
    return [Experiment(name, scores, _systems_of(name)) for name, scores in found.items()]


def _systems_of(experiment: str) -> list[str]:
    study = study_of(experiment)
    return shipped_config(study.name)["systems"] if study else []


def _files_of(experiment: Experiment) -> dict[str, bytes]:
    name, study = experiment.name, study_of(experiment.name)
    tables = [table.without_empty_columns() for table in _tables(experiment, study) if table.rows]
    texts = {"all.tex": latex_document(tables, name)}
    # A cause may quote text in any script, which would stop all.tex from compiling.
    failures = [overview.failures_table(experiment)] if experiment.failures else []
    for table in tables + failures:
        forms = {"tsv": table.to_tsv(), "md": table.to_markdown(), "tex": table.to_latex(name)}
        texts |= {f"{table.name}.{suffix}": text for suffix, text in forms.items()}
    figures = draw_figures(experiment, study)
    return {f"tables/{name}/{file}": text.encode() for file, text in texts.items()} | {
        f"figures/{name}/{file}": content for file, content in figures.items()
    }


def _tables(experiment: Experiment, study: Study | None) -> list[Table]:
    baseline = experiment.baseline
    gains = Gains(experiment, baseline) if baseline and baseline in experiment.systems else None
    tables: list[Table] = []
    if not study:
        tables += leaderboard_tables(experiment)
        tables += [overview.shared_table(experiment), *tables_against_2018(experiment)]
        tables += [*tables_against_peers(experiment), *tables_against_highest(experiment)]
    elif (from_text := experiment.view(gold_words=False)).scores:
        tables += study_tables(study, from_text)
    if gains:
        # A study's own questions make room for the tests against the baseline.
        tables = [replace(one, name="questions") if one.name == "gains" else one for one in tables]
        tables.append(gains_table(gains))
    if baseline or not study:
        tables += paper_tables(experiment, gains)
    tables += [*error_tables(experiment), sweep_table(experiment), learning_curve_table(experiment)]
    tables += [
        one(experiment) for one in (downstream_table, downstream_gains_table, negation_table)
    ]
    return [*tables, overview.scores_table(experiment)]
