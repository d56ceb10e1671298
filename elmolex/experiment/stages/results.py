"""From trained parts to a model folder, its predictions and its scores."""

import json
import logging
import shutil
from pathlib import Path
from typing import Any

from elmolex.corpus.conllu import read_conllu
from elmolex.corpus.files import written_whole
from elmolex.experiment import provenance
from elmolex.experiment.stages.base import DEV, NETWORK, REFINEMENT, TEST, TRANSFORMER, Stage
from elmolex.experiment.summary import Summary
from elmolex.inference import folder
from elmolex.inference.annotator import Annotator, Compute
from elmolex.inference.documents import Options, Source, annotate_documents, write_documents
from elmolex.network.settings import TransformerSettings
from elmolex.segmentation.settings import Refinement
from elmolex.segmentation.udpipe_training import Component, train_udpipe

log = logging.getLogger(__name__)
SCORE_FORMAT_VERSION = 1
PREDICTIONS = {
    "test": TEST,
    "test-gold-segmentation": TEST,
    "dev": DEV,
}
"""Each kind of prediction, with its gold file."""


class AssembleModel(Stage):
    rule = "assemble_model"
    manifest: folder.Manifest
    udpipe_tokenizer: Path
    udpipe_tagger: Path | None = None
    udpipe_parser: Path | None = None
    tagger: Path | None = None
    parser: Path | None = None
    lexicon: Path | None = None
    vectors: Path | None = None
    transformer: Path | None = None
    boundaries: Path | None = None
    jobs: tuple[Path, ...] = ()
    """Every job that led to the model."""

    def run(self, output: Path, threads: int) -> None:
        output.mkdir()
        trained: dict[Component, Path | None] = {
            "tokenizer": self.udpipe_tokenizer,
            "tagger": self.udpipe_tagger,
            "parser": self.udpipe_parser,
        }
        parts = {name: job / folder.UDPIPE for name, job in trained.items() if job}
        (output / folder.UDPIPE).write_bytes(train_udpipe([], [], {}, parts))
        for job, name in ((self.tagger, folder.TAGGER), (self.parser, folder.PARSER)):
            if job:
                shutil.copytree(job / NETWORK, output / name)
        for job, name in ((self.lexicon, folder.LEXICON), (self.vectors, folder.VECTORS)):
            if job:
                shutil.copyfile(job / name, output / name)
        made_by = self.manifest.provenance | provenance.summarise(self.jobs)
        found: dict[str, Any] = {"provenance": made_by}
        if self.transformer:
            stored = (self.transformer / TRANSFORMER).read_bytes()
            found["transformer"] = pinned = TransformerSettings.model_validate_json(stored)
            name = pinned.folder.name if pinned.folder else pinned.model
            made_by["outside_resources"][name] = pinned.revision
        if self.boundaries:
            stored = (self.boundaries / REFINEMENT).read_bytes()
            found["refinement"] = Refinement.model_validate_json(stored)
            made_by["refinement"] = found["refinement"].model_dump()
            if (segmenter := self.boundaries / folder.SEGMENTER).exists():
                shutil.copytree(segmenter, output / folder.SEGMENTER)
        folder.write_manifest(output, self.manifest.model_copy(update=found))


class Predict(Stage):
    rule = "predict"
    model: Path
    corpus: Path
    kinds: tuple[str, ...]

    def run(self, output: Path, threads: int) -> None:
        output.mkdir()
        annotator = Annotator(self.model, Compute(threads=threads))
        for kind in self.kinds:
            gold = self.corpus / PREDICTIONS[kind]
            if kind.endswith("gold-segmentation"):
                bare = (sentence.without_annotation().to_conllu() for sentence in read_conllu(gold))
                source = Source(bare, "conllu", str(gold))
            else:
                source = Source.of_file(gold.with_suffix(".txt"))
            annotated = annotate_documents(annotator, [source], Options())
            write_documents(annotated, output / f"{kind}.conllu", "conllu")


class Score(Stage):
    rule = "score"
    experiment: str
    model: Path
    corpus: Path
    predictions: Path

    def run(self, output: Path, threads: int) -> None:
        from elmolex.experiment.scoring import Evaluation, validation_errors

        scores: dict[str, dict[str, float]] = {}
        errors: dict[str, int] = {}
        for kind, gold in PREDICTIONS.items():
            if (path := self.predictions / f"{kind}.conllu").exists():
                scores[kind] = Evaluation(self.corpus / gold, path).f1()
                found = validation_errors(path)
                errors[kind] = len(found)
                log.info("%s: LAS %.2f", kind, scores[kind]["LAS"])
                if found:
                    log.warning("%s has %d validation error(s): %s", path, len(found), found[0])
        manifest = folder.read_manifest(self.model)
        record: dict[str, Any] = {
            "format_version": SCORE_FORMAT_VERSION,
            "experiment": self.experiment,
            "system": manifest.system,
            "treebank": manifest.treebank,
            "metrics": scores.get("test"),
            "gold_segmentation_metrics": scores.get("test-gold-segmentation"),
            "dev_metrics": scores.get("dev"),
            "validation_errors": errors,
            "commit": provenance.commit(),
            **manifest.provenance,
            "settings": manifest.settings,
        }
        # No job that led to a borrowed or named model has read this treebank.
        record["data_checksums"] |= provenance.summarise([self.corpus])["data_checksums"]
        output.write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")


class Summarise(Stage):
    rule = "summarise"
    scores: tuple[Path, ...]

    def run(self, output: Path, threads: int) -> None:
        output.write_bytes(Summary(self.scores).to_tsv().encode())


class Record(Stage):
    """Its output is not the rule's: a failed job must not delete tracked scores."""

    rule = "record"
    scores: tuple[Path, ...]

    def execute(self, output: Path, threads: int) -> None:
        for path in self.scores:
            with written_whole(target := output / path.parent.name / path.name) as partial:
                shutil.copyfile(path, partial)
            log.info("recorded %s", target)
