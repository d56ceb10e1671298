"""The pipeline of the ELMoLex paper: UDPipe, a tagger, a language model and a parser."""

from collections.abc import Callable, Sequence
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.experiments.config.networks import Recipe
from elmolex.experiments.planning.context import SystemPlan, Training
from elmolex.experiments.planning.families.parts import Parts
from elmolex.experiments.planning.families.segmentation import by_segmenter
from elmolex.experiments.planning.families.udpipe import udpipe, udpipe_model
from elmolex.experiments.planning.treebank import Treebank
from elmolex.experiments.stages import data, networks
from elmolex.experiments.stages.base import Stage
from elmolex.experiments.stages.folds import EstimateEpochs, PredictedTags
from elmolex.experiments.stages.networks import Corpus, Fold
from elmolex.experiments.stages.udpipe import SegmentRawText, UDPipeTaggerFold
from elmolex.treebanks.catalogue import MIXED
from elmolex.treebanks.routes import Route


def paper(plan: SystemPlan, treebank: Treebank) -> Parts:
    # UDPipe finds the sentences, words and lemmas, and a neural tagger replaces its tags.
    parts = udpipe(plan, treebank)
    parts = parts._replace(segmentation=by_segmenter(plan, treebank) or parts.segmentation)
    if (tagger := plan.system.tagger_recipe) and treebank.trainable:
        parts = parts._replace(tagger=_tagger(plan, treebank, tagger))
    if not (recipe := plan.system.parser_recipe):
        return parts
    # With enough data, the parser learns from predicted tags, ELMo and the lexicon.
    if treebank.route != Route.TRANSFER:
        fields = plan.training(recipe, treebank, _with_predicted_tags(plan, treebank))
        return parts._replace(parser=train_parser(plan, treebank, fields))
    # With next to none, it is delexicalized, and learns from related languages.
    if not recipe.features.tags:
        raise ElmolexError(f"{treebank.code}: transfer needs parser.features.tags")
    # XPOS tags belong to one treebank, so they are as little use to a target as forms are.
    recipe = recipe.without("characters").changed(features={"tags": {"columns": ["upos"]}})
    sources = plan.borrowed(treebank, treebank.files.sources or (), "sources")
    gold = plan.system.transfer.source_tags == "gold"
    folders = [plan.corpus(one) if gold else _with_predicted_tags(plan, one) for one in sources]
    parser = transfer_parser(plan, treebank, recipe, sources, folders)
    return parts._replace(parser=parser, sources=sources)


def _tagger(plan: SystemPlan, treebank: Treebank, recipe: Recipe) -> Path:
    return plan.network(networks.Tagger(**plan.training(recipe, treebank)), treebank.code)


def _with_predicted_tags(plan: SystemPlan, treebank: Treebank) -> Path:
    """The treebank, with each fold tagged by a tagger that was trained on the others."""
    system, corpus, seed = plan.system, plan.corpus(treebank), plan.config.seed
    if not treebank.divisible:
        return corpus
    # Folds multiply the cost, so an ensemble's first member does them alone.
    recipe = system.tagger_recipe.alone if system.tagger_recipe else None

    def tagger_fold(fold: Fold) -> Stage:
        if recipe:
            return networks.TaggerFold(**plan.training(recipe, treebank), fold=fold)
        options = system.udpipe.tagger
        return UDPipeTaggerFold(
            corpus=corpus, options=options, fold=fold.index, folds=fold.count, seed=seed
        )

    stage = PredictedTags(
        corpus=corpus,
        folds=_folds(plan, treebank, system.tag_folds, tagger_fold),
        tagger=_tagger(plan, treebank, recipe) if recipe else udpipe_model(plan, treebank).tagger,
        by_udpipe=not recipe,
        seed=plan.seed if recipe else seed,
    )
    return plan.jobs.shared(stage, treebank.code)


def train_parser(plan: SystemPlan, treebank: Treebank, fields: Training) -> Path:
    """After its language model and, with no dev set, the folds that say how long to train."""
    system, recipe, estimate = plan.system, fields["recipe"], None
    if system.language_model and not fields.get("continue_from"):
        model = system.language_model.recipe
        if recipe.features.elmo:
            fields["elmo"] = _language_model(plan, treebank, model)
        if system.lm_init:
            # With the parser's inputs and encoder, its weights fit the parser.
            features = recipe.without("lexicon", "elmo").features
            shaped = model.model_copy(update={"features": features, "encoder": recipe.encoder})
            fields["lm_init"] = _language_model(plan, treebank, shaped)
    if fields.get("continue_from") or "elmo" in fields or "lm_init" in fields:
        fields["plugins"] = system.plugins
    if treebank.route == Route.FOLDS and system.epoch_folds and treebank.divisible:
        fields["recipe"] = recipe.for_epochs(system.fold_max_epochs)
        first: Training = {**fields, "recipe": fields["recipe"].alone}
        folds = _folds(
            plan, treebank, system.epoch_folds, lambda one: networks.ParserFold(**first, fold=one)
        )
        estimate = plan.jobs.shared(EstimateEpochs(folds=folds), treebank.code)
    return plan.network(networks.Parser(**fields, epoch_estimate=estimate), treebank.code)


def _language_model(plan: SystemPlan, treebank: Treebank, recipe: Recipe) -> Path:
    extra_text = None
    if texts := treebank.raw_texts:
        tokenizer, tagger, _ = udpipe_model(plan, treebank)
        segment = SegmentRawText(
            texts=texts,
            checked=plan.jobs.named(data.CheckRawText(texts=texts), treebank.code),
            tokenizer=tokenizer,
            tagger=tagger,
            scored=treebank.scored_in_any_way,
        )
        extra_text = plan.jobs.shared(segment, treebank.code)
    stage = networks.LanguageModel(**plan.training(recipe, treebank), extra_text=extra_text)
    return plan.jobs.shared(stage, treebank.code)


def transfer_parser(
    plan: SystemPlan,
    target: Treebank,
    recipe: Recipe,
    sources: Sequence[Treebank],
    folders: Sequence[Path],
) -> Path:
    """One that reads no words, trained on the concatenation of the sources' `folders`."""
    transfer, is_mix = plan.system.transfer, target.files.sources == (MIXED,)
    label = MIXED if is_mix else "+".join(source.code for source in sources)
    concatenation = data.ConcatenateSources(
        corpora=tuple(
            data.Source(folder=folder, whole=plan.uses_all(source))
            for source, folder in zip(sources, folders, strict=True)
        ),
        sentences=transfer.mixed_sentences if is_mix else None,
        seed=plan.seed,
    )
    recipe = recipe.without("word", "elmo").for_epochs(transfer.max_epochs)
    if not any(map(plan.has_lexicon, sources)):
        recipe = recipe.without("lexicon")
    corpus = Corpus(folder=plan.jobs.shared(concatenation, label))
    stage = networks.TransferParser(
        **plan.training_for(recipe, target, corpus),
        lexicons=tuple(map(plan.lexicon, sources)) if recipe.features.lexicon else (),
    )
    return plan.network(stage, label)


def _folds(
    plan: SystemPlan, treebank: Treebank, count: int, stage: Callable[[Fold], Stage]
) -> tuple[Path, ...]:
    return tuple(
        plan.jobs.shared(stage(Fold(index=index, count=count)), f"{treebank.code}-fold{index + 1}")
        for index in range(count)
    )
