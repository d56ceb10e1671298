"""`fast` over a transformer, where small treebanks start from one multilingual model."""

from pathlib import Path

from elmolex.experiments.config.networks import Recipe
from elmolex.experiments.config.systems import MultilingualSettings
from elmolex.experiments.planning.context import SystemPlan, Training
from elmolex.experiments.planning.families.fast import joint_parts, lender_to, own_parser
from elmolex.experiments.planning.families.parts import Parts, Segmentation
from elmolex.experiments.planning.families.segmentation import by_segmenter, by_start_model
from elmolex.experiments.planning.families.udpipe import (
    UDPipeModel,
    tokenizer_lender,
    train_udpipe,
    udpipe_model,
)
from elmolex.experiments.planning.treebank import Treebank
from elmolex.experiments.stages.networks import Corpus, Parser, TransferParser
from elmolex.experiments.stages.segmenter import Segmenter
from elmolex.experiments.stages.transformer import MixLanguages
from elmolex.experiments.stages.udpipe import UDPipeTokenizer
from elmolex.treebanks.catalogue import MIXED
from elmolex.treebanks.routes import Route

START_BELOW, START_SOURCES = 500, 10
"""With fewer sentences, a parser starts from the multilingual one, if that has so many sources."""


def best(plan: SystemPlan, treebank: Treebank, recipe: Recipe, mix: MultilingualSettings) -> Parts:
    segmentation = (
        by_start_model(plan, treebank)
        or _by_segmenter(plan, treebank, mix)
        or Segmentation(udpipe_tokenizer=udpipe_for_best(plan, treebank, mix, False).tokenizer)
    )
    lender = lender_to(plan, treebank)
    own = lender or treebank
    if own.route != Route.TRANSFER and not _is_small(plan, own):
        parser = own_parser(plan, own, recipe, plan.start_model(own))
        return joint_parts(plan, treebank, segmentation, parser, lender=lender)
    wide = recipe.changed(**mix.parser)
    fields = _on_mix(plan, own, wide.for_epochs(plan.system.transfer.max_epochs), mix)
    parser = plan.network(TransferParser(**fields, misspelt=mix.misspelt), MIXED)
    if own.route != Route.TRANSFER:
        parser = own_parser(plan, own, recipe, parser)
    elif own.trainable:
        fields = plan.training(wide.without("word").for_epochs(mix.adaptation_epochs), own)
        fields["continue_from"] = parser
        parser = plan.network(Parser(**fields), own.code)
    return joint_parts(plan, treebank, segmentation, parser, _sources(plan, own), lender)


def udpipe_for_best(
    plan: SystemPlan, treebank: Treebank, mix: MultilingualSettings, needs_tagger: bool = True
) -> UDPipeModel:
    treebank = lender_to(plan, treebank) or treebank
    if treebank.files.udpipe_model or treebank.trainable or not _segments_by_mix(plan, treebank):
        return udpipe_model(plan, treebank, needs_tagger)
    # Another language's tokenizer would split multiword tokens that this one does not have.
    corpus = _mix(plan, treebank, mix)
    rules = plan.jobs.shared(UDPipeTokenizer(corpus=corpus, options={"model": "generic"}), MIXED)
    return train_udpipe(plan, corpus, MIXED)._replace(tokenizer=rules)


def _by_segmenter(
    plan: SystemPlan, treebank: Treebank, mix: MultilingualSettings
) -> Segmentation | None:
    if treebank.files.udpipe_model or not (settings := plan.system.segmenter):
        return None
    if lender := lender_to(plan, treebank):
        return by_segmenter(plan, lender)
    if not (settings.features.transformer and _segments_by_mix(plan, treebank)):
        lender = tokenizer_lender(plan, treebank)
        return _by_segmenter(plan, lender, mix) if lender else by_segmenter(plan, treebank)
    # What skimming is sure of in some languages need not hold in another.
    recipe = settings.recipe.changed(features={"transformer": {"on_demand": False}})
    stage = Segmenter(**_on_mix(plan, treebank, recipe, mix), for_other_languages=True)
    segmenter = plan.network(stage, MIXED)
    if treebank.trainable:
        fields = plan.training(recipe.for_epochs(mix.adaptation_epochs), treebank)
        fields["continue_from"] = segmenter
        segmenter = plan.network(Segmenter(**fields), treebank.code)
    return Segmentation(segmenter)


def _segments_by_mix(plan: SystemPlan, treebank: Treebank) -> bool:
    names_lender = plan.treebanks.given(treebank.code).udpipe_from and not treebank.trainable
    return treebank.route == Route.TRANSFER and not names_lender


def _is_small(plan: SystemPlan, treebank: Treebank) -> bool:
    small = treebank.train_sentences < START_BELOW and not treebank.files.start_from
    return small and len(plan.treebanks.mixable) >= START_SOURCES


def _sources(plan: SystemPlan, treebank: Treebank) -> list[Treebank]:
    return list(map(treebank.borrow, plan.treebanks.multilingual_sources(treebank)))


def _mix(plan: SystemPlan, treebank: Treebank, mix: MultilingualSettings) -> Path:
    corpora = tuple(map(plan.corpus, _sources(plan, treebank)))
    stage = MixLanguages(corpora=corpora, words=mix.words, seed=plan.config.seed)
    return plan.jobs.shared(stage, MIXED)


def _on_mix(
    plan: SystemPlan, treebank: Treebank, recipe: Recipe, mix: MultilingualSettings
) -> Training:
    """The spellings of the sources would only mislead in another language."""
    recipe = recipe.without("word", "characters", "ngrams", "lexicon").changed(companion=0)
    return plan.training_for(recipe, treebank, Corpus(folder=_mix(plan, treebank, mix)))
