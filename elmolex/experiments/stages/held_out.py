"""Scoring a model that only serves a measurement: of a fold, of a share, or of a sweep's trial."""

import json
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.evaluation.score_file import GOLD_SEGMENTATION, FoldScores, Metrics
from elmolex.experiments.stages.base import DEV, TrainingStage
from elmolex.experiments.stages.prediction import Predict
from elmolex.formats.conllu import read_conllu
from elmolex.formats.rawtext import rebuild_text
from elmolex.store.folder import read_manifest

FOLD_SCORES = "scores.json"


class ScoreHeldOut(TrainingStage):
    corpus: Path
    model: Path
    device: str = "cpu"
    plugins: tuple[str, ...] = ()

    def predict(self, source: Path, prediction: Path, threads: int) -> None:
        stage = Predict(model=self.model, source=source, device=self.device, plugins=self.plugins)
        stage.execute(prediction, threads)

    def f1(self, gold: Path, source: Path, prediction: Path, threads: int) -> Metrics:
        from elmolex.evaluation.scoring import Evaluation

        self.predict(source, prediction, threads)
        return Evaluation(gold, prediction, trees=not read_manifest(self.model).tags_only).f1()

    def save_scores(self, gold: Path, stem: Path, threads: int, share: float, size: int) -> None:
        """From the raw text beside `gold`, and from its words. `stem` names the predictions."""
        from_text, from_words = (
            self.f1(gold, source, Path(f"{stem}{kind}.conllu"), threads)
            for kind, source in {"": gold.with_suffix(".txt"), GOLD_SEGMENTATION: gold}.items()
        )
        scores = FoldScores(
            share=share,
            train_sentences=size,
            metrics=from_text,
            gold_segmentation_metrics=from_words,
        )
        stem.with_name(FOLD_SCORES).write_text(scores.model_dump_json(), encoding="utf-8")


class ScoreTrial(ScoreHeldOut):
    """On the raw text of the sentences that select models."""

    rule = "score_trial"

    def run(self, output: Path, threads: int) -> None:
        if not (gold := self.corpus / DEV).stat().st_size:
            raise ElmolexError("no whole tree is held out, so the sweep has nothing to choose by")
        (text := output / "dev.txt").write_bytes(rebuild_text(read_conllu(gold)).encode())
        scores = self.f1(gold, text, output / DEV, threads)
        (output / FOLD_SCORES).write_text(json.dumps(scores), encoding="utf-8")
