"""The release that a run takes its treebanks from: the folder `ud_root`, or else `ud_release`."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from elmolex.errors import ElmolexError, unknown_name
from elmolex.experiments.config.experiment import Config
from elmolex.experiments.planning.jobs import Jobs
from elmolex.experiments.stages import downloads
from elmolex.experiments.stages.downloads import DownloadTreebank
from elmolex.languages import ud_history
from elmolex.treebanks import resuming
from elmolex.treebanks.catalogue import CATALOGUE_RELEASE, Entry, read_checksums
from elmolex.treebanks.fetching import NotPublished
from elmolex.treebanks.releases import REPOSITORY, Released, release_named_by, treebanks_in

log = logging.getLogger(__name__)
_DOWNLOADS_AT_ONCE = 4
_CATALOGUE_VERSION = ud_history.version_of(CATALOGUE_RELEASE)


class Release:
    def __init__(self, config: Config, catalogue: dict[str, Entry], jobs: Jobs) -> None:
        self._config, self._catalogue, self._jobs = config, catalogue, jobs
        root = config.ud_root
        self.tag = release_named_by(root) if root else config.ud_release
        self._downloads = bool(self.tag) and not root
        self._listed = ud_history.listed_in(self.tag) if self.tag else {}
        self.found = treebanks_in(root)
        """By code: those in the folder, or those that have been asked for so far."""
        if self._downloads and self.tag == CATALOGUE_RELEASE:
            self.found = {code: self._catalogued(entry) for code, entry in catalogue.items()}
        self._codes = {one.folder: code for code, one in reversed(self.found.items())}
        self._unpublished: dict[str, str] = {}

    @cached_property
    def fits_catalogue(self) -> bool:
        """Whether the groups and sources of 2018 hold: nothing shows that the data is later."""
        if self.tag:
            return ud_history.version_of(self.tag) <= _CATALOGUE_VERSION
        return not any(map(self._is_later, self.found))

    def _is_later(self, code: str) -> bool:
        if entry := self._catalogue.get(code):
            sizes = {"train": entry.train_sentences, "dev": entry.dev_sentences}
            return any(not sizes.get(split, 1) for split in self.found[code].splits)
        listing = ud_history.listings_by_name().get(code)
        return listing is not None and not listing.is_in(CATALOGUE_RELEASE)

    @property
    def names(self) -> set[str]:
        """The codes that can be asked for."""
        return {*self.found, *(self._listed if self._downloads else ())}

    def has(self, code: str) -> bool:
        return code in self.found or (self._downloads and code in self._listed)

    def everything(self) -> list[str]:
        """The codes of all its treebanks, which are fetched if need be."""
        if self._downloads and self.tag:
            if not self._listed:
                raise ElmolexError(f"treebanks: what {self.tag} has is not known; set ud_root")
            if ud_history.version_of(self.tag) > (newest := ud_history.newest_version()):
                message = "%s is taken to have the treebanks of r%s; name newer ones by repository"
                log.warning(message, self.tag, ud_history.dotted(newest))
        self._fetch(self.names, required=False)
        return sorted(set(map(self.code_of, self.names)))

    def in_language(self, language: str) -> list[str]:
        codes = sorted(code for code in self.names if code.partition("_")[0] == language)
        known = set(self._unpublished)
        self._fetch(codes, required=False)
        for repository in sorted(self._unpublished.keys() - known):
            log.warning("%s cannot lend its data: %s", repository, self._unpublished[repository])
        return [code for code in codes if code in self.found]

    def code_of(self, name: str) -> str:
        """`name` is a code or a repository."""
        if name in self.found:
            return name
        self._fetch([name], required=False)
        return name if name in self.found else self._codes.get(name, name)

    def why_lacking(self, name: str) -> str | None:
        """The cause, for a real treebank that this release is known not to have."""
        if name in self.found or name in self._codes:
            return None
        if (repository := self._repository(name)) in self._unpublished:
            return self._unpublished[repository]
        listing = ud_history.listings_by_name().get(name)
        if self.tag and self._listed and listing and not repository:
            return ud_history.why_not_in(self.tag, listing)
        return None

    def _repository(self, name: str) -> str | None:
        """What the release calls it. A repository's later names reach its earlier tags too."""
        if name in self._listed:
            return self._listed[name].repository
        if name in ud_history.read_listings() and self._listed:
            earlier = (listing.repository for listing in self._listed.values())
            return next((one for one in earlier if name in ud_history.repository_names(one)), None)
        if name in self._catalogue and not self._listed:
            return self._catalogue[name].github_name
        return name if REPOSITORY.fullmatch(name) else None

    def fetch(self, names: Iterable[str]) -> None:
        """It is an error if no address has one of these, though the release does."""
        self._fetch(names, required=True)

    def _fetch(self, names: Iterable[str], required: bool) -> None:
        """What the catalogue does not describe is fetched now, as its jobs depend on its files."""
        if not self._downloads:
            return
        wanted = {
            name: repository
            for name in sorted(names)
            if name not in self.found
            and name not in self._codes
            and (repository := self._repository(name))
            and (required or repository not in self._unpublished)
        }
        self._download(sorted(set(wanted.values()) - self._codes.keys()), required)
        for name, repository in wanted.items():
            if repository not in self._codes:
                self._register(name, repository)
            if repository in self._codes:
                self._codes[name] = self._codes[repository]

    def _register(self, name: str, repository: str) -> None:
        if not (folder := self._folder(repository)).exists():
            cause = f"no address has it at {self.tag}; delete {folder.parent}/*.absent to ask again"
            self._unpublished[repository] = cause
            return
        if not (unpacked := treebanks_in(folder)):
            raise ElmolexError(f"{folder}: holds no treebank; delete it to fetch it again")
        code, released = min(unpacked.items())
        code = name if name in self._listed or name in self._catalogue else code
        self.found[code], self._codes[repository] = released._replace(folder=repository), code

    def _download(self, repositories: list[str], required: bool) -> None:
        """One that no address has gets a note, unless it is required. Other failures are errors."""
        missing = (name for name in repositories if not self._folder(name).exists())
        pending = [name for name in missing if required or not self._is_noted_absent(name)]
        errors: dict[str, NotPublished] = {}
        with _progress(len(pending)) as report, ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
            for done, error in enumerate(pool.map(self._download_one, pending), 1):
                report(done)
                if error:
                    errors[pending[done - 1]] = error
        for repository, error in errors.items():
            # With nothing found at all, the address or the tag is wrong.
            if required or not (self.found or any(self._folder(r).exists() for r in repositories)):
                raise error
            # Each later planning must agree with this one, with or without a network.
            note, addresses = self._absence_note(repository)
            note.write_text(addresses, encoding="utf-8")

    def _download_one(self, repository: str) -> NotPublished | None:
        try:
            self._stage(repository).execute(self._folder(repository), 1)
        except NotPublished as error:
            if repository not in ud_history.read_listings():
                hint = unknown_name("repository", repository, ud_history.read_listings())
                raise ElmolexError(f"{hint}\n{error}") from None
            return error
        return None

    def _is_noted_absent(self, repository: str) -> bool:
        note, addresses = self._absence_note(repository)
        return note.exists() and note.read_text(encoding="utf-8") == addresses

    def _folder(self, repository: str) -> Path:
        """No job makes it: its files are inputs, like those of `ud_root`."""
        return self._jobs.run / "releases" / str(self.tag) / repository

    def _absence_note(self, repository: str) -> tuple[Path, str]:
        """Its path, and its text: the addresses that lack the treebank."""
        addresses = "".join(f"{url}\n" for url in self._stage(repository).urls)
        return self._folder(f"{repository}.absent"), addresses

    def _catalogued(self, entry: Entry) -> Released:
        """The catalogue says enough of its files for the download to be a job like any other."""
        sizes = {"train": entry.train_sentences, "dev": entry.dev_sentences, "test": 1}
        names = {split: f"{entry.code}-ud-{split}.conllu" for split, n in sizes.items() if n}
        stage = DownloadTreebank.of(
            self._config.urls.treebank,
            [entry.github_name, *ud_history.repository_names(entry.folder)],
            CATALOGUE_RELEASE,
            wanted=next(iter(names.values())),
            checksums={name: read_checksums().get(name, "") for name in names.values()},
        )
        folder = self._jobs.shared(stage, entry.code)
        splits = {split: (folder / name,) for split, name in names.items()}
        return Released(splits, entry.folder, entry.licence, entry.train_sentences)

    def _stage(self, repository: str) -> DownloadTreebank:
        addresses, names = self._config.urls.treebank, ud_history.repository_names(repository)
        return DownloadTreebank.of(addresses, names, str(self.tag), wanted=repository)


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], None]]:
    """For many downloads, a line for each tenth of them replaces their own."""

    def report(done: int) -> None:
        if many and done % math.ceil(total / 10) == 0:
            log.info("fetched %d of %d treebanks", done, total)

    many = total > 2 * _DOWNLOADS_AT_ONCE
    levels = {logger: logger.level for logger in (downloads.log, resuming.log)}
    if many:
        log.info("fetching %d treebanks, as their jobs depend on their files", total)
        for logger in levels:
            logger.setLevel(logging.WARNING)
    try:
        yield report
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
