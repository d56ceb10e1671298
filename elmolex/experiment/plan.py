"""Everything that the workflow asks of the package: which jobs a configuration calls for."""

import re
import time
from pathlib import Path

from elmolex.experiment.config import PROJECT, Config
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
from elmolex.experiment.summary import Summary
from elmolex.experiment.system_plan import SystemPlan
from elmolex.experiment.systems import resolve_system
from elmolex.experiment.transformer_plan import TransformerPlan
from elmolex.experiment.treebanks import Treebank, Treebanks

_ERROR = re.compile(r"^error: .*", re.MULTILINE | re.DOTALL)
_CHECKS = (
    CheckTreebank,
    CheckStartModel,
    CheckRawText,
    CompileLexicon,
    CompileVectors,
    CheckUDPipeModel,
    CheckTransformer,
)


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.run = Path("results/runs", config.experiment)
        self.checked = self.run / "stages/checked"
        self.recorded = Path("results/scores", config.experiment)
        self.jobs = Jobs(self.run)
        self.models: dict[str, list[Path]] = {name: [] for name in config.systems}
        self.scores: list[Path] = []
        self._started = time.time()
        treebanks = Treebanks(config)
        # Systems that this run does not use are resolved too, to find mistakes in them.
        settings = {
            name: resolve_system(name, config.settings, config.udpipe)
            for name in (*config.systems, *config.settings)
        }
        systems = []
        for name in config.systems:
            planner = TransformerPlan if settings[name].reads_transformer else SystemPlan
            systems.append(planner(name, settings[name], treebanks, self.jobs, config))
        for treebank in map(treebanks.get, config.treebanks):
            for system in systems:
                self._add_scores(system, treebank)
        self.summary = self.jobs.add(Summarise(scores=tuple(self.scores)), "summary.tsv")
        self.record = Record(scores=tuple(self.scores))
        self.tira_scores = self._add_tira(treebanks, systems[0])
        self.checks = [p for p, stage in self.jobs.by_output.items() if isinstance(stage, _CHECKS)]

    def _add_scores(self, system: SystemPlan, treebank: Treebank) -> None:
        model, files = system.model(treebank), treebank.files
        self.models[system.name].append(model)
        kinds = ["test", "test-gold-segmentation"] if files.test else []
        # A named UDPipe model has probably been trained on the sentences that were held out.
        if files.dev or (
            treebank.divisible and not (files.udpipe_model or system.uses_all(treebank))
        ):
            kinds.append("dev")
        if not kinds:
            return
        name, corpus = f"{system.name}/{treebank.code}", system.corpus(treebank)
        predict = Predict(model=model, corpus=corpus, kinds=tuple(kinds))
        predictions = self.jobs.add(predict, f"predictions/{name}")
        score = Score(
            experiment=self.config.experiment, model=model, corpus=corpus, predictions=predictions
        )
        self.scores.append(self.jobs.add(score, f"scores/{name}.json"))

    def _add_tira(self, treebanks: Treebanks, presegmenter: SystemPlan) -> list[Path]:
        settings, test_sets = self.config.tira, []
        for code in settings.test_sets or self.config.treebanks:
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

    def waits_for_checks(self, output: Path) -> bool:
        """Not a finished job, so that checking a new treebank retrains nothing.

        An `ancient` input will not do: while it is remade, Snakemake overlooks all below it.
        """
        stage = self.jobs.by_output[output]
        if output.exists():
            return False
        # With no scores to wait for, the summary would be the first job.
        return isinstance(stage, TrainingStage | Summarise) and not isinstance(stage, _CHECKS)

    def closing_message(self) -> str:
        if not self.scores or not all(path.exists() for path in self.scores):
            return ""
        message = (
            f"\nF1 from raw text, by the official scorer:\n\n{Summary(self.scores).to_text()}\n"
        )
        message += f"\nAll metrics: {self.summary}\nModels:      {self.run / 'models'}"
        message += f"\nPredictions: {self.run / 'predictions'}\n"
        if self.config.experiment == "sample":
            launcher = ".venv/bin/snakemake" if Path.cwd().resolve() == PROJECT else "elmolex run"
            message += (
                "\nThe sample is a demonstration: its scores say nothing about accuracy.\n"
                "To run a real treebank from a Universal Dependencies release:\n"
                f"  {launcher} --cores 2 --config ud_root=DIR 'treebanks=[hu_szeged]'\n"
            )
        return message

    def failure_message(self) -> str:
        """The causes that this run's jobs gave, which Snakemake's own report buries."""
        logs = (
            log for log in self.run.glob("logs/**/*.log") if log.stat().st_mtime >= self._started
        )
        texts = (log.read_text(encoding="utf-8", errors="replace") for log in sorted(logs))
        return "\n".join(found[0] for text in texts if (found := _ERROR.search(text))).rstrip()
