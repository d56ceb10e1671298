"""The job that makes a system's model for a treebank, from the parts that its family plans."""

from dataclasses import replace
from pathlib import Path

from pydantic import JsonValue

from elmolex.errors import ElmolexError
from elmolex.experiments.planning.context import SystemPlan
from elmolex.experiments.planning.ensembles import first_member
from elmolex.experiments.planning.families.best import best, udpipe_for_best
from elmolex.experiments.planning.families.fast import fast
from elmolex.experiments.planning.families.paper import paper
from elmolex.experiments.planning.families.parts import Parts
from elmolex.experiments.planning.families.student import student
from elmolex.experiments.planning.families.udpipe import UDPipeModel, udpipe, udpipe_model
from elmolex.experiments.planning.sharding import named_model
from elmolex.experiments.planning.treebank import FOLD_MARK, Treebank
from elmolex.experiments.stages.assembly import AssembleModel
from elmolex.experiments.stages.base import TrainingStage
from elmolex.experiments.stages.held_out import ScoreTrial
from elmolex.experiments.stages.networks import TrainNetwork
from elmolex.experiments.stages.sweep import Trial
from elmolex.store.folder import MANIFEST, Manifest, read_manifest


def plan_model(plan: SystemPlan, treebank: Treebank) -> AssembleModel:
    """The job that joins the parts; those that make them are planned on the way."""
    if plan.trials:
        return _best_of_trials(plan, treebank)
    system, jobs, parts = plan.system, plan.jobs, _parts(plan, treebank)
    manifest = Manifest(
        system=plan.name,
        treebank=treebank.code,
        language=treebank.language,
        beam=system.udpipe.beam,
        tags_only=system.tags_only,
        xpos_tags=parts.xpos_tags,
        settings=system.model_dump(mode="json"),
        provenance=_provenance(plan, treebank, parts),
    )
    stages = (first_member(jobs, job) for job in (parts.tagger, parts.parser) if job)
    networks = [stage for stage in stages if isinstance(stage, TrainNetwork)]
    reads_lexicon = parts.looks_up or any(one.recipe.features.lexicon for one in networks)
    own = parts.lender or treebank
    adds_xpos = parts.xpos_tags is not None and treebank.files.train
    stage = AssembleModel(
        manifest=manifest,
        segmenter=parts.segmentation.segmenter,
        udpipe_tokenizer=parts.segmentation.udpipe_tokenizer,
        boundaries=parts.segmentation.start_model,
        udpipe_tagger=parts.udpipe_tagger,
        udpipe_parser=parts.udpipe_parser,
        tagger=parts.tagger,
        parser=parts.parser,
        lexicon=plan.lexicon(own) if reads_lexicon else None,
        vectors=next((one.vectors for one in networks if one.vectors), None),
        transformer=plan.transformer(own) if system.reads_transformer else None,
        xpos_from=plan.corpus(treebank) if adds_xpos else None,
        labelled=parts.labelled,
        looks_up=parts.looks_up,
        split_waw=system.split_waw and treebank.language == "ar",
        round_weights=system.round_weights,
    )
    earlier = sorted(jobs.leading_to(*stage.inputs()))
    training = tuple(job for job in earlier if isinstance(jobs.by_output[job], TrainingStage))
    return stage.model_copy(update={"jobs": training})


def _best_of_trials(plan: SystemPlan, treebank: Treebank) -> AssembleModel:
    """One choice for all seeds. A fold or a share of the treebank makes its own."""
    jobs, trials, own = plan.jobs, [], list[AssembleModel]()
    for values, trial in plan.trials:
        _require_dev(trial, treebank)
        models, scores = {}, []
        for seed in plan.config.each_seed:
            stage = plan_model(seeded := replace(trial, seed=seed), treebank)
            models[seed] = jobs.add(stage, f"models/{seeded.label}/{treebank.code}")
            own += [stage] * (seed == plan.seed)
            score = ScoreTrial(
                corpus=plan.corpus(treebank),
                model=models[seed],
                device=trial.device,
                plugins=trial.system.plugins,
            )
            scores.append(jobs.shared(score, f"{treebank.code}-trial{trial.trial}"))
        trials.append(Trial(values=values, model=models[plan.seed], scores=tuple(scores)))
    every = tuple(sorted({job for stage in own for job in stage.jobs}))
    return own[0].model_copy(update={"trials": tuple(trials), "jobs": every})


def _require_dev(trial: SystemPlan, treebank: Treebank) -> None:
    files = treebank.files
    is_unseen = treebank.holds_out and not (trial.uses_all(treebank) or files.udpipe_model)
    if not (is_unseen or (files.train and files.dev and not treebank.scored_on_dev)):
        raise ElmolexError(
            f"settings.{trial.name}: a list of values is a sweep, and {treebank.code} has no dev "
            "set or held-out sentences to choose by; give it a dev set, or single values"
        )


def plan_presegmenter(plan: SystemPlan, treebank: Treebank) -> UDPipeModel:
    """The UDPipe model that the system would take, which stands in for the shared task's."""
    if mix := plan.system.transfer.multilingual:
        return udpipe_for_best(plan, treebank, mix)
    return udpipe_model(plan, treebank)


def _parts(plan: SystemPlan, treebank: Treebank) -> Parts:
    system, recipe, code = plan.system, plan.system.parser_recipe, treebank.code
    if not (recipe or system.tagger_recipe or system.segmenter):
        return udpipe(plan, treebank)
    if not (recipe and system.joint):
        return paper(plan, treebank)
    if mix := system.transfer.multilingual:
        return best(plan, treebank, recipe, mix)
    if not plan.teacher:
        return fast(plan, treebank, recipe)
    if not treebank.files.raw_text:
        raise ElmolexError(
            f"{plan.name} has a teacher, and {code} no text for it to label: "
            f"give --raw-text, or in a config data.{code}.raw_text"
        )
    return student(plan, treebank, recipe, _manifest_of(plan.teacher, treebank))


def _manifest_of(teacher: SystemPlan | str, treebank: Treebank) -> Path:
    if isinstance(teacher, SystemPlan):
        model = f"models/{teacher.label}/{treebank.code}"
        return teacher.jobs.add(plan_model(teacher, treebank), model) / MANIFEST
    if FOLD_MARK in treebank.code:
        raise ElmolexError(
            f"{teacher} may have trained on any fold, so its student cannot be "
            "cross-validated; name a system of the run as the teacher"
        )
    manifest = named_model(teacher.replace("{treebank}", treebank.code))
    if read_manifest(manifest.parent).tags_only:
        raise ElmolexError(f"{manifest.parent}: has no parser, so it cannot teach one")
    return manifest


def _provenance(plan: SystemPlan, treebank: Treebank, parts: Parts) -> dict[str, JsonValue]:
    start = treebank.start_manifest if plan.system.joint else None
    inherited = treebank.inherited_sentences if start else 0
    return {
        **({"pretrained": [*start.pretrained]} if start and start.pretrained else {}),
        **({"related": [other.code for other in parts.related]} if parts.related else {}),
        **({"model_of": parts.lender.code} if parts.lender else {}),
        "treebanks": [credit.model_dump() for credit in treebank.files.credits],
        "seed": plan.seed,
        "route": treebank.route.value,
        "train_sentences": treebank.train_sentences + inherited,
        "sources": [source.code for source in parts.sources],
    }
