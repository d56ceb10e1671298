"""The settings that a config gives and its run does not use."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from elmolex.experiments.config.experiment import Config
from elmolex.experiments.config.systems import System
from elmolex.experiments.planning.context import SystemPlan
from elmolex.experiments.planning.jobs import Jobs
from elmolex.experiments.planning.resources import FOLDERS
from elmolex.experiments.planning.treebank import Treebank, whole_code
from elmolex.experiments.planning.treebanks import Treebanks
from elmolex.experiments.stages.assembly import AssembleModel
from elmolex.store.old_settings import leaves
from elmolex.treebanks.routes import MOST_SENTENCES_FOR_TRANSFER, Route

_RESOURCES = (
    "lexicon",
    "lemmas",
    "vectors",
    "raw_text",
    "udpipe_model",
    "start_from",
    "tokenization",
)


def unused_settings(
    config: Config,
    jobs: Jobs,
    needed: set[Path],
    treebanks: Treebanks,
    systems: Sequence[SystemPlan],
) -> Iterator[str]:
    """Those of a treebank or a system that the run leaves out are left out on purpose."""
    read = {path for job in needed for path in jobs.outside_files(job)}
    holders = {folder for path in read for folder in path.parents}
    models = (one.manifest for one in jobs.by_output.values() if isinstance(one, AssembleModel))
    borrowing = {whole_code(m.treebank) for m in models if m.provenance["sources"]}
    causes: dict[str, str] = {}
    for code in filter(config.data.__contains__, treebanks.named):
        given = config.data[code]
        for key, cause in _of_routes(treebanks.get(code), systems, code in borrowing):
            if getattr(given, key):
                causes[f"data.{code}.{key}"] = cause
        for key, path in given.paths():
            if key in _RESOURCES and path not in read and path not in holders:
                causes[f"data.{code}.{key}"] = "no system of this run reads it"
    for key in FOLDERS:
        if (folder := getattr(config, key)) and folder not in holders:
            causes[key] = f"this run reads no file in {folder}"
    if not any(jobs.by_output[job].rule == "score_downstream" for job in needed):
        for task in filter(dict(config).get, ("events", "negation", "opinions")):
            causes[task] = "this run scores no English parser of its own"
    # Another system may use what it inherits.
    inherited = {str(overrides.get("preset")) for overrides in config.settings.values()}
    for name, system in {plan.name: plan.system for plan in systems}.items():
        given_keys = list(leaves(config.settings.get(name, {})))
        for key, cause in () if name in inherited else _of_system(system):
            # Switching off what is not used anyway misleads nobody.
            if any(value and f"{path}.".startswith(f"{key}.") for path, value in given_keys):
                causes[f"settings.{name}.{key}"] = cause
    return (f"{key} has no effect: {cause}" for key, cause in causes.items())


def _of_routes(
    treebank: Treebank, systems: Sequence[SystemPlan], borrows: bool
) -> Iterator[tuple[str, str]]:
    sentences = f"it has {treebank.train_sentences} training sentences"
    if treebank.route != Route.TRANSFER and not borrows:
        yield "sources", f"{sentences}, and transfer is for at most {MOST_SENTENCES_FOR_TRANSFER}"
    elif not any(plan.system.parser for plan in systems):
        yield "sources", "no system of this run has a parser that transfers"
    if treebank.trainable:
        yield "udpipe_from", f"{sentences}, enough for a model of its own"


def _of_system(system: System) -> Iterator[tuple[str, str]]:
    """The keys that make no difference to it, whatever the treebank."""
    parser = system.parser_recipe
    unused = {
        "it does not parse with UDPipe": (not system.udpipe_parses, "udpipe.parser udpipe.beam"),
        "it has its own segmenter, unless you set segmenter: null": (
            bool(system.segmenter),
            "udpipe.tokenizer",
        ),
        "its parser predicts its own tags": (
            system.joint,
            "tagger tags_from tag_folds transfer.source_tags",
        ),
        "it trains no neural parser": (
            not parser,
            "tag_folds epoch_folds fold_max_epochs lm_init transfer.max_epochs",
        ),
        "it trains no neural tagger": (not (system.tagger_recipe or system.joint), "tagger"),
        "no parser has elmo or lm_init": (
            not (parser and (parser.features.elmo or system.lm_init)),
            "language_model",
        ),
        "no network has features.transformer": (not system.reads_transformer, "transformer"),
        "it has no teacher": (not system.teacher, "distillation"),
        "epoch_folds is null": (not system.epoch_folds, "fold_max_epochs"),
    }
    for name in ("language_model", "tagger", "parser", "segmenter"):
        if recipe := getattr(system, name):
            unused[f"{name}.training.batch_words replaces it"] = (
                bool(recipe.training.batch_words),
                f"{name}.training.batch_size",
            )
            unused[f"{name}.training.schedule is linear"] = (
                recipe.training.schedule == "linear",
                " ".join(f"{name}.training.{key}" for key in ("patience", "decay", "max_decays")),
            )
    for cause, (holds, keys) in unused.items():
        yield from ((key, cause) for key in keys.split() if holds)
