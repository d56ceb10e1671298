"""The release that a run takes its treebanks from: the folder `ud_root`, or else `ud_release`."""

import logging
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

from elmolex.config.experiment import Config
from elmolex.errors import ElmolexError, unknown_name
from elmolex.planning.jobs import Jobs
from elmolex.stages.downloads import DownloadTreebank
from elmolex.treebanks import history
from elmolex.treebanks.catalogue import CATALOGUE_RELEASE, Entry, read_checksums
from elmolex.treebanks.fetching import NotPublished
from elmolex.treebanks.releases import Released, release_named_by, treebanks_in

log = logging.getLogger(__name__)
_REPOSITORY = re.compile(r"UD_\w+-\w+")
_DOWNLOADS_AT_ONCE = 4
_CATALOGUE_VERSION = history.version_of(CATALOGUE_RELEASE)


class Release:
    def __init__(self, config: Config, catalogue: dict[str, Entry], jobs: Jobs) -> None:
        self._config, self._catalogue, self._jobs = config, catalogue, jobs
        root = config.ud_root
        self.tag = release_named_by(root) if root else config.ud_release
        self._downloads = bool(self.tag) and not root
        self._listed = history.listed_in(self.tag) if self.tag else {}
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
            return history.version_of(self.tag) <= _CATALOGUE_VERSION
        return not any(map(self._is_later, self.found))

    def _is_later(self, code: str) -> bool:
        if entry := self._catalogue.get(code):
            sizes = {"train": entry.train_sentences, "dev": entry.dev_sentences}
            return any(not sizes.get(split, 1) for split in self.found[code].splits)
        listing = history.listings_by_name().get(code)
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
            if history.version_of(self.tag) > (newest := history.newest_version()):
                message = "%s is taken to have the treebanks of r%s; name newer ones by repository"
                log.warning(message, self.tag, history.dotted(newest))
        self.fetch(self.names)
        return sorted(set(map(self.code_of, self.names)))

    def in_language(self, language: str) -> list[str]:
        codes = sorted(code for code in self.names if code.partition("_")[0] == language)
        self.fetch(codes)
        return codes

    def code_of(self, name: str) -> str:
        """`name` is a code or a repository."""
        if name in self.found:
            return name
        self.fetch([name])
        return name if name in self.found else self._codes.get(name, name)

    def why_lacking(self, name: str) -> str | None:
        """The cause, for a real treebank that this release is known not to have."""
        if name in self.found or name in self._codes:
            return None
        if (repository := self._repository(name)) in self._unpublished:
            return self._unpublished[repository]
        listing = history.listings_by_name().get(name)
        if self.tag and self._listed and listing and not repository:
            return history.why_not_in(self.tag, listing)
        return None

    def _repository(self, name: str) -> str | None:
        """What the release calls it. A repository's later names reach its earlier tags too."""
        if name in self._listed:
            return self._listed[name].repository
        if name in history.read_listings() and self._listed:
            earlier = (listing.repository for listing in self._listed.values())
            return next((one for one in earlier if name in history.repository_names(one)), None)
        if name in self._catalogue and not self._listed:
            return self._catalogue[name].github_name
        return name if _REPOSITORY.fullmatch(name) else None

    def fetch(self, names: Iterable[str]) -> None:
        """What the catalogue does not describe is fetched now, as its jobs depend on its files."""
        if not self._downloads:
            return
        wanted = {
            name: repository
            for name in sorted(names)
            if name not in self.found
            and name not in self._codes
            and (repository := self._repository(name))
            and repository not in self._unpublished
        }
        folders = {
            one: self._plan_download(one) for one in wanted.values() if one not in self._codes
        }
        self._download(folders)
        for name, repository in wanted.items():
            if repository not in self._codes:
                self._register(name, repository, folders[repository])
            if repository in self._codes:
                self._codes[name] = self._codes[repository]

    def _register(self, name: str, repository: str, folder: Path) -> None:
        if not folder.exists():
            cause = f"no address has it at {self.tag}; delete {folder.parent}/*.absent to ask again"
            self._unpublished[repository] = cause
            self._jobs.by_output.pop(folder, None)
            return
        if not (unpacked := treebanks_in(folder)):
            raise ElmolexError(f"{folder}: holds no treebank; delete it to fetch it again")
        code, released = min(unpacked.items())
        code = name if name in self._listed or name in self._catalogue else code
        self.found[code], self._codes[repository] = released._replace(folder=repository), code

    def _download(self, folders: dict[str, Path]) -> None:
        """A listed treebank whose tag is missing gets a note, and any other failure is an error."""

        def download(repository: str) -> NotPublished | None:
            try:
                self._jobs.by_output[folders[repository]].execute(folders[repository], 1)
            except NotPublished as error:
                if repository not in history.read_listings():
                    hint = unknown_name("repository", repository, history.read_listings())
                    raise ElmolexError(f"{hint}\n{error}") from None
                return error
            return None

        pending = [
            repository
            for repository, folder in folders.items()
            if not (folder.exists() or _absence_note(folder).exists())
        ]
        if len(pending) > _DOWNLOADS_AT_ONCE:
            log.warning("fetching %d treebanks of %s, to plan their jobs", len(pending), self.tag)
        with ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
            errors = list(pool.map(download, pending))
        for repository, error in zip(pending, errors, strict=True):
            if error and not (self.found or any(map(Path.exists, folders.values()))):
                # With nothing found at all, the address or the tag is wrong.
                raise error
            if error:
                # A cluster's jobs plan the run again, and must agree without a network.
                _absence_note(folders[repository]).write_text(f"{error}\n", encoding="utf-8")

    def _plan_download(self, repository: str) -> Path:
        names = history.repository_names(repository)
        url, *others = self._urls(names)
        stage = DownloadTreebank(url=url, other_urls=tuple(others), wanted=repository)
        return self._jobs.shared(stage, repository)

    def _catalogued(self, entry: Entry) -> Released:
        """The catalogue says enough of its files for the download to be a job like any other."""
        sizes = {"train": entry.train_sentences, "dev": entry.dev_sentences, "test": 1}
        names = {split: f"{entry.code}-ud-{split}.conllu" for split, n in sizes.items() if n}
        url, *others = self._urls([entry.github_name, *history.repository_names(entry.folder)])
        stage = DownloadTreebank(
            url=url,
            other_urls=tuple(others),
            wanted=next(iter(names.values())),
            checksums={name: read_checksums().get(name, "") for name in names.values()},
        )
        folder = self._jobs.shared(stage, entry.code)
        splits = {split: (folder / name,) for split, name in names.items()}
        return Released(splits, entry.folder, entry.licence, entry.train_sentences)

    def _urls(self, repository_names: list[str]) -> list[str]:
        urls = (
            template.replace("{repository}", name).replace("{release}", self.tag or "")
            for template in self._config.urls.treebank
            for name in repository_names
        )
        return list(dict.fromkeys(urls))


def _absence_note(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.absent")
