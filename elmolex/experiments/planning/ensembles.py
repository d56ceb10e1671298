"""The jobs of a network that may be an ensemble: one for each member, and one that joins them."""

from pathlib import Path

from elmolex.experiments.config.networks import FIRST
from elmolex.experiments.planning.jobs import Jobs
from elmolex.experiments.stages.base import Stage
from elmolex.experiments.stages.data import CheckStartModel
from elmolex.experiments.stages.ensembles import JoinMembers
from elmolex.experiments.stages.networks import TrainNetwork
from elmolex.store.folder import PARSER
from elmolex.store.network import other_members

_AS_IN_TRAINING = ("vectors", "transformer", "continue_from", "device", "plugins")


def plan_network(jobs: Jobs, stage: TrainNetwork, label: str) -> Path:
    """A member's job is the same in every ensemble, and the first is that of a lone network."""
    recipes, start = stage.recipe.by_member(), stage.continue_from
    if start:
        recipes = dict.fromkeys((FIRST, *_others_in(jobs, start)), recipes[FIRST])
    members = {}
    # The first comes last, as `status` shows the figure of the latest.
    for name, recipe in reversed(recipes.items()):
        inputs = () if start else ("transformer", "elmo")
        unread = {one: None for one in inputs if not getattr(recipe.features, one)}
        own = stage.model_copy(update={"recipe": recipe, "member": name, **unread})
        members[name] = jobs.shared(own, f"{label}~{name}" if name else label)
    if len(members) == 1:
        return members[FIRST]
    join = JoinMembers(
        members=tuple(map(members.__getitem__, recipes)),
        names=tuple(recipes)[1:],
        companion=stage.recipe.companion,
        corpora=() if stage.recipe.heads.boundaries else stage.corpora,
        **{name: getattr(stage, name) for name in _AS_IN_TRAINING},
    )
    return jobs.shared(join, f"{label}~{stage.rule}")


def first_member(jobs: Jobs, network: Path) -> Stage:
    """It reads all that any other does."""
    stage = jobs.by_output[network]
    return jobs.by_output[stage.members[0]] if isinstance(stage, JoinMembers) else stage


def _others_in(jobs: Jobs, start: Path) -> tuple[str, ...]:
    stage = jobs.by_output[start]
    if isinstance(stage, CheckStartModel):
        return other_members(stage.manifest.parent / PARSER)
    return stage.names if isinstance(stage, JoinMembers) else ()
