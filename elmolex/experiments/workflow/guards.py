"""What a run refuses as it starts, and not after the hours that it may take."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from elmolex.errors import ElmolexError
from elmolex.experiments.planning.plan import Plan, Target
from elmolex.experiments.running.freshness import outdated_results
from elmolex.experiments.stages.assembly import AssembleModel
from elmolex.experiments.stages.base import checksums_by_name
from elmolex.experiments.stages.external import MODEL, ExternalTrain
from elmolex.experiments.stages.provenance import JOB_RECORD
from elmolex.experiments.stages.recording import OUTDATED_ADVICE, planned_score
from elmolex.experiments.stages.scores import Score
from elmolex.store.ownership import check_own_model


def check_replaceable(plan: Plan, pending: Iterable[Path]) -> None:
    """Snakemake deletes a job's output before it runs the job."""
    for job in sorted(filter(Path.exists, pending)):
        stage = plan.jobs.by_output[job]
        if not plan.jobs.receipt(job).exists() and (job.is_file() or any(job.iterdir())):
            raise ElmolexError(
                f"{job} would be replaced, and nothing shows that this run made it; give the run "
                f"another `experiment`, or move {plan.run} away"
            )
        if isinstance(stage, AssembleModel):
            check_own_model(job)
        elif isinstance(stage, ExternalTrain):
            own = MODEL, JOB_RECORD, ".snakemake_timestamp"
            if others := sorted(path for path in job.iterdir() if path.name not in own):
                cause = "is not part of the model and would be lost; move it away"
                raise ElmolexError(f"{others[0]} {cause}")


def check_recordable(plan: Plan, outdated: Sequence[Target]) -> None:
    if outdated and not plan.config.record_outdated:
        listed = outdated_results((target.system, target.name) for target in outdated)
        raise ElmolexError(f"{listed}, so nothing is recorded. {OUTDATED_ADVICE}")
    planned = {}
    for target in plan.targets:
        if target.score:
            files = [path for path in target.treebank.annotated_files if path.is_file()]
            known = {"data_checksums": checksums_by_name(files, plan.jobs.facts.sha256)}
            planned[target.score] = planned_score(planned_record(plan, target.score) | known)
    plan.recorder.check(planned)


def planned_record(plan: Plan, score: Path) -> dict[str, Any]:
    stage = plan.jobs.by_output[score]
    assert isinstance(stage, Score)
    return stage.record
