"""Everything that the workflow asks of the package: which jobs a configuration calls for."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from elmolex.errors import ElmolexError, unknown_name
from elmolex.experiments.config.experiment import RUNS, Config, CorpusConfig, TextConfig
from elmolex.experiments.config.external import ExternalSystem, resolve_external
from elmolex.experiments.config.sweeps import resolve_sweep
from elmolex.experiments.config.systems import System, presets
from elmolex.experiments.planning.context import SystemPlan
from elmolex.experiments.planning.corpora import Corpora
from elmolex.experiments.planning.estimates import Estimates
from elmolex.experiments.planning.jobs import Jobs
from elmolex.experiments.planning.models import plan_model, plan_presegmenter
from elmolex.experiments.planning.results_plan import (
    ExternalPlan,
    Pairing,
    ResultsPlan,
    learnt_from,
)
from elmolex.experiments.planning.sharding import named_model, plan_shards
from elmolex.experiments.planning.treebank import Treebank
from elmolex.experiments.planning.treebanks import Treebanks
from elmolex.experiments.planning.unused import unused_settings
from elmolex.experiments.planning.uploads import with_teams
from elmolex.experiments.stages import data
from elmolex.experiments.stages.assembly import AssembleModel
from elmolex.experiments.stages.cross_validation import CheckFolds
from elmolex.experiments.stages.overlap import CheckOverlap
from elmolex.experiments.stages.recording import Record
from elmolex.experiments.stages.reports import Page, Summarise
from elmolex.experiments.stages.sharded_parsing import SplitText
from elmolex.experiments.stages.tira import TiraFolders, TiraRun, TiraScore, TiraTestSet
from elmolex.experiments.stages.transformer import CheckTransformer
from elmolex.experiments.stages.udpipe import CheckUDPipeModel
from elmolex.store.folder import MANIFEST

log = logging.getLogger(__name__)
CHECKS = (
    data.CheckTreebank,
    CheckFolds,
    data.CheckTestSet,
    data.CheckStartModel,
    data.CheckRawText,
    data.CheckTokenization,
    data.CompileLexicon,
    data.CompileVectors,
    CheckUDPipeModel,
    CheckTransformer,
    SplitText,
)
"""The stages that read the user's files. They run first, so that a mistake shows early."""


class Target(NamedTuple):
    treebank: Treebank
    """The one that is scored."""
    name: str
    """Its code, after `<code>@` where the model is another treebank's."""
    system: str
    """With `@seed<N>` for a further seed."""
    score: Path | None
    jobs: set[Path]
    """All that lead to its model and score."""


class Plan:
    def __init__(self, config: Config, run: Path | None = None) -> None:
        self.config = config
        self.run = run or RUNS / config.experiment
        self.recorded = Path("results/scores", config.experiment)
        self.jobs = Jobs(self.run)
        self.models: dict[str, list[Path]] = defaultdict(list)
        self.targets: list[Target] = []
        self.estimates = Estimates(self.jobs, config)
        self._corpora = Corpora(self.jobs, config.seed)
        treebanks = Treebanks(config, self.jobs)
        self._results = ResultsPlan(self.jobs, self._corpora, config, treebanks)
        systems = list(self._systems(treebanks))
        self.systems = tuple(dict.fromkeys(system.name for system in systems))
        """With each team in place of the system that stands for the uploads."""
        own = [system for system in systems if isinstance(system, SystemPlan)]
        for treebank in map(treebanks.get, treebanks.named):
            pairings = [
                Pairing(treebank, one) for one in (treebank, *treebanks.test_sets(treebank))
            ]
            treebanks.refuse_missing(treebank, {key for one in own for key in one.reads(treebank)})
            self._add_treebank(pairings, systems)
        self.folds, self.out_of_fold = self._results.folds, self._results.out_of_fold
        self.exports = self._results.exports
        self.absent = tuple(treebanks.absent)
        scored = {target.treebank.code: target.treebank for target in self.targets}
        self.data = [path for one in scored.values() for path in self._corpora.splits(one)]
        self.overlaps = list(self._add_overlap_checks(scored))
        self.parsed = [self._add_corpus(name, one) for name, one in config.corpora.items()]
        self._add_reports()
        self.tira_scores = self._add_tira(treebanks, own) if own else []
        self.warnings = list(unused_settings(config, self.jobs, self.needed, treebanks, own))
        """Of settings that have no effect."""

    @cached_property
    def needed(self) -> set[Path]:
        """The jobs that lead to a model or a score."""
        return self.jobs.leading_to(*self.parsed).union(*(one.jobs for one in self.targets))

    @property
    def outputs(self) -> list[Path]:
        """What a run makes if it is given no target."""
        models = (model for models in self.models.values() for model in models)
        return [
            *((self.summary, self.page) if self.config.treebanks else ()),
            *self.parsed,
            *models,
            *self.data,
            *self.overlaps,
            *self.out_of_fold,
            *self.exports,
        ]

    def _systems(self, treebanks: Treebanks) -> Iterator[SystemPlan | ExternalPlan]:
        """Each with each seed."""
        config, seeds = self.config, self.config.each_seed
        # Systems that this run does not use are resolved too, to find mistakes in them.
        resolved: dict[str, System | ExternalSystem] = {
            name: resolve_external(name, config.settings)
            or resolve_sweep(name, config.settings, config.udpipe)[0].system
            for name in (*config.systems, *config.settings)
        }
        entrants = with_teams({name: resolved[name] for name in config.systems})
        known = {*resolved, *entrants, *presets(), *(one.name for one in self.recorded.glob("*"))}
        if config.baseline and config.baseline not in known:
            raise ElmolexError(f"baseline: {unknown_name('system', config.baseline, known)}")
        for name, (system, team) in entrants.items():
            if isinstance(system, ExternalSystem):
                for seed in seeds if system.takes_seed else seeds[:1]:
                    yield ExternalPlan(name, seed, config, system, team)
            else:
                yield from (self._system_plan(name, seed, treebanks) for seed in seeds)

    def _system_plan(
        self, name: str, seed: int, treebanks: Treebanks, students: tuple[str, ...] = ()
    ) -> SystemPlan:
        config = self.config
        if name in students or resolve_external(name, config.settings):
            cause = "is an external system" if name not in students else "would teach itself"
            raise ElmolexError(f"settings.{students[-1]}.teacher: {name} {cause}")
        plans = []
        for values, system in resolve_sweep(name, config.settings, config.udpipe):
            teacher = self._teacher(system, treebanks, (*students, name))
            shared = treebanks, self.jobs, self._corpora
            plans.append((values, SystemPlan(name, seed, config, system, *shared, teacher)))
        trials = ((values, replace(one, trial=n)) for n, (values, one) in enumerate(plans, 1))
        return replace(plans[0][1], trials=tuple(trials) if plans[1:] else ())

    def _teacher(
        self, system: System, treebanks: Treebanks, students: tuple[str, ...]
    ) -> SystemPlan | str | None:
        if not system.teacher or system.teacher not in {*presets(), *self.config.settings}:
            return system.teacher
        # One teacher labels the text for all of the student's seeds.
        teacher = self._system_plan(system.teacher, self.config.each_seed[0], treebanks, students)
        if teacher.system.tags_only:
            raise ElmolexError(f"settings.{students[-1]}.teacher: {teacher.name} has no parser")
        return teacher

    def _add_corpus(self, name: str, corpus: CorpusConfig) -> Path:
        config, plugins = self.config, corpus.plugins
        if corpus.model:
            manifest = named_model(corpus.model)
        else:
            model = self.run / f"models/{corpus.system}/{corpus.treebank}"
            if not isinstance(self.jobs.by_output.get(model), AssembleModel):
                raise ElmolexError(
                    f"corpora.{name}: this run trains no model of {corpus.system} for "
                    f"{corpus.treebank}; check `systems` and `treebanks`"
                )
            manifest = model / MANIFEST
            first, *_ = resolve_sweep(corpus.system or "", config.settings, config.udpipe)
            plugins += first.system.plugins
        source = TextConfig(**corpus.model_dump(include=set(TextConfig.model_fields)))
        stage = plan_shards(self.jobs, name, source, manifest, config.device, plugins)
        return self.jobs.add(stage, f"parsed/{name}.conllu")

    def _add_treebank(
        self, pairings: list[Pairing], systems: list[SystemPlan | ExternalPlan]
    ) -> None:
        treebank, trained = pairings[0].trained, set()
        for system in systems:
            if isinstance(system, ExternalPlan):
                self._add_external(system, pairings)
            elif system.suits(treebank):
                stage = plan_model(system, treebank)
                # UDPipe's training takes no seed, and repeating it would feign a spread of 0.
                if (system.name, stage.jobs) in trained:
                    continue
                trained.add((system.name, stage.jobs))
                model = self.jobs.add(stage, f"models/{system.label}/{treebank.code}")
                self.models[system.label].append(model)
                for pairing in pairings:
                    score = self._results.score_model(system, model, pairing)
                    self._add_target(system.label, pairing, score, model)

    def _add_external(self, system: ExternalPlan, pairings: list[Pairing]) -> None:
        treebank = pairings[0].trained
        if system.system.train and not treebank.files.train:
            if system.has_first_seed:
                log.warning(
                    "%s has no training file, so %s is left out", treebank.code, system.name
                )
            return
        if model := self._results.train_external(system, treebank):
            self.models[system.label].append(model)
        for pairing in pairings if model else pairings[:1]:
            score = self._results.score_external(system, model, pairing)
            if last := score or model:
                self._add_target(system.label, pairing, score, last)
            elif system.has_first_seed:
                log.warning("%s has no test file, so %s is left out", treebank.code, system.name)

    def _add_target(self, system: str, pairing: Pairing, score: Path | None, model: Path) -> None:
        needed = self.jobs.leading_to(score or model)
        self.targets.append(Target(pairing.scored, pairing.name, system, score, needed))

    def _add_overlap_checks(self, scored: dict[str, Treebank]) -> Iterator[Path]:
        read: dict[str, set[Path]] = defaultdict(set)
        for target in self.targets:
            read[target.treebank.code] |= target.jobs
        for code, treebank in scored.items():
            if treebank.test_files:
                corpora, manifests = learnt_from(self.jobs, read[code])
                test = self._corpora.test(treebank)
                stage = CheckOverlap(name=code, test=test, corpora=corpora, manifests=manifests)
                yield self.jobs.add(stage, f"overlap/{code}.tsv")

    def _add_reports(self) -> None:
        config = self.config
        self.scores = [target.score for target in self.targets if target.score]
        scores, analyses = tuple(self.scores), tuple(self._results.analyses)
        self.summary = self.jobs.add(Summarise(scores=scores), "summary.tsv")
        page = Page(experiment=config.experiment, scores=scores, analyses=analyses)
        self.page = self.jobs.add(page, "report.html")
        self.recorder = Record(
            scores=scores,
            folder=str(self.recorded),
            systems=self.systems,
            retire=config.retire,
            outdated=config.record_outdated,
            keeps_settings=config.borrows_name,
        )
        self.record = self.jobs.add(self.recorder, "record")

    def _add_tira(self, treebanks: Treebanks, systems: list[SystemPlan]) -> list[Path]:
        settings, test_sets, presegmenter = self.config.tira, [], systems[0]
        for code in treebanks.codes(settings.test_sets) or treebanks.named:
            if (treebank := treebanks.get(code, "tira.test_sets")).files.test:
                corpus = self._corpora.test(treebank)
                tokenizer, tagger, _ = plan_presegmenter(presegmenter, treebank)
                test_sets.append(
                    TiraTestSet(code=code, corpus=corpus, tokenizer=tokenizer, tagger=tagger)
                )
        if not test_sets:
            return []
        folders = self.jobs.add(TiraFolders(test_sets=tuple(test_sets)), "tira/folders")
        scores = []
        for plan in systems:
            if plan.system.tags_only or not (models := self.models.get(name := plan.label)):
                continue
            run = TiraRun(
                folders=folders,
                models=tuple(models),
                presegmented=settings.presegmented,
                plugins=plan.system.plugins,
            )
            score = TiraScore(folders=folders, outputs=self.jobs.add(run, f"tira/outputs/{name}"))
            scores.append(self.jobs.add(score, f"tira/scores/{name}.json"))
        return scores
