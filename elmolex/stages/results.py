"""A model's predictions and their scores."""

import json
import logging
import shutil
import time
from pathlib import Path
from typing import Any

from elmolex.corpus.conllu import read_conllu
from elmolex.evaluation.score_file import FORMAT_VERSION, METRIC_KEYS
from elmolex.inference import folder
from elmolex.inference.annotator import Annotator, Compute
from elmolex.inference.documents import Options, Source, annotate_documents, write_documents
from elmolex.stages import provenance
from elmolex.stages.base import TEST, Stage

log = logging.getLogger(__name__)
GOLD_SEGMENTATION = "-gold-segmentation"
_SPEED = "speed.json"


class _OnTestSet(Stage):
    model: Path
    corpus: Path
    kinds: dict[str, str]
    """The name of each prediction, with its gold file."""
    tokenization: Path | None = None
    """It takes the place of the raw test text."""


class Predict(_OnTestSet):
    rule = "predict"
    epe: bool = False

    def run(self, output: Path, threads: int) -> None:
        output.mkdir()
        annotator = Annotator(self.model, Compute(threads=threads)).load()
        speeds = {}
        for kind, gold in self.kinds.items():
            started, source = time.process_time(), self._source(kind, self.corpus / gold)
            annotated = list(annotate_documents(annotator, [source], Options()))
            if source.kind == "text":
                words = sum(len(sentence.words) for sentence in filter(None, annotated))
                speeds[kind] = round(words / max(time.process_time() - started, 1e-6))
            write_documents(annotated, output / f"{kind}.conllu", "conllu")
            if self.epe:
                write_documents(annotated, output / f"{kind}.epe", "epe")
                text = (self.corpus / gold).with_suffix(".txt")
                shutil.copyfile(text, output / f"{kind.removesuffix(GOLD_SEGMENTATION)}.txt")
        (output / _SPEED).write_text(json.dumps(speeds), encoding="utf-8")

    def _source(self, kind: str, gold: Path) -> Source:
        if kind.endswith(GOLD_SEGMENTATION):
            bare = (sentence.without_annotation().to_conllu() for sentence in read_conllu(gold))
            return Source(bare, "conllu", str(gold))
        if self.tokenization and kind == "test":
            return Source.of_file(self.tokenization / TEST)
        return Source.of_file(gold.with_suffix(".txt"))


class Score(_OnTestSet):
    rule = "score"
    experiment: str
    test_set: str
    predictions: Path

    def run(self, output: Path, threads: int) -> None:
        from elmolex.evaluation.scoring import Evaluation, validation_errors

        manifest = folder.read_manifest(self.model)
        headline = "UPOS" if manifest.tags_only else "LAS"
        scores: dict[str, dict[str, float]] = {}
        errors: dict[str, int] = {}
        for kind, gold in self.kinds.items():
            path = self.predictions / f"{kind}.conllu"
            scores[kind] = Evaluation(self.corpus / gold, path, trees=not manifest.tags_only).f1()
            log.info("%s: %s %.2f", kind, headline, scores[kind][headline])
            if not manifest.tags_only:
                errors[kind] = len(found := validation_errors(path))
                if found:
                    log.warning("%s has %d validation error(s): %s", path, len(found), found[0])
        speeds = json.loads((self.predictions / _SPEED).read_bytes())
        record: dict[str, Any] = {
            "format_version": FORMAT_VERSION,
            "experiment": self.experiment,
            "system": manifest.system,
            "treebank": manifest.treebank,
            "test_set": self.test_set,
            **{key: scores.get(kind) for kind, key in METRIC_KEYS.items()},
            "validation_errors": errors,
            "words_per_cpu_second": speeds.get(next(iter(self.kinds))),
            "commit": provenance.commit(),
            **manifest.provenance,
            "settings": manifest.settings,
        }
        # No job that led to a borrowed or named model has read this treebank.
        read = provenance.summarise(list(filter(None, (self.corpus, self.tokenization))))
        for key in ("data_checksums", "outside_resources"):
            record[key] |= read[key]
        output.write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
