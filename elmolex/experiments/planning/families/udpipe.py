"""UDPipe 1: a system by itself, and the first steps of others."""

from pathlib import Path
from typing import NamedTuple

from elmolex.experiments.planning.context import SystemPlan
from elmolex.experiments.planning.families.parts import Parts, Segmentation
from elmolex.experiments.planning.treebank import Treebank
from elmolex.experiments.stages import udpipe as stages
from elmolex.experiments.stages.data import MixTreebanks
from elmolex.segmentation.word2vec import require_extra
from elmolex.store.folder import UDPIPE
from elmolex.treebanks.catalogue import MIXED
from elmolex.treebanks.routes import Route


class UDPipeModel(NamedTuple):
    tokenizer: Path
    tagger: Path
    parser: Path | None


def udpipe(plan: SystemPlan, treebank: Treebank) -> Parts:
    tokenizer, tagger, parser = udpipe_model(plan, treebank)
    is_borrowed = treebank.route == Route.TRANSFER and not treebank.files.udpipe_model
    return Parts(
        Segmentation(udpipe_tokenizer=tokenizer),
        udpipe_tagger=tagger,
        udpipe_parser=parser,
        xpos_tags=() if is_borrowed else None,
    )


def udpipe_model(plan: SystemPlan, treebank: Treebank, needs_tagger: bool = True) -> UDPipeModel:
    """The one that is named, else the treebank's own, a lender's, or that of a mix of all."""
    if source := treebank.files.udpipe_model:
        parses = plan.system.udpipe_parses
        check = stages.CheckUDPipeModel(
            source=source, needs_parser=parses, needs_tagger=needs_tagger
        )
        named = plan.jobs.shared(check, treebank.code)
        return UDPipeModel(named, named, named if parses else None)
    if treebank.trainable:
        own = train_udpipe(plan, plan.corpus(treebank), treebank.code)
        inherited = plan.start_model(treebank, UDPIPE) if treebank.keeps_segmenter else None
        return own._replace(tokenizer=inherited or own.tokenizer)
    if lender := tokenizer_lender(plan, treebank):
        return udpipe_model(plan, lender, needs_tagger)
    return train_udpipe(plan, mix_of_sentences(plan, treebank), MIXED)


def tokenizer_lender(plan: SystemPlan, treebank: Treebank) -> Treebank | None:
    if treebank.trainable or (code := treebank.files.udpipe_from or MIXED) == MIXED:
        return None
    return plan.borrowed(treebank, (code,), "udpipe_from")[0]


def mix_of_sentences(plan: SystemPlan, treebank: Treebank) -> Path:
    mix = MixTreebanks(
        corpora=tuple(map(plan.corpus, plan.borrowed(treebank, (MIXED,), "udpipe_from"))),
        sentences=plan.system.transfer.mixed_udpipe_sentences,
        seed=plan.config.seed,
    )
    return plan.jobs.shared(mix, MIXED)


def train_udpipe(plan: SystemPlan, corpus: Path, label: str) -> UDPipeModel:
    options, shared = plan.system.udpipe, plan.jobs.shared
    tokenizer = shared(stages.UDPipeTokenizer(corpus=corpus, options=options.tokenizer), label)
    tagger = shared(stages.UDPipeTagger(corpus=corpus, options=options.tagger), label)
    if not plan.system.udpipe_parses:
        return UDPipeModel(tokenizer, tagger, None)
    forms = None
    if settings := plan.system.word2vec:
        require_extra()
        forms = shared(stages.Word2Vec(corpus=corpus, settings=settings, seed=plan.seed), label)
    parser = stages.UDPipeParser(
        corpus=corpus, options=options.parser, tagger=tagger, form_embeddings=forms
    )
    return UDPipeModel(tokenizer, tagger, shared(parser, label))
