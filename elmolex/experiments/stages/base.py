"""What all stages share."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

from pydantic import BaseModel

from elmolex.experiments.stages import provenance
from elmolex.experiments.stages.code import fingerprint
from elmolex.formats.files import sha256, written_whole
from elmolex.processes import cpu_seconds
from elmolex.progress import Progress
from elmolex.strict import Strict

TRAIN, DEV, TEST = "train.conllu", "dev.conllu", "test.conllu"
"""A corpus folder. `DEV` selects models: it is the dev set, or a tenth held out of `TRAIN`.
`TEST` lies in a folder of its own, which no training job reads: it is the test set or, with
`evaluate_on: dev`, the dev set."""
NETWORK = "network"
TRANSFORMER, REFINEMENT, TEACHER = "transformer.json", "refinement.json", "teacher.json"


class Stage(Strict):
    """A job. Each path among its fields is an input, and the other fields are its settings."""

    rule: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]] = ()
    """Of the files that it writes side by side under one name. The first is the main output."""

    def code(self) -> dict[str, str]:
        """Its module, with the fingerprint of that as it is now."""
        return {(module := type(self).__module__): fingerprint(module)}

    def inputs(self) -> list[Path]:
        return list(dict.fromkeys(paths_in(self)))

    def named_files(self) -> list[Path]:
        """Outside files that its settings name, whose contents count as those of an input do."""
        return []

    def check_replaceable(self, output: Path) -> None:
        """Refuse if something of the user's would go with the old output."""

    def progress_in(self, line: str) -> Progress | None:
        """For a library that tells its progress only by printing it."""
        return None

    def execute(self, output: Path, threads: int) -> None:
        with written_whole(output) as partial:
            self.run(partial, threads)

    def run(self, output: Path, threads: int) -> None:
        raise NotImplementedError


class TrainingStage(Stage):
    """A job on the way to a model. It fills a folder, and records there how it ran.

    The files in a field `scored` are read only to leave their sentences out, and are not recorded.
    """

    def credits(self) -> Sequence[BaseModel]:
        """Those of the treebanks that it brings into a model."""
        return []

    def execute(self, output: Path, threads: int) -> None:
        with self._recorded(output, threads) as partial:
            self.run(partial, threads)

    @contextmanager
    def _recorded(
        self, output: Path, threads: int, clock: Callable[[], float] = cpu_seconds
    ) -> Iterator[Path]:
        record = provenance.JobRecord.of(self, threads, 0)
        with written_whole(output) as partial:
            partial.mkdir()
            yield partial
            # An empty file stands for a lexicon that the downloaded collection lacks.
            read = [path for path in self.inputs() if path.is_file() and path.stat().st_size]
            scored = set(paths_in(getattr(self, "scored", ())))
            checksums = checksums_by_name([path for path in read if path not in scored])
            found = {"gpu": provenance.gpu(), "cpu_seconds": clock(), "checksums": checksums}
            credits = [one.model_dump() for one in self.credits()]
            record.model_copy(update=found | {"treebanks": credits}).save(partial)


def unfinished_folder(output: Path) -> Path:
    """For a job's checkpoint and progress. Snakemake deletes the output of a job that fails."""
    return output.with_name(f"{output.name}.unfinished")


def checksums_by_name(files: list[Path], sha256: Callable[[Path], str] = sha256) -> dict[str, str]:
    """By name, and by folder too where files share one."""
    names = [path.name for path in files]
    return {"/".join(p.parts[-2:]) if names.count(p.name) > 1 else p.name: sha256(p) for p in files}


def paths_in(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, BaseModel):
        for _, field in value:
            yield from paths_in(field)
    elif isinstance(value, tuple):
        for item in value:
            yield from paths_in(item)
