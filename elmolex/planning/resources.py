"""Where treebanks, lexicons, vectors and UDPipe models come from: a folder, or else a download."""

import glob
import re
from pathlib import Path

from elmolex.config.experiment import Config
from elmolex.errors import ElmolexError
from elmolex.planning.jobs import Jobs
from elmolex.stages.downloads import DownloadLexicon, DownloadTreebank, DownloadVectors
from elmolex.treebanks.catalogue import CATALOGUE_RELEASE, Entry, read_checksums
from elmolex.treebanks.releases import Released, matches, treebanks_in

_FOLDERS = ("ud_root", "mix_dir", "lexicon_dir", "unimorph_dir", "vectors_dir", "udpipe_dir")
_COMPRESSIONS = ("", ".gz", ".bz2", ".xz")
_REPOSITORY = re.compile(r"UD_\w+-\w+")


class ResourceFinder:
    def __init__(self, config: Config, catalogue: dict[str, Entry], jobs: Jobs) -> None:
        self._config, self._catalogue, self._jobs = config, catalogue, jobs
        for key in _FOLDERS:
            if (folder := getattr(config, key)) and not folder.is_dir():
                raise ElmolexError(f"{key}: {folder} is not a folder")
        self._release = None if config.ud_root else config.ud_release
        self.released = treebanks_in(config.ud_root)
        if self._release == CATALOGUE_RELEASE:
            checksums = read_checksums()
            self.released = {code: self._listed(e, checksums) for code, e in catalogue.items()}
        self._codes = {one.folder: code for code, one in reversed(self.released.items())}

    def code_of(self, name: str) -> str:
        """`name` is a code or a repository.

        What the catalogue does not describe is fetched now, as its jobs depend on its files.
        """
        if name in self.released or name in self._codes:
            return name if name in self.released else self._codes[name]
        entry = self._catalogue.get(name)
        if not self._release or not (entry or _REPOSITORY.fullmatch(name)):
            return name
        repository = entry.github_name if entry else name
        stage = DownloadTreebank(url=self._url(repository), wanted=f"the files of {name}")
        if not (folder := self._jobs.shared(stage, repository)).exists():
            stage.execute(folder, 1)
        code, released = min(treebanks_in(folder).items())
        code = name if entry else code
        self.released[code] = released._replace(folder=repository)
        self._codes[repository] = code
        return code

    def resources(self, code: str, language: str) -> dict[str, Path | None]:
        config, entry = self._config, self._catalogue.get(code)
        entries = filter(None, (entry, *self._catalogue.values()))
        kin = next((one for one in entries if one.language == language), None)
        baseline = entry and f"{entry.folder.removeprefix('UD_').lower()}-ud-*.udpipe"
        return {
            "lexicon": self._lexicon(kin) if kin and (entry or code in self.released) else None,
            "vectors": self._vectors(kin.vectors if kin else None, language),
            "udpipe_model": _find(config.udpipe_dir, baseline) if baseline else None,
        }

    def _url(self, repository: str) -> str:
        template = self._config.urls.treebank.replace("{repository}", repository)
        return template.replace("{release}", self._release or "")

    def _listed(self, entry: Entry, checksums: dict[str, str]) -> Released:
        sizes = {"train": entry.train_sentences, "dev": entry.dev_sentences, "test": 1}
        names = {split: f"{entry.code}-ud-{split}.conllu" for split, n in sizes.items() if n}
        stage = DownloadTreebank(
            url=self._url(entry.github_name),
            wanted=next(iter(names.values())),
            checksums={name: checksums.get(name, "") for name in names.values()},
        )
        folder = self._jobs.shared(stage, entry.code)
        splits = {split: (folder / name,) for split, name in names.items()}
        return Released(splits, entry.folder, entry.licence, entry.train_sentences)

    def _lexicon(self, entry: Entry) -> Path | None:
        config, name = self._config, entry.unimorph
        pattern = f"{entry.lexicon or f'UDLex_{entry.language_name}-*'}.conllul"
        table = _find(config.unimorph_dir, name, f"{name}.tsv", f"{name}/{name}") if name else None
        # Only a lexicon that the catalogue names is sure to be in the collection.
        if config.lexicon_dir or "lexicons" not in config.download or (table and not entry.lexicon):
            return _find(config.lexicon_dir, pattern) or table
        stage = DownloadLexicon(url=config.urls.lexicons, pattern=pattern)
        return self._jobs.add(stage, f"stages/{stage.rule}/UDLex_{entry.language_name}.conllul")

    def _vectors(self, listed: str | None, language: str) -> Path | None:
        config, name = self._config, glob.escape(listed or language)
        if config.vectors_dir or "vectors" not in config.download or not listed:
            return _find(config.vectors_dir, f"wiki.{name}.vec", f"cc.{name}.300.vec")
        stage = DownloadVectors(url=config.urls.vectors.replace("{language}", listed))
        return self._jobs.add(stage, f"stages/{stage.rule}/wiki.{listed}.vec")


def _find(folder: Path | None, *names: str) -> Path | None:
    """The largest file that the first fitting name matches."""
    for name in names:
        found = matches(folder, *(name + ending for ending in _COMPRESSIONS))
        if files := list(filter(Path.is_file, found)):
            return max(files, key=lambda path: path.stat().st_size)
    return None
