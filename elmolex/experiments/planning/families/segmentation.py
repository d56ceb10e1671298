"""The places that sentences and words can come from. Each gives `None` where it does not apply."""

from elmolex.experiments.planning.context import SystemPlan
from elmolex.experiments.planning.families.parts import Segmentation
from elmolex.experiments.planning.families.udpipe import (
    mix_of_sentences,
    tokenizer_lender,
    udpipe_model,
)
from elmolex.experiments.planning.treebank import Treebank
from elmolex.experiments.stages.data import CheckRawText
from elmolex.experiments.stages.segmenter import Segmenter
from elmolex.store.folder import UDPIPE
from elmolex.treebanks.catalogue import MIXED


def by_start_model(plan: SystemPlan, treebank: Treebank) -> Segmentation | None:
    if treebank.files.udpipe_model or not treebank.keeps_segmenter:
        return None
    start, tokenizer = plan.start_model(treebank), plan.start_model(treebank, UDPIPE)
    if start and (tokenizer or plan.system.segmenter):
        return Segmentation(udpipe_tokenizer=tokenizer, start_model=start)
    return None


def by_segmenter(plan: SystemPlan, treebank: Treebank) -> Segmentation | None:
    """Its own, a lender's or the mix's, as with UDPipe. A UDPipe model that is named goes first."""
    if treebank.files.udpipe_model or not (settings := plan.system.segmenter):
        return None
    if lender := tokenizer_lender(plan, treebank):
        return by_segmenter(plan, lender)
    mix = None if treebank.trainable else mix_of_sentences(plan, treebank)
    fields = plan.training(settings.recipe, treebank, mix)
    stage = Segmenter(**fields, for_other_languages=bool(mix))
    if texts := treebank.raw_texts:
        stage = stage.model_copy(
            update={
                "raw_text": texts,
                "checked": plan.jobs.named(CheckRawText(texts=texts), treebank.code),
                "scored": treebank.scored_in_any_way,
            }
        )
    return Segmentation(plan.network(stage, MIXED if mix else treebank.code))


def by_udpipe(plan: SystemPlan, treebank: Treebank) -> Segmentation:
    return Segmentation(udpipe_tokenizer=udpipe_model(plan, treebank, False).tokenizer)
