"""`elmolex get`: from the name of a language or a treebank to a model in the cache."""

import logging
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elmolex.errors import ElmolexError
from elmolex.evaluation.stored_settings import flattened
from elmolex.experiments.config.experiment import Config, Urls, assigned
from elmolex.experiments.config.systems import System, resolve_system
from elmolex.experiments.planning.language_data import Choice, choose_in, fetch_and_choose
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.single.options import single_treebank_config
from elmolex.experiments.stages.transformer import CheckTransformer
from elmolex.languages import ud_history
from elmolex.languages.ud_names import code_for, language_of
from elmolex.store import work_folder
from elmolex.store.cached_models import describe
from elmolex.store.credits import credits_of
from elmolex.store.finding import models_folder, shipped_models
from elmolex.store.folder import Manifest, check_files, read_manifest
from elmolex.store.ownership import check_own_model
from elmolex.treebanks.credits import licence_in_words
from elmolex.treebanks.releases import release_named_by

log = logging.getLogger(__name__)
_SEED = 1
_FEW_SENTENCES = 300


@dataclass(frozen=True)
class Request:
    name: str
    system: str | None = None
    assignments: tuple[str, ...] = ()
    root: Path | None = None
    release: str | None = None
    mirror: str | None = None

    def __post_init__(self) -> None:
        if self.root and (self.release or self.mirror):
            raise ElmolexError("with --ud-root nothing is fetched: drop --ud-release and --mirror")
        if self.release and not re.fullmatch(r"r?\d+\.\d+", self.release):
            raise ElmolexError(f"--ud-release: '{self.release}' is not a release, such as 2.15")
        if self.mirror and "{repository}" not in self.mirror:
            example = "https://example.org/{repository}/{release}.tar.gz"
            raise ElmolexError(f"--mirror: give the address of an archive, such as {example}")
        if not (code_for(self.name) or re.fullmatch(r"\w[\w '-]{0,99}", self.name)):
            raise ElmolexError(f"'{self.name}' is not the name of a language or a treebank")

    @property
    def folder(self) -> Path:
        """Where the model is cached."""
        return models_folder() / (code_for(self.name) or self.name)

    @property
    def tag(self) -> str | None:
        """The release that was asked for, if any."""
        if self.root:
            return release_named_by(self.root)
        return self.release and f"r{self.release.removeprefix('r')}"


def is_cached(request: Request) -> bool:
    """Whether the model is there already. One that is not what was asked for is an error."""
    if not request.folder.exists():
        return False
    name = request.folder.name
    try:
        manifest = read_manifest(request.folder)
        check_files(request.folder, manifest)
    except ElmolexError as error:
        raise ElmolexError(f"{error}\nTo start anew, run: elmolex models --remove {name}") from None
    if _differs(request, manifest):
        raise ElmolexError(
            f"{name} is cached as {describe(manifest)}, which is another system, setting or "
            "release than you ask for; --overwrite replaces it"
        )
    log.info("%s is cached already, as %s; --overwrite trains it again", name, describe(manifest))
    return True


def _differs(request: Request, manifest: Manifest) -> bool:
    releases = {one.release for one in credits_of(manifest)}
    if request.tag and releases != {request.tag}:
        return True
    # An upgrade may change a preset, and the cached model is still of that system.
    if not request.assignments and request.system in (None, manifest.system):
        return False
    return flattened(_system_of(request).model_dump(mode="json")) != flattened(manifest.settings)


def prepare(request: Request, cores: int, device: str) -> Config:
    """Fetch the data, and say what will be trained on it, under which licence and for how long."""
    _system_of(request)
    if (link := request.folder).is_symlink():
        advice = f"to remove only the link, run: elmolex models --remove {link.name}"
        raise ElmolexError(f"{link} is your link to {link.readlink()}; {advice}")
    check_own_model(request.folder)
    if request.root:
        choice = choose_in(request.root, request.name)
    else:
        newest = f"r{ud_history.dotted(ud_history.newest_version())}"
        addresses = (request.mirror,) if request.mirror else Urls().treebank
        choice = fetch_and_choose(request.name, request.tag or newest, addresses)
    chosen = choice.treebanks
    files = {
        "train": [path for one in chosen for path in one.released.splits["train"]],
        "dev": [path for one in chosen for path in one.released.splits.get("dev", ())],
        "test": next(iter(chosen[0].released.splits.get("test", ())), None),
        "language": language_of(chosen[0].code),
    }
    config = _config(request, files, cores, device)
    _announce(request, choice, config, cores)
    return config


def _config(request: Request, files: dict[str, Any], cores: int, device: str) -> Config:
    files, settings = files | {"start_from": None}, assigned(request.assignments)
    return single_treebank_config(files, request.system, settings, _SEED, cores, device)


def _system_of(request: Request) -> System:
    """A mistake in the settings shows here, before anything is fetched."""
    config = _config(request, {"train": [Path("train.conllu")], "language": None}, 1, "cpu")
    return resolve_system(config.systems[0], config.settings, config.udpipe)


def _announce(request: Request, choice: Choice, config: Config, cores: int) -> None:
    chosen, name = choice.treebanks, request.folder.name
    work = work_folder.beside(request.folder.resolve())
    plan = Plan(config, work / work_folder.RUN)
    log.info("The model %s will be %s, trained on:", name, config.systems[0])
    for one in chosen:
        licence = licence_in_words(one.released.licence)
        size = f"{one.sentences:,} sentences, {one.words:,} words"
        log.info("  %s (%s): %s; licence: %s", one.released.folder, one.code, size, licence)
    for code in choice.passed_over:
        log.info("%s is left out, as it forbids commercial use; for it: elmolex get %s", code, code)
    if free := choice.free_alternative:
        log.info("The smaller %s allows commercial use; for it: elmolex get %s", free, free)
    if name in shipped_models():
        log.info("`%s` will then mean this model, in place of the one that ships.", name)
    if sum(one.sentences for one in chosen) < _FEW_SENTENCES:
        log.warning("that is little to learn from, so expect many mistakes")
    stages = plan.jobs.by_output.values()
    for settings in (one.settings for one in stages if isinstance(one, CheckTransformer)):
        log.info("It reads the transformer %s, which is fetched if need be.", settings.model)
    seconds = _seconds_left(plan, cores)
    what = "The rest of the interrupted training" if work_folder.is_own(work) else "Training"
    where = f"on {cores} core{'s' if cores > 1 else ''}"
    log.info("%s takes about %s %s, and resumes if it is stopped.", what, _roughly(seconds), where)


def _seconds_left(plan: Plan, cores: int) -> float:
    """The longest chain of unfinished jobs, or their sum shared among the cores if that is more."""
    total, ends = 0.0, dict[Path, float]()
    for job in filter(plan.needed.__contains__, plan.jobs.by_output):
        seconds = 0 if job.exists() else plan.estimates.cost(job).cpu_seconds
        total += seconds
        # Four threads are about twice as fast as one, and more add little.
        speed = math.sqrt(min(4, plan.estimates.threads(job)))
        start = max((ends.get(needed, 0) for needed in plan.jobs.inputs(job)), default=0)
        ends[job] = start + seconds / speed
    return max(total / cores, *ends.values())


def _roughly(seconds: float) -> str:
    minutes = max(1, round(seconds / 60))
    if minutes >= 100:
        return f"{round(minutes / 60)} hours"
    return "a minute" if minutes == 1 else f"{minutes} minutes"
