"""Everything that the workflow asks of the package: which jobs a configuration calls for."""

from pathlib import Path
from typing import NamedTuple

from elmolex.experiment.config import Config
from elmolex.experiment.estimates import Estimates
from elmolex.experiment.jobs import Jobs
from elmolex.experiment.stages.base import TrainingStage
from elmolex.experiment.stages.data import (
    CheckRawText,
    CheckStartModel,
    CheckTreebank,
    CompileLexicon,
    CompileVectors,
)
from elmolex.experiment.stages.results import Predict, Record, Score, Summarise
from elmolex.experiment.stages.tira import TiraFolders, TiraRun, TiraScore, TiraTestSet
from elmolex.experiment.stages.transformer import CheckTransformer
from elmolex.experiment.stages.udpipe import CheckUDPipeModel
from elmolex.experiment.status import RUNS
from elmolex.experiment.system_plan import SystemPlan
from elmolex.experiment.systems import resolve_system
from elmolex.experiment.transformer_plan import TransformerPlan
from elmolex.experiment.treebanks import Treebank, Treebanks

_CHECKS = (
    CheckTreebank,
    CheckStartModel,
    CheckRawText,
    CompileLexicon,
    CompileVectors,
    CheckUDPipeModel,
    CheckTransformer,
)


class Target(NamedTuple):
    treebank: Treebank
    system: str
    score: Path | None
    jobs: set[Path]
    """All that lead to its model and score."""


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.run = RUNS / config.experiment
        self.recorded = Path("results/scores", config.experiment)
        self.jobs = Jobs(self.run)
        self.models: dict[str, list[Path]] = {name: [] for name in config.systems}
        self.targets: list[Target] = []
        self.estimates = Estimates(self.jobs, config)
        treebanks = Treebanks(config, self.jobs)
        # Systems that this run does not use are resolved too, to find mistakes in them.
        settings = {
            name: resolve_system(name, config.settings, config.udpipe)
            for name in (*config.systems, *config.settings)
        }
        systems = []
        for name in config.systems:
            planner = TransformerPlan if settings[name].reads_transformer else SystemPlan
            systems.append(planner(name, settings[name], treebanks, self.jobs, config))
        self._checks_before: dict[Path, set[Path]] = {}
        for treebank in map(treebanks.get, treebanks.named):
            self._add_treebank(treebank, systems)
            if not all(isinstance(system, TransformerPlan) for system in systems):
                treebanks.warn_of_other_sources(treebank)
        self.absent = tuple(treebanks.absent)
        self.scores = [target.score for target in self.targets if target.score]
        self.summary = self.jobs.add(Summarise(scores=tuple(self.scores)), "summary.tsv")
        # With no scores to wait for, the summary would be the first job.
        self._checks_before[self.summary] = self.checks
        self.record = Record(scores=tuple(self.scores))
        self.tira_scores = self._add_tira(treebanks, systems[0])

    @property
    def checks(self) -> set[Path]:
        return set(filter(self._is_check, self._checks_before))

    def inputs(self, job: Path) -> list[Path]:
        """No training starts until all its treebank's files have been read and found sound.

        A finished job waits for nothing, so that checking a new file retrains nothing. An
        `ancient` input will not do: while it is remade, Snakemake overlooks all below it.
        """
        stage = self.jobs.by_output[job]
        waits = isinstance(stage, TrainingStage | Summarise) and not self._is_check(job)
        checks = self._checks_before.get(job, ()) if waits and not job.exists() else ()
        return list(dict.fromkeys([*self.jobs.inputs(job), *sorted(checks)]))

    def _is_check(self, job: Path) -> bool:
        return isinstance(self.jobs.by_output[job], _CHECKS)

    def _add_treebank(self, treebank: Treebank, systems: list[SystemPlan]) -> None:
        jobs: set[Path] = set()
        for system in systems:
            self.models[system.name].append(model := system.model(treebank))
            score = self._add_score(system, treebank, model)
            needed = self.jobs.leading_to(score or model)
            self.targets.append(Target(treebank, system.name, score, needed))
            jobs |= needed
        checks = set(filter(self._is_check, jobs))
        for job in jobs:
            # A job that several treebanks share is not held up by one of them.
            self._checks_before[job] = self._checks_before.get(job, checks) & checks

    def _add_score(self, system: SystemPlan, treebank: Treebank, model: Path) -> Path | None:
        files = treebank.files
        kinds = ["test", "test-gold-segmentation"] if files.test else []
        # A named UDPipe model has probably been trained on the sentences that were held out.
        if files.dev or (
            treebank.divisible and not (files.udpipe_model or system.uses_all(treebank))
        ):
            kinds.append("dev")
        if not kinds:
            return None
        name, corpus = f"{system.name}/{treebank.code}", system.corpus(treebank)
        predict = Predict(model=model, corpus=corpus, kinds=tuple(kinds))
        predictions = self.jobs.add(predict, f"predictions/{name}")
        score = Score(
            experiment=self.config.experiment, model=model, corpus=corpus, predictions=predictions
        )
        return self.jobs.add(score, f"scores/{name}.json")

    def _add_tira(self, treebanks: Treebanks, presegmenter: SystemPlan) -> list[Path]:
        settings, test_sets = self.config.tira, []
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
        for name, models in self.models.items():
            run = TiraRun(folders=folders, models=tuple(models), presegmented=settings.presegmented)
            score = TiraScore(folders=folders, outputs=self.jobs.add(run, f"tira/outputs/{name}"))
            scores.append(self.jobs.add(score, f"tira/scores/{name}.json"))
        return scores
