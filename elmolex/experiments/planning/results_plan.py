"""The jobs from a model, or from an external system's commands, to a score file."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from elmolex.errors import ElmolexError
from elmolex.evaluation.score_file import CV, GOLD_SEGMENTATION, METRIC_KEYS
from elmolex.experiments.config.experiment import Config
from elmolex.experiments.config.external import ExternalSystem, filled_path, placeholders
from elmolex.experiments.planning.context import Entrant, SystemPlan
from elmolex.experiments.planning.corpora import Corpora
from elmolex.experiments.planning.cross_validation import PlannedFold, plan_curve, plan_folds
from elmolex.experiments.planning.downstream import downstream_stages
from elmolex.experiments.planning.jobs import Jobs
from elmolex.experiments.planning.treebank import Treebank
from elmolex.experiments.planning.treebanks import Treebanks
from elmolex.experiments.planning.uploads import shown_name
from elmolex.experiments.stages import external
from elmolex.experiments.stages.assembly import AssembleModel
from elmolex.experiments.stages.base import Stage, TrainingStage
from elmolex.experiments.stages.cross_validation import OUT_OF_FOLD, PoolFolds
from elmolex.experiments.stages.data import CheckStartModel, CheckTokenization, CheckTreebank
from elmolex.experiments.stages.distillation import CollectLabels
from elmolex.experiments.stages.prediction import EpeText, ExportEpe, Predict
from elmolex.experiments.stages.reports import AnalyseErrors
from elmolex.experiments.stages.scores import Score
from elmolex.experiments.stages.udpipe import CheckUDPipeModel
from elmolex.formats.private import without_paths
from elmolex.treebanks.routes import Route

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ExternalPlan(Entrant):
    system: ExternalSystem
    team: str | None = None
    """Its folder among the uploads."""

    @property
    def takes_dev(self) -> bool:
        return "dev" in placeholders(self.system.train)


class Pairing(NamedTuple):
    """A treebank's model, and the treebank whose data scores it."""

    trained: Treebank
    scored: Treebank

    @property
    def name(self) -> str:
        return "@".join(dict.fromkeys((self.trained.code, self.scored.code)))

    @property
    def kinds(self) -> dict[str, str]:
        """The name of each prediction that the data allows, with the split that it is made of."""
        scored = self.scored
        split = "dev" if scored.scored_on_dev else "test" if scored.files.test else None
        kinds = dict.fromkeys((split, f"{split}{GOLD_SEGMENTATION}"), "test") if split else {}
        if scored is self.trained and scored.files.cross_validate:
            kinds |= dict.fromkeys((CV, f"{CV}{GOLD_SEGMENTATION}"), CV)
        if scored is self.trained and (scored.files.dev or scored.divisible):
            kinds.setdefault("dev", "dev")
        # The first is the headline, here as in the score file.
        return {kind: kinds[kind] for kind in METRIC_KEYS if kind in kinds}


class ResultsPlan:
    def __init__(self, jobs: Jobs, corpora: Corpora, config: Config, treebanks: Treebanks) -> None:
        self._jobs, self._corpora, self._config = jobs, corpora, config
        self._treebanks = treebanks
        self.analyses: list[Path] = []
        self.exports: list[Path] = []
        """The EPE files and their texts, if the config asks for them."""
        self.folds: dict[Path, list[PlannedFold]] = {}
        """For each model that is cross-validated."""
        self.out_of_fold: list[Path] = []

    def score_model(self, system: SystemPlan, model: Path, pairing: Pairing) -> Path | None:
        scored, kinds = pairing.scored, pairing.kinds
        # A named UDPipe model has probably been trained on the sentences that were held out.
        if not scored.files.dev and (scored.files.udpipe_model or system.uses_all(scored)):
            kinds.pop("dev", None)
        predictions: dict[str, Stage] = {}
        pooled = self._cross_validate(system, model, scored) if CV in kinds else None
        for kind, split in kinds.items():
            if pooled and split == CV:
                predictions[kind] = pooled
            else:
                source = self._source(system, scored, kind, split)
                predictions[kind] = Predict(
                    model=model, source=source, device=system.device, plugins=system.system.plugins
                )
        trained, assembled = pairing.trained, self._jobs.by_output[model]
        assert isinstance(assembled, AssembleModel)
        record = {"seed": system.seed, "settings": without_paths(assembled.manifest.settings)}
        if system.trials:
            record["sweep"] = [without_paths(values) for values, _ in system.trials]
        holds_out, curve = trained.holds_out and not system.uses_all(trained), []
        if trained is scored and trained.files.learning_curve and not pooled:
            gold = next((self._corpora.split(scored, split) for split in kinds.values()), None)
            curve = plan_curve(system, trained, model, gold)
        return self._score(system, pairing, predictions, record, model, holds_out, curve)

    def _cross_validate(self, system: SystemPlan, model: Path, treebank: Treebank) -> PoolFolds:
        folds = plan_folds(system, treebank)
        self.folds[model] = folds
        whole = tuple(fold.score for fold in folds if fold.share == 1)
        pooled = PoolFolds(checked=self._corpora.folds(treebank), folds=whole)
        output = f"predictions/{system.label}/{treebank.code}/{OUT_OF_FOLD}.conllu"
        self.out_of_fold.append(self._jobs.add(pooled, output))
        return pooled

    def _source(self, system: SystemPlan, scored: Treebank, kind: str, split: str) -> Path:
        gold, files = self._corpora.split(scored, split), scored.files
        if kind.endswith(GOLD_SEGMENTATION):
            return gold
        if not (kind == "test" and system.system.supplied_tokenization and files.tokenization):
            return gold.with_suffix(".txt")
        check = CheckTokenization(
            source=files.tokenization, encoding=files.encoding, corpus=self._corpora.test(scored)
        )
        return self._jobs.named(check, scored.code)

    def train_external(self, plan: ExternalPlan, treebank: Treebank) -> Path | None:
        if not plan.system.train:
            return None
        stage = external.ExternalTrain(
            command=plan.system.train,
            values=_values(plan, treebank),
            train=self._corpora.split(treebank, "train"),
            dev=self._corpora.split(treebank, "dev"),
            whole=treebank.holds_out and not plan.takes_dev,
            depends_on=_depends_on(plan, treebank),
        )
        return self._jobs.add(stage, f"models/{plan.label}/{treebank.code}")

    def score_external(
        self, plan: ExternalPlan, model: Path | None, pairing: Pairing
    ) -> Path | None:
        system, scored = plan.system, pairing.scored
        # Only a command that takes `{dev}` is known not to have trained on the held-out tenth.
        fair = plan.takes_dev or scored.files.test or scored.files.dev
        kinds = [(kind, split) for kind, split in pairing.kinds.items() if split != CV]
        if CV in pairing.kinds and plan.has_first_seed:
            log.warning("%s is an external system, and is not cross-validated", plan.name)
        elif system.train and pairing.trained.files.learning_curve and plan.has_first_seed:
            log.warning("%s is an external system, and gets no learning curve", plan.name)
        if not (kinds and fair):
            return None
        kind, split = kinds[0]
        gold, values = self._corpora.split(scored, split), _values(plan, scored)
        stage: Stage
        if system.parse:
            text = None if system.from_gold_words else gold.with_suffix(".txt")
            stage = external.ExternalParse(
                command=system.parse,
                values=values,
                depends_on=_depends_on(plan, scored),
                model=model,
                text=text,
                gold=gold,
            )
        else:
            source = filled_path(system.predictions or "", values | {"team": plan.team})
            stage = external.ExternalPredictions(
                source=Path(source).expanduser(),
                gold=gold,
                input_is_stated=bool(system.input),
                is_upload=bool(plan.team),
            )
        record = {
            "seed": plan.seed,
            "seeded": True if system.takes_seed else None,
            "train_sentences": pairing.trained.train_sentences if model else 0,
            "team": plan.team and shown_name(plan.team),
            "external": {
                "input": "words" if system.from_gold_words else "text",
                "kind": "command" if system.parse else "predictions",
            },
            "settings": {"external": system.model_dump(mode="json", exclude_defaults=True)},
        }
        holds_out = pairing.trained.holds_out and plan.takes_dev
        name = f"{kind}{GOLD_SEGMENTATION}" if system.from_gold_words else kind
        return self._score(plan, pairing, {name: stage}, record, model, holds_out)

    def _score(
        self,
        system: SystemPlan | ExternalPlan,
        pairing: Pairing,
        stages: Mapping[str, Stage],
        record: dict[str, Any],
        model: Path | None,
        holds_out: bool,
        curve: Sequence[Path] = (),
    ) -> Path | None:
        if not stages:
            return None
        place, (trained, scored) = f"{system.label}/{pairing.name}", pairing
        ours = system if isinstance(system, SystemPlan) else None
        trees = not (ours and ours.system.tags_only)
        splits = [pairing.kinds.get(kind, "dev") for kind in stages]
        gold = [self._corpora.split(scored, split) for split in splits]
        predictions = [
            self._jobs.add(stage, f"predictions/{place}/{kind}.conllu")
            for kind, stage in stages.items()
        ]
        exports = list(self._exports(place, predictions, gold))
        if self._config.export_epe:
            self.exports += exports
        if system.has_first_seed:
            analysis = AnalyseErrors(
                gold=gold[0],
                predicted=predictions[0],
                system=system.name,
                test_set=pairing.name,
                trees=trees,
            )
            self.analyses.append(
                self._jobs.add(analysis, f"errors/{system.name}/{pairing.name}.json")
            )
        known = {
            "experiment": self._config.experiment,
            "system": system.name,
            "treebank": trained.code,
            "test_set": scored.code,
            "group": self._treebanks.group_of(scored),
            "baseline": self._config.baseline,
            "unchecked": sorted(_named_udpipe_models(self._jobs, model)) if model else [],
            "release": scored.release if scored.release == trained.release else None,
        }
        read = (path for job in (*predictions, *gold) for path in self._jobs.inputs(job))
        checked = (job for job in read if isinstance(self._jobs.by_output.get(job), TrainingStage))
        folds = self.folds[model] if model and CV in stages else ()
        is_own = trees and trained is scored
        corpora, manifests = learnt_from(self._jobs, self._jobs.leading_to(model) if model else ())
        trained_by = (*corpora, model) if model and not ours else ()
        own = self._corpora.training(trained) if model and trained.files.train else None
        dev_is_unseen = "dev" in splits and not (ours and ours.teacher_uses_all(scored))
        score = Score(
            downstream=self._downstream(ours, model, trained) if ours and model and is_own else (),
            predictions=tuple(predictions),
            gold=tuple(gold),
            model=model if ours else None,
            corpora=corpora,
            manifests=manifests,
            dev_of=self._corpora.training(scored) if dev_is_unseen else None,
            held_out_of=own if holds_out else None,
            jobs=tuple(dict.fromkeys((*trained_by, *checked))),
            folds=tuple(fold.score for fold in folds),
            curve=tuple(curve),
            record=known | record,
        )
        return self._jobs.add(score, f"scores/{place}.json")

    def _downstream(self, system: SystemPlan, model: Path, treebank: Treebank) -> tuple[Path, ...]:
        # A borrowed model writes no XPOS, which Sherlock and TEES read.
        is_borrowed = treebank.route == Route.TRANSFER and not treebank.files.train
        if treebank.language != "en" or is_borrowed:
            return ()
        stages = downstream_stages(self._config, model, system.system)
        label = f"{system.name}-{treebank.code}"
        return tuple(self._jobs.shared(stage, f"{stage.task}-{label}") for stage in stages)

    def _exports(self, place: str, predictions: list[Path], gold: list[Path]) -> Iterator[Path]:
        for prediction, file in zip(predictions, gold, strict=True):
            text = file.with_suffix(".txt")
            export, kind = ExportEpe(prediction=prediction, text=text), prediction.stem
            yield self._jobs.add(export, f"predictions/{place}/{kind}.epe")
            split = kind.removesuffix(GOLD_SEGMENTATION)
            yield self._jobs.add(EpeText(text=text), f"predictions/{place}/{split}.txt")


def learnt_from(jobs: Jobs, among: Iterable[Path]) -> tuple[tuple[Path, ...], tuple[Path, ...]]:
    """The corpora that those jobs train on, and the manifests of the models handed in to them."""
    stages = {job: jobs.by_output[job] for job in sorted(among)}
    corpora = (job for job, stage in stages.items() if isinstance(stage, CheckTreebank))
    read = (
        one.manifest for one in stages.values() if isinstance(one, CheckStartModel | CollectLabels)
    )
    return tuple(corpora), tuple(sorted({path for path in read if not jobs.maker(path)}))


def _named_udpipe_models(jobs: Jobs, model: Path) -> set[str]:
    stages = (jobs.by_output[job] for job in jobs.leading_to(model))
    return {stage.source.name for stage in stages if isinstance(stage, CheckUDPipeModel)}


def _depends_on(plan: ExternalPlan, treebank: Treebank) -> tuple[Path, ...]:
    """A folder stands for its files, but for hidden ones and those that Python compiles there."""
    files = []
    for template in plan.system.depends_on:
        path = Path(filled_path(template, _values(plan, treebank))).expanduser()
        if not path.exists():
            raise ElmolexError(f"settings.{plan.name}.external.depends_on: {path}: no such file")
        for file in filter(Path.is_file, [path, *sorted(path.rglob("*"))]):
            parts = file.relative_to(path).parts
            if not any(part.startswith(".") or part == "__pycache__" for part in parts):
                files.append(file)
    return tuple(files)


def _values(plan: ExternalPlan, treebank: Treebank) -> dict[str, str]:
    return {"treebank": treebank.code, "language": treebank.language, "seed": str(plan.seed)}
