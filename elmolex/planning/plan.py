"""Everything that the workflow asks of the package: which jobs a configuration calls for."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from elmolex.config.experiment import RUNS, Config
from elmolex.config.systems import resolve_system
from elmolex.planning.estimates import Estimates
from elmolex.planning.jobs import Jobs
from elmolex.planning.system_plan import SystemPlan
from elmolex.planning.transformer_plan import TransformerPlan
from elmolex.planning.treebanks import Treebanks
from elmolex.stages.base import DEV, TEST, TrainingStage
from elmolex.stages.data import (
    CheckRawText,
    CheckStartModel,
    CheckTokenization,
    CheckTreebank,
    CompileLexicon,
    CompileVectors,
)
from elmolex.stages.reports import AnalyseErrors, Page, Record, Summarise
from elmolex.stages.results import GOLD_SEGMENTATION, Predict, Score
from elmolex.stages.tira import TiraFolders, TiraRun, TiraScore, TiraTestSet
from elmolex.stages.transformer import CheckTransformer
from elmolex.stages.udpipe import CheckUDPipeModel
from elmolex.treebanks.treebank import Treebank

_CHECKS = (
    CheckTreebank,
    CheckStartModel,
    CheckRawText,
    CheckTokenization,
    CompileLexicon,
    CompileVectors,
    CheckUDPipeModel,
    CheckTransformer,
)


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
    def __init__(self, config: Config) -> None:
        self.config = config
        self.run = RUNS / config.experiment
        self.recorded = Path("results/scores", config.experiment)
        self.jobs = Jobs(self.run)
        self.models: dict[str, list[Path]] = defaultdict(list)
        self.targets: list[Target] = []
        self._analyses: list[Path] = []
        self.estimates = Estimates(self.jobs, config)
        treebanks = Treebanks(config, self.jobs)
        # Systems that this run does not use are resolved too, to find mistakes in them.
        settings = {
            name: resolve_system(name, config.settings, config.udpipe)
            for name in (*config.systems, *config.settings)
        }
        systems: list[SystemPlan] = []
        for name in config.systems:
            planner = TransformerPlan if settings[name].reads_transformer else SystemPlan
            systems += (
                planner(name, settings[name], seed, treebanks, self.jobs, config)
                for seed in config.seeds or (config.seed,)
            )
        self._checks_before: dict[Path, set[Path]] = {}
        for treebank in map(treebanks.get, treebanks.named):
            self._add_treebank(treebank, treebanks.test_sets(treebank), systems)
            if not all(isinstance(system, TransformerPlan) for system in systems):
                treebanks.warn_of_other_sources(treebank)
        self.absent = tuple(treebanks.absent)
        self.scores = [target.score for target in self.targets if target.score]
        self.summary = self.jobs.add(Summarise(scores=tuple(self.scores)), "summary.tsv")
        page = Page(
            experiment=config.experiment, scores=tuple(self.scores), analyses=tuple(self._analyses)
        )
        self.page = self.jobs.add(page, "report.html")
        # With no scores to wait for, these would be the first jobs.
        self._checks_before |= dict.fromkeys((self.summary, self.page), self.checks)
        self.record = Record(scores=tuple(self.scores))
        self.tira_scores = self._add_tira(treebanks, systems)

    @property
    def checks(self) -> set[Path]:
        return set(filter(self._is_check, self._checks_before))

    def inputs(self, job: Path) -> list[Path]:
        """No training starts until all its treebank's files have been read and found sound.

        A finished job waits for nothing, so that checking a new file retrains nothing. An
        `ancient` input will not do: while it is remade, Snakemake overlooks all below it.
        """
        stage = self.jobs.by_output[job]
        waits = isinstance(stage, TrainingStage | Summarise | Page) and not self._is_check(job)
        checks = self._checks_before.get(job, ()) if waits and not job.exists() else ()
        return list(dict.fromkeys([*self.jobs.inputs(job), *sorted(checks)]))

    def _is_check(self, job: Path) -> bool:
        return isinstance(self.jobs.by_output[job], _CHECKS)

    def _add_treebank(
        self, treebank: Treebank, others: list[Treebank], systems: list[SystemPlan]
    ) -> None:
        first, trained = len(self.targets), set()
        for system in filter(lambda system: system.suits(treebank), systems):
            stage = system.model(treebank)
            # UDPipe's training takes no seed, and repeating it would feign a spread of 0.
            if (system.name, stage.jobs) in trained:
                continue
            trained.add((system.name, stage.jobs))
            model = self.jobs.add(stage, f"models/{system.label}/{treebank.code}")
            self.models[system.label].append(model)
            for scored in (treebank, *others):
                name = treebank.code if scored is treebank else f"{treebank.code}@{scored.code}"
                score = self._add_score(system, model, scored, name)
                needed = self.jobs.leading_to(score or model)
                self.targets.append(Target(scored, name, system.label, score, needed))
        jobs = {job for target in self.targets[first:] for job in target.jobs}
        checks = set(filter(self._is_check, jobs))
        for job in jobs:
            # A job that several treebanks share is not held up by one of them.
            self._checks_before[job] = self._checks_before.get(job, checks) & checks

    def _add_score(
        self, system: SystemPlan, model: Path, scored: Treebank, name: str
    ) -> Path | None:
        files, own = scored.files, name == scored.code
        split = "dev" if scored.scored_on_dev else "test" if files.test else None
        kinds = dict.fromkeys((split, f"{split}{GOLD_SEGMENTATION}"), TEST) if split else {}
        # A named UDPipe model has probably been trained on the sentences that were held out.
        held_out = scored.divisible and not (files.udpipe_model or system.uses_all(scored))
        if own and (files.dev or held_out):
            kinds.setdefault("dev", DEV)
        if not kinds:
            return None
        corpus, tokenization = system.corpus(scored), None
        if system.system.supplied_tokenization and files.test and files.tokenization:
            check = CheckTokenization(
                source=files.tokenization, encoding=files.encoding, corpus=corpus
            )
            tokenization = self.jobs.add(check, f"stages/{check.rule}/{scored.code}")
        shared = {"model": model, "corpus": corpus, "kinds": kinds, "tokenization": tokenization}
        predict = Predict.model_validate(shared | {"epe": self.config.export_epe})
        predictions = self.jobs.add(predict, f"predictions/{system.label}/{name}")
        if system.has_first_seed:
            kind, gold = next(iter(kinds.items()))
            analysis = AnalyseErrors(
                gold=corpus / gold,
                predicted=predictions / f"{kind}.conllu",
                system=system.name,
                test_set=name,
                trees=not system.system.tags_only,
            )
            self._analyses.append(self.jobs.add(analysis, f"errors/{system.name}/{name}.json"))
        added = {
            "predictions": predictions,
            "experiment": self.config.experiment,
            "test_set": scored.code,
        }
        score = Score.model_validate(shared | added)
        return self.jobs.add(score, f"scores/{system.label}/{name}.json")

    def _add_tira(self, treebanks: Treebanks, systems: list[SystemPlan]) -> list[Path]:
        settings, test_sets, presegmenter = self.config.tira, [], systems[0]
        for code in treebanks.codes(settings.test_sets) or treebanks.named:
            if (treebank := treebanks.get(code, "tira.test_sets")).files.test:
                corpus, (tokenizer, tagger, _) = (
                    presegmenter.corpus(treebank),
                    presegmenter.udpipe(treebank),
                )
                test_sets.append(
                    TiraTestSet(code=code, corpus=corpus, tokenizer=tokenizer, tagger=tagger)
                )
        if not test_sets:
            return []
        folders = self.jobs.add(TiraFolders(test_sets=tuple(test_sets)), "tira/folders")
        scores = []
        for name in (system.label for system in systems if not system.system.tags_only):
            if not (models := self.models.get(name)):
                continue
            run = TiraRun(folders=folders, models=tuple(models), presegmented=settings.presegmented)
            score = TiraScore(folders=folders, outputs=self.jobs.add(run, f"tira/outputs/{name}"))
            scores.append(self.jobs.add(score, f"tira/scores/{name}.json"))
        return scores
