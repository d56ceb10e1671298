"""From predictions to a score file."""

import logging
from pathlib import Path
from typing import Any

from elmolex.evaluation.breakdown import stored_errors
from elmolex.evaluation.counts import stored_counts
from elmolex.evaluation.score_file import (
    CV,
    GOLD_SEGMENTATION,
    METRIC_KEYS,
    read_score,
    write_score,
)
from elmolex.experiments.stages import downstream, provenance
from elmolex.experiments.stages.base import DEV, Stage
from elmolex.experiments.stages.code import joined_code, package_fingerprint
from elmolex.experiments.stages.held_out import FOLD_SCORES
from elmolex.experiments.stages.model_card import add_scores
from elmolex.experiments.stages.overlap import found_in, share_of_words
from elmolex.experiments.stages.timing import Timing
from elmolex.formats.conllu import read_conllu
from elmolex.formats.files import read_json
from elmolex.store.folder import read_manifest

log = logging.getLogger(__name__)


class Score(Stage):
    rule, suffixes = "score", (".json",)
    predictions: tuple[Path, ...]
    """Each is named after its kind. The first is the headline."""
    gold: tuple[Path, ...]
    model: Path | None = None
    """One of ours. An external system is described by `record` and `jobs` alone."""
    jobs: tuple[Path, ...]
    """Those that checked the scored data, and that trained an external system."""
    corpora: tuple[Path, ...] = ()
    """All that the model was trained on, as far as the run knows."""
    manifests: tuple[Path, ...] = ()
    """Of the models that were handed in to its training."""
    dev_of: Path | None = None
    """The corpus whose dev set is scored, unless a teacher has trained on that."""
    held_out_of: Path | None = None
    """The corpus of whose training set a tenth was not trained on."""
    folds: tuple[Path, ...] = ()
    """The jobs that scored the folds of a cross-validation."""
    curve: tuple[Path, ...] = ()
    """Those that scored the models of a learning curve, where there are no folds."""
    downstream: tuple[Path, ...] = ()
    record: dict[str, Any]
    """The keys that are known before the run."""

    def execute(self, output: Path, threads: int) -> None:
        timing, trees = Timing.of(self.predictions[0]), True
        if timing.failure:
            write_score(output, self.record | {"failure": timing.failure})
            return
        read = provenance.summarise(self.jobs)
        if self.model:
            manifest = read_manifest(self.model)
            trees = not manifest.tags_only
            made = manifest.provenance | {"settings": manifest.settings}
            made.pop("treebanks", None)
            made["pretrained"] = manifest.pretrained
            # No job that led to a borrowed or named model has read this treebank.
            for key in ("data_checksums", "outside_resources"):
                made[key] |= read[key]
        else:
            made = _of_external_system(read, timing)
        record = {
            **self.record,
            **self._scores(trees),
            "words_per_cpu_second": timing.words_per_cpu_second,
            "timed": "process",
            "precision": timing.precision,
            "commit": provenance.commit(),
            "code": package_fingerprint(),
        }
        for job in self.downstream:
            record |= read_json(job / downstream.SCORES)
        if self.curve:
            record["by_training_size"] = [read_json(job / FOLD_SCORES) for job in self.curve]
        record |= self._cross_validation() | made | self._overlap()
        timings = (Timing.of(prediction).modules for prediction in self.predictions)
        code = made.get("modules", {}), read["modules"], *timings, self.code()
        record["modules"] = joined_code(code)
        if self.held_out_of:
            record["train_sentences"] -= sum(1 for _ in read_conllu(self.held_out_of / DEV))
        write_score(output, record)
        if self.model:
            add_scores(self.model, read_score(output))

    def _overlap(self) -> dict[str, Any]:
        splits = (
            prediction.stem.removesuffix(GOLD_SEGMENTATION) for prediction in self.predictions
        )
        seen, unchecked = {}, set(self.record.get("unchecked", ()))
        for split, gold in dict(zip(splits, self.gold, strict=True)).items():
            sentences = list(read_conllu(gold))
            # A fold's models train on no copy of its sentences.
            corpora = () if split == CV else self.corpora
            dev_of = self.dev_of if gold.name == DEV else None
            found = found_in(sentences, corpora, self.manifests, dev_of)
            unchecked.update(name for name, one in found if one is None)
            marks = [one for _, one in found if one is not None]
            if self.corpora or marks:
                chosen = map(any, zip(*marks, strict=True))
                seen[split] = round(share_of_words(sentences, chosen), 2)
        return {"seen": seen, "unchecked": sorted(unchecked)}

    def _cross_validation(self) -> dict[str, Any]:
        scores = [read_json(fold / FOLD_SCORES) for fold in self.folds]
        found = {
            "folds": [one for one in scores if one["share"] == 1],
            "learning_curve": [one for one in scores if one["share"] < 1],
        }
        return {"cross_validation": found} if scores else {}

    def _scores(self, trees: bool) -> dict[str, Any]:
        from elmolex.evaluation.scoring import Evaluation, validation_errors

        found: dict[str, Any] = {
            key: None for kind, key in METRIC_KEYS.items() if not kind.startswith(CV)
        }
        headline, errors, counts, by_class = "LAS" if trees else "UPOS", {}, {}, {}
        for path, gold in zip(self.predictions, self.gold, strict=True):
            kind, evaluation = path.stem, Evaluation(gold, path, trees=trees)
            found[METRIC_KEYS[kind]], counts[kind] = evaluation.f1(), stored_counts(evaluation)
            by_class[kind] = stored_errors(evaluation.alignment(), trees)
            log.info("%s: %s %.2f", kind, headline, found[METRIC_KEYS[kind]][headline])
            if trees:
                errors[kind] = len(faults := validation_errors(path))
                if faults:
                    log.warning("%s has %d validation error(s): %s", path, len(faults), faults[0])
        return found | {"validation_errors": errors, "sentence_counts": counts, "errors": by_class}


def _of_external_system(read: dict[str, Any], timing: Timing) -> dict[str, Any]:
    """Only its own commands count as its time, and what it stands on is not known."""
    seconds = read["training_cpu_seconds_by_rule"].get("external_train")
    return {
        "data_checksums": read["data_checksums"],
        "training_cpu_seconds": seconds,
        "hardware": list(filter(None, [timing.processor])),
    }
