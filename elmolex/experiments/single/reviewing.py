"""`elmolex review`: finding, or training, networks that have not seen a file's sentences."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from elmolex.cache import cache_folder
from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import Config, assigned
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.running.execution import check_writable
from elmolex.experiments.single.options import single_treebank_config
from elmolex.experiments.single.training import check_use, made
from elmolex.experiments.stages.assembly import AssembleModel
from elmolex.experiments.stages.base import NETWORK
from elmolex.experiments.stages.networks import open_transformer
from elmolex.formats.files import display_name, sha256
from elmolex.formats.partial import is_annotated, read_training
from elmolex.formats.sentence import Sentence
from elmolex.formats.withheld import with_text
from elmolex.lexicon.lexicon import Lexicon
from elmolex.lexicon.vectors import Vectors
from elmolex.pipeline.neural.loading import Compute
from elmolex.pipeline.pipeline import Pipeline
from elmolex.review.choices import WordChoices
from elmolex.review.ranking import Judged, Review, rank
from elmolex.store.folder import LEXICON, VECTORS
from elmolex.store.trained_on import MOST_SHARE_SEEN, trained_on
from elmolex.store.work_folder import RUN
from elmolex.training.blocks import assign_blocks

if TYPE_CHECKING:
    from elmolex.pipeline.neural.predictor import Predictor

log = logging.getLogger(__name__)
_FEWEST_TO_TRAIN_ON = 12
_Answers = Iterator[tuple[Sentence, list[WordChoices]]]


class FoldOptions(NamedTuple):
    """How the networks are trained, where no model is given that will do."""

    folds: int
    system: str | None
    assignments: Sequence[str]
    start_from: Path | None
    lexicon: Path | None
    seed: int


def review_file(
    file: Path, encoding: str, model: Path | None, options: FoldOptions, compute: Compute
) -> Review:
    read = read_training(file, encoding)
    sentences, answers = with_text(read), None
    if not any(map(is_annotated, sentences)):
        raise ElmolexError(f"{display_name(file)}: no word has a HEAD, DEPREL or UPOS to review")
    if model:
        pipeline = Pipeline(model, compute)
        _require_joint(pipeline.manifest.system, pipeline.manifest.is_joint)
        if (unseen := _unseen_by(pipeline, file, sentences)) is not None:
            answers = _ask_model(pipeline, unseen)
        elif pipeline.manifest.transformer and not (options.system or options.start_from):
            options = options._replace(system="best")
    answers = answers or _ask_folds(file, encoding, sentences, options, compute)
    choices = {id(sentence): found for sentence, found in answers}
    return rank(
        [
            Judged(sentence, sentence.comment("sent_id") or str(number), choices[id(sentence)])
            for number, sentence in enumerate(read, 1)
            if id(sentence) in choices
        ]
    )


def _require_joint(system: str, is_joint: bool) -> None:
    if not is_joint:
        raise ElmolexError(
            f"a {system} model cannot review; only one like fast or best can, "
            "whose one network tags and parses"
        )


def _unseen_by(pipeline: Pipeline, file: Path, sentences: list[Sentence]) -> list[Sentence] | None:
    """The sentences that a model may judge, or `None` if it has trained on too many."""
    model, annotated = pipeline.path, list(filter(is_annotated, sentences))
    if (seen := trained_on(model, annotated)) is None:
        files = pipeline.manifest.provenance.get("data_checksums", {})
        same = file.name in files or (file.is_file() and sha256(file) in files.values())
        seen = annotated if same else []
        if not same:
            cause = "if it trained on these sentences, it hides their errors: leave out --model"
            log.warning("%s is too old to record its training sentences; %s", model, cause)
    if not seen:
        return annotated
    known = f"{model} has trained on {len(seen):,} of the {len(annotated):,} annotated sentences"
    if len(seen) > MOST_SHARE_SEEN * len(annotated) and len(annotated) >= _FEWEST_TO_TRAIN_ON:
        log.warning("%s and would repeat their errors, so it is not used", known)
        return None
    log.warning("%s, which are not reviewed", known)
    left_out = set(map(id, seen))
    return [sentence for sentence in annotated if id(sentence) not in left_out]


def _ask_model(pipeline: Pipeline, sentences: list[Sentence]) -> _Answers:
    from elmolex.review.asking import ask

    word_lists = [sentence.words for sentence in sentences]
    with pipeline.parser_for(word_lists) as (network, lexicon):
        return zip(sentences, ask(network, lexicon, word_lists), strict=True)


def _ask_folds(
    file: Path, encoding: str, sentences: list[Sentence], options: FoldOptions, compute: Compute
) -> _Answers:
    """The work folder stays, so that a file that has not changed is not trained on again."""
    from elmolex.review.asking import ask

    annotated = sum(map(is_annotated, sentences))
    if annotated < (fewest := max(_FEWEST_TO_TRAIN_ON, options.folds)):
        raise ElmolexError(
            f"{display_name(file)}: {annotated} sentence(s) are annotated, and training the folds "
            f"takes {fewest}; name a model that was trained on other data with --model"
        )
    if not file.is_file():
        raise ElmolexError(f"{display_name(file)}: the folds cannot train on a pipe; name a file")
    place = hashlib.sha256(bytes(file.resolve())).hexdigest()[:16]
    check_writable(work := cache_folder("reviews") / place)
    plan = Plan(_config(file, encoding, options, compute), work / RUN)
    check_use(plan)
    (folds,) = plan.folds.values()
    models = [
        m for fold in folds if isinstance(m := plan.jobs.by_output[fold.model], AssembleModel)
    ]
    if models[0].trials:
        raise ElmolexError("--set: a list of values is a sweep, which is for `elmolex train`")
    _require_joint(models[0].manifest.system, "joint_parser" in models[0].steps())
    log.info("each of %d folds is reviewed by a parser trained on the others", len(models))
    # Only the parsers are asked, so no segmenter is trained.
    parsers = [model.parser for model in models if model.parser]
    with made(plan, parsers, compute.threads or 1, verbose=False):
        blocks = assign_blocks(sentences, len(models))
        for fold, model in enumerate(models):
            placed = zip(sentences, blocks, strict=True)
            held_out = [one for one, at in placed if at == fold and is_annotated(one)]
            network, lexicon = _load(model, compute)
            answers = ask(network, lexicon, [sentence.words for sentence in held_out])
            yield from zip(held_out, answers, strict=True)


def _config(file: Path, encoding: str, options: FoldOptions, compute: Compute) -> Config:
    files = {
        "train": [file],
        "cross_validate": options.folds,
        "start_from": options.start_from,
        "lexicon": options.lexicon,
        "language": None,
        "encoding": encoding,
    }
    # The folds fill the cores.
    config = single_treebank_config(
        files, options.system, assigned(options.assignments), options.seed, 1, compute.device
    )
    return config.model_copy(update={"experiment": "review"})


def _load(model: AssembleModel, compute: Compute) -> "tuple[Predictor, Lexicon]":
    from elmolex.network.runtime import prepare_for_parsing
    from elmolex.network.stored import load_network

    assert model.parser
    device = prepare_for_parsing(compute.device, compute.threads)
    vectors = Vectors.load(model.vectors / VECTORS) if model.vectors else None
    transformer = open_transformer(model.transformer, device) if model.transformer else None
    network = load_network(model.parser / NETWORK, vectors, transformer).to(device)
    lexicon = Lexicon.load(model.lexicon / LEXICON) if model.lexicon else Lexicon()
    return network.predictor(), lexicon
