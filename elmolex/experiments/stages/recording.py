"""Keeping the recorded scores of an experiment at one state of it."""

import logging
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from elmolex.errors import ElmolexError
from elmolex.evaluation.score_file import ScoreFile, read_score, write_score
from elmolex.experiments.stages.base import Stage
from elmolex.experiments.stages.code import fingerprint
from elmolex.formats.files import written_whole
from elmolex.progress import MILESTONE
from elmolex.store.upgrades import SCORE_FORMAT

log = logging.getLogger(__name__)
_OUTDATED_ADVICE = (
    "To make them again, add --config redo_outdated=true; "
    "to record them as they are, record_outdated=true"
)


class Record(Stage):
    """It has no output that Snakemake knows of, as a failed job must not delete tracked scores."""

    rule = "record"
    scores: tuple[Path, ...]
    folder: str
    systems: tuple[str, ...] = ()
    """Those of the config."""
    retire: tuple[str, ...] = ()
    outdated: bool = False
    """Whether results of other code are taken."""
    keeps_settings: bool = False
    """Whether a system must have the settings that it is recorded with."""
    makes_tables: bool = False

    def execute(self, output: Path, threads: int) -> None:
        self.record(self.scores, {})

    def record(self, scores: Iterable[Path], failures: Mapping[Path, Mapping[str, Any]]) -> None:
        """Both are by a score's path in the run. Nothing changes if anything is refused."""
        new = {path: read_score(path) for path in scores}
        for path, score in new.items():
            if not self.outdated and any(fingerprint(m) != c for m, c in score.modules.items()):
                raise ElmolexError(f"{path} comes from other code. {_OUTDATED_ADVICE}")
        new |= {path: planned_score(failure) for path, failure in failures.items()}
        self.check(new)
        if unknown := sorted({*self.retire} - _names_in(self._recorded())):
            log.warning("retire: %s has no scores of %s", self.folder, ", ".join(unknown))
        retired = [*self._asked_to_retire(), *self._superseded(new)]
        for path in dict.fromkeys(retired):
            log.info("%s is moved to %s", path, self._set_aside(path), extra=MILESTONE)
        for path in new:
            if path in failures:
                write_score(self._target(path), failures[path])
            else:
                with written_whole(self._target(path)) as partial:
                    shutil.copyfile(path, partial)
        lost = sum(bool(score.failure) for score in new.values())
        failed = f" and {lost} failure(s)" if lost else ""
        message = f"{len(new) - lost} score(s){failed} are recorded in {self.folder}"
        log.info("%s", message, extra=MILESTONE)
        if others := sorted({_system_of(path) for path in self._recorded()} - {*self.systems}):
            message = "%s also has %s, which this config lacks; to drop: --config retire=%s"
            log.info(message, self.folder, ", ".join(others), ",".join(others), extra=MILESTONE)
        if self.makes_tables:
            from elmolex.reports.rebuild import rebuild

            rebuild(Path(self.folder).parents[1])

    def check(self, new: Mapping[Path, ScoreFile]) -> None:
        """Refuse what would not fit the recorded scores, by as much as is known of the new ones."""
        targets = {self._target(path): score for path, score in new.items()}
        if kept := next((name for name in self.retire if name in _names_in(targets)), None):
            raise ElmolexError(f"retire: this run would record {kept} again; take it out first")
        retired = set(self._asked_to_retire())
        recorded = {path: read_score(path) for path in self._recorded() if path not in retired}
        by_name: dict[str, list[Path]] = defaultdict(list)
        for path in recorded:
            by_name[path.name].append(path)
        for target, score in targets.items():
            for path in by_name[target.name]:
                if _has_other_data(score, recorded[path], path == target):
                    raise _refusal(path, "was made on other data")
        by_system = {score.system: score for score in targets.values()}
        baseline = next((score.baseline for score in targets.values()), None)
        for path, old in recorded.items():
            score_of_system = by_system.get(old.system) if self.keeps_settings else None
            if score_of_system and (keys := score_of_system.other_settings(old)):
                raise _refusal(path, f"was made with other settings, such as {keys[0]}")
            if path not in targets and baseline and old.baseline not in (None, baseline):
                raise ElmolexError(
                    f"{path} has the baseline {old.baseline}, and this run {baseline}, so nothing "
                    "is recorded. Record every system and treebank with the new one, or `retire` it"
                )

    def _superseded(self, new: Mapping[Path, ScoreFile]) -> Iterator[Path]:
        """A system's recorded seeds on a test set go when it is recorded in another state."""
        targets = {self._target(path): score for path, score in new.items()}
        by_result: dict[tuple[str, str], list[ScoreFile]] = defaultdict(list)
        for path, score in targets.items():
            by_result[_system_of(path), path.name].append(score)
        for path in self._recorded():
            if seeds := by_result.get((_system_of(path), path.name)):
                old = read_score(path)
                is_lost = path in targets and targets[path].failure and not old.failure
                if is_lost or any(score.differs_from(old) for score in seeds):
                    yield path

    def _asked_to_retire(self) -> Iterator[Path]:
        for path in self._recorded():
            if _names_in([path]).intersection(self.retire):
                yield path

    def _set_aside(self, path: Path) -> Path:
        folder = Path(self.folder)
        retired = folder.parent.with_name("retired") / folder.name / path.parent.name
        places = (retired / f"{path.stem}.{number}.json" for number in count(1))
        retired.mkdir(parents=True, exist_ok=True)
        return path.rename(next(place for place in places if not place.exists()))

    def _recorded(self) -> list[Path]:
        return sorted(Path(self.folder).glob("*/*.json"))

    def _target(self, score: Path) -> Path:
        return Path(self.folder, score.parent.name, score.name)


def planned_score(record: Mapping[str, Any]) -> ScoreFile:
    """From the keys that are known without the result."""
    return ScoreFile.model_validate({"format_version": SCORE_FORMAT, **record})


def _system_of(score: Path) -> str:
    return score.parent.name.partition("@")[0]


def _names_in(scores: Iterable[Path]) -> set[str]:
    """Of their systems and treebanks."""
    return {name for path in scores for name in (_system_of(path), *path.stem.split("@"))}


def _has_other_data(new: ScoreFile, old: ScoreFile, replaces: bool) -> bool:
    """A score replaces none from other treebank files, and joins none from another test set."""
    if old.failure:
        return False
    if new.by_kind:
        if replaces:
            return new.treebank_files != old.treebank_files
        return new.split == old.split and new.has_data_of(old) is False
    # Before the run only the treebank's own files are known, and only UD's names tell them apart.
    known = {
        n: c for n, c in new.data_checksums.items() if ("-ud-" if replaces else "-ud-test") in n
    }
    return any(old.data_checksums.get(name, known[name]) != known[name] for name in known)


def _refusal(recorded: Path, cause: str) -> ElmolexError:
    return ElmolexError(
        f"{recorded} {cause}, so nothing is recorded. Give this run a name of its own with "
        f"`experiment`, which is now {recorded.parts[-3]}; or delete that file"
    )
