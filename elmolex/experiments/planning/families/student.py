"""A system like `fast` that also learns from the raw text that a teacher has labelled."""

from pathlib import Path

from elmolex.experiments.config.experiment import TextConfig
from elmolex.experiments.config.networks import Recipe
from elmolex.experiments.planning.context import SystemPlan, Training
from elmolex.experiments.planning.families.fast import related_corpora, related_to
from elmolex.experiments.planning.families.parts import Parts, Segmentation
from elmolex.experiments.planning.families.segmentation import by_start_model, by_udpipe
from elmolex.experiments.planning.sharding import plan_shards
from elmolex.experiments.planning.treebank import FOLD_MARK, Treebank
from elmolex.experiments.stages.distillation import CollectLabels, StudentParser, StudentSegmenter
from elmolex.experiments.stages.networks import Corpus

_SHARD_MB = 0.6
"""A few minutes of `best`, which is the most that an interrupted run loses."""


def student(plan: SystemPlan, treebank: Treebank, recipe: Recipe, teacher: Path) -> Parts:
    """`teacher` is a model's manifest."""
    system, code, labels = plan.system, treebank.code, _labels(plan, treebank, teacher)
    segmentation = by_start_model(plan, treebank)
    if not segmentation and system.segmenter and not treebank.files.udpipe_model:
        fields = _gold(plan, treebank, system.segmenter.recipe, labels)
        segmenter = plan.network(StudentSegmenter(**fields, labelled=labels), code)
        segmentation = Segmentation(segmenter)
    fields = _gold(plan, treebank, recipe, labels)
    lexicon = plan.lexicon(treebank) if fields["recipe"].features.lexicon else None
    fields["corpora"] += related_corpora(plan, treebank, lexicon)
    if start := plan.start_model(treebank):
        fields["continue_from"], fields["plugins"] = start, system.plugins
    labelled = Corpus(folder=labels, lexicon=lexicon)
    parser = StudentParser(**fields, labelled=labelled, distillation=system.distillation)
    return Parts(
        segmentation or by_udpipe(plan, treebank),
        parser=plan.network(parser, code),
        labelled=labels,
        xpos_tags=() if treebank.files.train else None,
        related=related_to(plan, treebank),
    )


def _labels(plan: SystemPlan, treebank: Treebank, teacher: Path) -> Path:
    jobs, code, text = plan.jobs, treebank.code, treebank.files.raw_text
    source = TextConfig(text=text, encoding=treebank.files.encoding, shard_mb=_SHARD_MB)
    # A teacher that is a model takes its parts from the student's plugins.
    plugins = (plan.teacher if isinstance(plan.teacher, SystemPlan) else plan).system.plugins
    parsed = plan_shards(jobs, code, source, teacher, plan.config.device, plugins).parsed
    scored = _scored(plan, treebank)
    stage = CollectLabels(text=text, manifest=teacher, parsed=parsed, scored=scored)
    labels = jobs.shared(stage, code)
    jobs.words[labels] = sum(jobs.words[shard] for shard in parsed)
    return labels


def _scored(plan: SystemPlan, treebank: Treebank) -> tuple[Path, ...]:
    """The folders of the dev and test sets. A fold's has both."""
    own = [plan.corpus(treebank)] if treebank.files.train or treebank.files.dev else []
    if FOLD_MARK in treebank.code:
        return tuple(own)
    tested = (one for one in (treebank, *plan.treebanks.test_sets(treebank)) if one.test_files)
    return (*own, *map(plan.corpora.test, tested))


def _gold(plan: SystemPlan, treebank: Treebank, recipe: Recipe, labels: Path) -> Training:
    """With no treebank, a network has no corpora but the labels."""
    if treebank.files.train:
        return plan.training(recipe, treebank)
    fields = plan.training(recipe, treebank, labels)
    fields["corpora"] = ()
    return fields
