"""A segmenter, and one network for tags, lemmas and the tree."""

from collections.abc import Sequence
from math import ceil
from pathlib import Path

from elmolex.experiments.config.networks import Recipe
from elmolex.experiments.planning.context import SystemPlan
from elmolex.experiments.planning.families.paper import train_parser, transfer_parser
from elmolex.experiments.planning.families.parts import Parts, Segmentation
from elmolex.experiments.planning.families.segmentation import (
    by_segmenter,
    by_start_model,
    by_udpipe,
)
from elmolex.experiments.planning.treebank import Treebank
from elmolex.experiments.stages.networks import Corpus
from elmolex.treebanks.routes import Route


def fast(plan: SystemPlan, treebank: Treebank, recipe: Recipe) -> Parts:
    segmentation = (
        by_start_model(plan, treebank) or by_segmenter(plan, treebank) or by_udpipe(plan, treebank)
    )
    lender = None if plan.treebanks.given(treebank.code).lexicon else lender_to(plan, treebank)
    if (own := lender or treebank).route != Route.TRANSFER:
        parser = own_parser(plan, own, recipe, plan.start_model(own))
        return joint_parts(plan, treebank, segmentation, parser, lender=lender)
    # It reads no tags, so it keeps the characters, and the target's own sentences help.
    sources = plan.borrowed(treebank, treebank.files.sources or (), "sources")
    trained_on = [*sources, treebank] if treebank.trainable else sources
    parser = transfer_parser(plan, treebank, recipe, trained_on, [*map(plan.corpus, trained_on)])
    return joint_parts(plan, treebank, segmentation, parser, sources)


def lender_to(plan: SystemPlan, treebank: Treebank) -> Treebank | None:
    """A test set with no training file takes the parser of a treebank in its language."""
    if treebank.files.train or plan.treebanks.given(treebank.code).sources:
        return None
    lender = plan.treebanks.lender_to(treebank)
    return lender and treebank.borrow(lender)


def own_parser(plan: SystemPlan, treebank: Treebank, recipe: Recipe, start: Path | None) -> Path:
    fields = plan.training(recipe, treebank)
    fields["corpora"] += related_corpora(plan, treebank, fields["corpora"][0].lexicon)
    fields["continue_from"] = start
    return train_parser(plan, treebank, fields)


def related_to(plan: SystemPlan, treebank: Treebank) -> list[Treebank]:
    """The other treebanks of its language that its parser learns from."""
    wanted = plan.system.related_words and treebank.route != Route.TRANSFER
    return list(map(treebank.borrow, plan.treebanks.related_to(treebank))) if wanted else []


def related_corpora(
    plan: SystemPlan, treebank: Treebank, lexicon: Path | None
) -> tuple[Corpus, ...]:
    related, corpora = related_to(plan, treebank), []
    for other in related:
        share = plan.system.related_words / len(related) / max(1, other.train_words)
        limit = ceil(share * other.train_sentences) if share < 1 else None
        folder = plan.corpus(other)
        corpora.append(Corpus(folder=folder, lexicon=lexicon, limit=limit, style=other.code))
    return tuple(corpora)


def joint_parts(
    plan: SystemPlan,
    treebank: Treebank,
    segmentation: Segmentation,
    parser: Path,
    sources: Sequence[Treebank] = (),
    lender: Treebank | None = None,
) -> Parts:
    """Its tags and lemmas are only as fit for the treebank as the data that it has seen."""
    related = related_to(plan, treebank)
    xpos_tags: tuple[str, ...] | None = () if treebank.route == Route.TRANSFER or related else None
    if start := treebank.start_manifest:
        xpos_tags = start.xpos_tags if start.language == treebank.language else ()
    languages = {source.language for source in sources}
    is_foreign = bool(languages) and not (treebank.trainable or treebank.language in languages)
    return Parts(
        segmentation,
        parser=parser,
        looks_up=is_foreign and treebank.route == Route.TRANSFER and bool(treebank.files.lexicon),
        xpos_tags=xpos_tags,
        lender=lender,
        sources=[lender] if lender else sources,
        related=related,
    )
