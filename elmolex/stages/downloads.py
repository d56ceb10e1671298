"""The stages that fetch treebanks, lexicons and vectors."""

import gzip
import logging
import re
import shutil
import tarfile
import zipfile
from collections import defaultdict
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from elmolex.corpus.files import sha256
from elmolex.stages.base import Stage
from elmolex.treebanks.fetching import Damaged, fetch
from elmolex.treebanks.releases import licence_in

log = logging.getLogger(__name__)
# A training file that is too large for GitHub comes in parts, such as cs_pdt-ud-train-c.conllu.
_SPLIT = re.compile(r"[^/]+/(\w+-ud-(?:train|dev|test))(?:-[\w-]+)?\.conllu")
_NOTICE = re.compile(r"[^/]+/(LICENSE\.txt|README\.md|README\.txt)")


class DownloadTreebank(Stage):
    """From the archive of a repository at a release's tag."""

    rule = "download_treebank"
    url: str
    wanted: str
    checksums: dict[str, str] = {}
    """Of the files that must be there, by name; empty where it is not known."""

    def run(self, output: Path, threads: int) -> None:
        output.mkdir()
        remedy = "set ud_root to a folder that has it"
        fetch(self.url, partial(self._unpack, output), self.wanted, remedy)
        log.info("licence: %s", licence_in(output) or "see the treebank's LICENSE.txt")

    def _unpack(self, output: Path, archive: Path) -> None:
        # tarfile stops short of gzip's own checksum.
        with gzip.open(archive) as whole:
            whole.seek(0, 2)
        with tarfile.open(archive) as members:
            parts: dict[str, list[str]] = defaultdict(list)
            for name in sorted(member.name for member in members if member.isfile()):
                if split := _SPLIT.fullmatch(name):
                    parts[f"{split[1]}.conllu"].append(name)
                elif notice := _NOTICE.fullmatch(name):
                    parts[notice[1]].append(name)
            for target, names in parts.items():
                _join([members.extractfile(name) for name in names], output / target)
        if not any(output.glob("*.conllu")):
            raise Damaged("it holds no treebank file")
        for name, checksum in self.checksums.items():
            if name not in parts:
                raise Damaged(f"it lacks {name}")
            if checksum and sha256(output / name) != checksum:
                raise Damaged(f"{name} has the wrong checksum")


class DownloadLexicon(Stage):
    """The largest of the collection's lexicons that match. With none, the file is empty."""

    rule = "download_lexicon"
    url: str
    pattern: str

    def run(self, output: Path, threads: int) -> None:
        remedy = "set lexicon_dir to a folder of lexicons, or download to []"
        fetch(self.url, partial(self._unpack, output), self.pattern, remedy)

    def _unpack(self, output: Path, archive: Path) -> None:
        with zipfile.ZipFile(archive) as members:
            matching = [
                member
                for member in members.infolist()
                if fnmatchcase(PurePosixPath(member.filename).name, self.pattern)
            ]
            chosen = sorted(matching, key=lambda member: member.file_size)[-1:]
            _join([members.open(member) for member in chosen], output)
        log.info(chosen[0].filename if chosen else "UDLexicons has nothing for this language")


class DownloadVectors(Stage):
    """They take gigabytes, so the output is a link into the cache."""

    rule = "download_vectors"
    url: str

    def execute(self, output: Path, threads: int) -> None:
        remedy = "set vectors_dir to a folder of vectors, or download to []"
        fetch(self.url, partial(self._link, output), output.name, remedy)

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
