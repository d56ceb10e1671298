"""From predictions to a score file, and from there to the tracked scores."""

import logging
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from elmolex.corpus.files import read_json, written_whole
from elmolex.errors import ElmolexError
from elmolex.evaluation.counts import stored_counts
from elmolex.evaluation.cross_validation import CrossValidation, FoldScores
from elmolex.evaluation.score_file import CV, METRIC_KEYS, ScoreFile, read_score, write_score
from elmolex.inference.folder import read_manifest
from elmolex.progress import MILESTONE
from elmolex.stages import negation, provenance
from elmolex.stages.base import Stage
from elmolex.stages.code import package_fingerprint
from elmolex.stages.cross_validation import FOLD_SCORES
from elmolex.stages.model_card import add_scores
from elmolex.stages.timing import Timing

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
    folds: tuple[Path, ...] = ()
    """The jobs that scored the folds of a cross-validation."""
    negation: Path | None = None
    record: dict[str, Any]
    """The keys that are known before the run."""

    def execute(self, output: Path, threads: int) -> None:
        timing, trees = Timing.of(self.predictions[0]), True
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
            "precision": timing.precision,
            "commit": provenance.commit(),
            "code": package_fingerprint(),
        }
        if self.negation:
            record["negation"] = read_json(self.negation / negation.SCORES)
        write_score(output, record | self._cross_validation() | made)
        if self.model:
            add_scores(self.model, read_score(output))

    def _cross_validation(self) -> dict[str, Any]:
        if not self.folds:
            return {}
        scores = [
            FoldScores.model_validate_json((f / FOLD_SCORES).read_bytes()) for f in self.folds
        ]
        found = CrossValidation(
            folds=[one for one in scores if one.share == 1],
            learning_curve=[one for one in scores if one.share < 1],
        )
        return {"cross_validation": found.model_dump()}

    def _scores(self, trees: bool) -> dict[str, Any]:
        from elmolex.evaluation.scoring import Evaluation, validation_errors

        found: dict[str, Any] = {
            key: None for kind, key in METRIC_KEYS.items() if not kind.startswith(CV)
        }
        headline, errors, counts = "LAS" if trees else "UPOS", {}, {}
        for path, gold in zip(self.predictions, self.gold, strict=True):
            kind, evaluation = path.stem, Evaluation(gold, path, trees=trees)
            found[METRIC_KEYS[kind]], counts[kind] = evaluation.f1(), stored_counts(evaluation)
            log.info("%s: %s %.2f", kind, headline, found[METRIC_KEYS[kind]][headline])
            if trees:
                errors[kind] = len(faults := validation_errors(path))
                if faults:
                    log.warning("%s has %d validation error(s): %s", path, len(faults), faults[0])
        return found | {"validation_errors": errors, "sentence_counts": counts}


def _of_external_system(read: dict[str, Any], timing: Timing) -> dict[str, Any]:
    """Only its own commands count as its time, and what it stands on is not known."""
    seconds = read["training_cpu_seconds_by_rule"].get("external_train")
    return {
        "data_checksums": read["data_checksums"],
        "training_cpu_seconds": seconds,
        "hardware": list(filter(None, [timing.processor])),
    }


class Record(Stage):
    """It has no output that Snakemake knows of, as a failed job must not delete tracked scores."""

    rule = "record"
    scores: tuple[Path, ...]
    folder: str

    def execute(self, output: Path, threads: int) -> None:
        targets = {path: Path(self.folder, path.parent.name, path.name) for path in self.scores}
        for path, target in targets.items():
            _refuse_other_data(read_score(path), target)
        for path, target in targets.items():
            with written_whole(target) as partial:
                shutil.copyfile(path, partial)
        log.info("%d score(s) are recorded in %s", len(targets), self.folder, extra=MILESTONE)


def _refuse_other_data(new: ScoreFile, target: Path) -> None:
    """It replaces no score from other data, and joins none from another test set of its name."""
    if target.exists() and _data_of(read_score(target)) != _data_of(new):
        raise other_data(target)
    for path in _rivals(target):
        if (old := read_score(path)).split == new.split and old.has_data_of(new) is False:
            raise other_data(path)


def refuse_other_files(checksums: Mapping[str, str], target: Path) -> None:
    """What can be told before a run, from the checksums of a treebank's own files by name."""
    for path in _rivals(target):
        recorded = read_score(path).data_checksums
        # Other systems need only have the same test set, and only UD's names say which file it is.
        names = [n for n in checksums if "-ud-" in n and (path == target or "-ud-test" in n)]
        if any(recorded.get(name, checksums[name]) != checksums[name] for name in names):
            raise other_data(path)


def other_data(recorded: Path) -> ElmolexError:
    return ElmolexError(
        f"{recorded} was made on other data, so nothing is recorded. Give this run a name of its "
        f"own with `experiment`, which is now {recorded.parts[-3]}; or delete that file"
    )


def _rivals(target: Path) -> Iterable[Path]:
    """The recorded scores of every system and seed on the same test set."""
    return sorted(
        path for system in target.parents[1].glob("*") if (path := system / target.name).is_file()
    )


def _data_of(score: ScoreFile) -> set[str]:
    """Version 1 also lists the test files of a transfer's sources, which nothing read."""
    return {
        checksum
        for name, checksum in score.data_checksums.items()
        if not name.endswith("-ud-test.conllu") or name.startswith(f"{score.scored_set}-")
    }
