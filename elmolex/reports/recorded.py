"""The experiments in a folder of recorded scores."""

from collections import defaultdict
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.score_file import ScoreFile, read_score
from elmolex.experiments.config.experiment import shipped_config
from elmolex.reports.studies import study_of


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
