"""The stages that fetch treebanks, lexicons and vectors."""

import gzip
import logging
import re
import shutil
import tarfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Self

from elmolex.errors import ElmolexError
from elmolex.experiments.stages.base import Stage
from elmolex.formats.files import sha256
from elmolex.treebanks.fetching import Damaged, Unfit, fetch
from elmolex.treebanks.releases import licence_in

log = logging.getLogger(__name__)
# A training file that is too large for GitHub comes in parts, such as cs_pdt-ud-train-c.conllu.
_SPLIT = re.compile(r"(\w+-ud-(?:train|dev|test))(?:-[\w-]+)?\.conllu")
_NOTICES = ("LICENSE.txt", "README.md", "README.txt")


class Download(Stage):
    url: str
    other_urls: tuple[str, ...] = ()
    """Tried in turn when `url` fails."""

    @property
    def urls(self) -> list[str]:
        return [self.url, *self.other_urls]


class DownloadTreebank(Download):
    """From the archive of a repository at a release's tag."""

    rule = "download_treebank"
    wanted: str
    checksums: dict[str, str] = {}
    """Of the files that must be there, by name; empty where it is not known."""

    @classmethod
    def of(cls, templates: Iterable[str], names: Sequence[str], tag: str, **fields: object) -> Self:
        """At each address, under each of the names that its repository has had."""
        filled = (t.replace("{repository}", name) for t in templates for name in names)
        url, *others = dict.fromkeys(one.replace("{release}", tag) for one in filled)
        return cls.model_validate({"url": url, "other_urls": others, **fields})

    def run(self, output: Path, threads: int) -> None:
        remedy = "set ud_root to a folder that has it"
        fetch(self.urls, partial(self._unpack, output), self.wanted, remedy)
        log.info("%s: licence %s", self.wanted, licence_in(output) or "as in its LICENSE.txt")

    def _unpack(self, output: Path, archive: Path) -> None:
        with archive.open("rb") as start:
            if start.read(2) != b"\x1f\x8b":
                raise Unfit("it is not a .tar.gz archive")
        # tarfile stops short of gzip's own checksum.
        with gzip.open(archive) as whole:
            whole.seek(0, 2)
        with tarfile.open(archive) as members:
            files = {PurePosixPath(member.name): member for member in members if member.isfile()}
            folder = _treebank_folder(files)
            # An earlier address may have left files of another archive.
            shutil.rmtree(output, ignore_errors=True)
            output.mkdir()
            parts: dict[str, list[str]] = defaultdict(list)
            for name in sorted(path.name for path in files if path.parent == folder):
                if split := _SPLIT.fullmatch(name):
                    parts[f"{split[1]}.conllu"].append(name)
                elif name in _NOTICES:
                    parts[name].append(name)
            for target, names in parts.items():
                # Parts that lie beside the whole file have been joined already.
                joined = (files[folder / name] for name in ([target] if target in names else names))
                _join(list(map(members.extractfile, joined)), output / target)
        for name, checksum in self.checksums.items():
            if name not in parts:
                raise Unfit(f"it lacks {name}")
            if checksum and sha256(output / name) != checksum:
                raise Damaged(f"{name} has the wrong checksum")


def _treebank_folder(files: Iterable[PurePosixPath]) -> PurePosixPath:
    """The uppermost with treebank files. Those below it, as in `not-to-release`, are drafts."""
    folders = {path.parent for path in files if _SPLIT.fullmatch(path.name)}
    if not (folders := {folder for folder in folders if ".." not in folder.parts}):
        raise Unfit("it holds no file such as ga_idt-ud-train.conllu")
    depth = min(len(folder.parts) for folder in folders)
    first, *others = sorted(folder for folder in folders if len(folder.parts) == depth)
    if others:
        raise Unfit(f"it holds more than one treebank, in {first} and {others[0]}")
    return first


class DownloadLexicon(Download):
    """The largest of the collection's lexicons that match.

    A pattern with a `*` may match none, and the file is then empty. A lexicon's name must match.
    """

    rule = "download_lexicon"
    pattern: str

    def run(self, output: Path, threads: int) -> None:
        remedy = "set lexicon_dir to a folder of lexicons, or download to []"
        fetch(self.urls, partial(self._unpack, output), self.pattern, remedy)

    def _unpack(self, output: Path, archive: Path) -> None:
        with zipfile.ZipFile(archive) as members:
            if not any(name.endswith(".conllul") for name in members.namelist()):
                raise Unfit("it holds no lexicon, which would end in .conllul")
            matching = [
                member
                for member in members.infolist()
                if fnmatchcase(PurePosixPath(member.filename).name, self.pattern)
            ]
            if not matching and "*" not in self.pattern:
                raise ElmolexError(
                    f"{self.url} has no {self.pattern}; set lexicon_dir to a folder that has it, "
                    "or name another file, or null, as the treebank's `lexicon` under `data`"
                )
            chosen = sorted(matching, key=lambda member: member.file_size)[-1:]
            _join([members.open(member) for member in chosen], output)
        if chosen:
            log.info(chosen[0].filename)
        else:
            log.warning("the collection has no %s, so no lexicon is used", self.pattern)


class DownloadVectors(Download):
    """They take gigabytes, so the output is a link into the cache."""

    rule = "download_vectors"

    def execute(self, output: Path, threads: int) -> None:
        remedy = "set vectors_dir to a folder of vectors, or download to []"
        fetch(self.urls, partial(self._link, output), output.name, remedy)

    def _link(self, output: Path, vectors: Path) -> None:
        with vectors.open("rb") as lines:
            announced = lines.readline(100).partition(b" ")[0]
            if announced != str(count := sum(1 for _ in lines)).encode():
                raise Damaged(f"it holds {count} vectors, not the number on its first line")
        output.parent.mkdir(parents=True, exist_ok=True)
        output.unlink(missing_ok=True)
        output.symlink_to(vectors)


def _join(sources: list[IO[bytes] | None], target: Path) -> None:
    with target.open("wb") as stream:
        for source in filter(None, sources):
            shutil.copyfileobj(source, stream)
