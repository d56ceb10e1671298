"""Where lexicons, vectors and UDPipe models come from: a folder, or else a download."""

import glob
from collections.abc import Collection
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import Config
from elmolex.experiments.planning.jobs import Jobs
from elmolex.experiments.planning.treebank import Treebank
from elmolex.experiments.stages.downloads import DownloadLexicon, DownloadVectors
from elmolex.treebanks.catalogue import Entry
from elmolex.treebanks.releases import matches

FOLDERS = ("mix_dir", "lexicon_dir", "unimorph_dir", "vectors_dir", "udpipe_dir")
_COMPRESSIONS = ("", ".gz", ".bz2", ".xz")


class ResourceFinder:
    def __init__(self, config: Config, catalogue: dict[str, Entry], jobs: Jobs) -> None:
        self._config, self._catalogue, self._jobs = config, catalogue, jobs
        for key in ("ud_root", *FOLDERS):
            if (folder := getattr(config, key)) and not folder.is_dir():
                raise ElmolexError(f"{key}: {folder} is not a folder")

    def of(self, code: str, language: str, published: bool) -> dict[str, Path | None]:
        """Only a published treebank gets a lexicon unasked."""
        entry, kin = self._catalogue.get(code), self._kin(code, language)
        return {
            "lexicon": self._lexicon(kin) if kin and published else None,
            "vectors": self._vectors(kin.vectors if kin else None, language),
            "udpipe_model": _find(self._config.udpipe_dir, _baseline(entry)) if entry else None,
        }

    def refuse_missing(self, treebank: Treebank, keys: Collection[str], published: bool) -> None:
        """A folder that the config names must hold what the catalogue knows to exist."""
        entry, kin = self._catalogue.get(treebank.code), self._kin(treebank.code, treebank.language)
        expected = {
            "lexicon": ("lexicon_dir", published and kin and kin.lexicon),
            "vectors": ("vectors_dir", kin and kin.vectors and f"wiki.{kin.vectors}.vec"),
            "udpipe_model": ("udpipe_dir", entry and entry.train_sentences and _baseline(entry)),
        }
        for key, (option, name) in expected.items():
            folder = getattr(self._config, option)
            if folder and name and key in keys and not getattr(treebank.files, key):
                raise ElmolexError(
                    f"{option}: {folder} has no {name}, for {treebank.code}; add it, or set "
                    f"data.{treebank.code}.{key} to another file, or to null to do without"
                )

    def _kin(self, code: str, language: str) -> Entry | None:
        entries = filter(None, (self._catalogue.get(code), *self._catalogue.values()))
        return next((one for one in entries if one.language == language), None)

    def _lexicon(self, entry: Entry) -> Path | None:
        config, name = self._config, entry.unimorph
        pattern = f"{entry.lexicon or f'UDLex_{entry.language_name}-*'}.conllul"
        table = _find(config.unimorph_dir, name, f"{name}.tsv", f"{name}/{name}") if name else None
        # Only a lexicon that the catalogue names is sure to be in the collection.
        if config.lexicon_dir or "lexicons" not in config.download or (table and not entry.lexicon):
            return _find(config.lexicon_dir, pattern) or table
        url, *others = config.urls.lexicons
        stage = DownloadLexicon(url=url, other_urls=tuple(others), pattern=pattern)
        return self._jobs.named(stage, f"UDLex_{entry.language_name}.conllul")

    def _vectors(self, listed: str | None, language: str) -> Path | None:
        config, name = self._config, glob.escape(listed or language)
        if config.vectors_dir or "vectors" not in config.download or not listed:
            return _find(config.vectors_dir, f"wiki.{name}.vec", f"cc.{name}.300.vec")
        url, *others = (template.replace("{language}", listed) for template in config.urls.vectors)
        stage = DownloadVectors(url=url, other_urls=tuple(others))
        return self._jobs.named(stage, f"wiki.{listed}.vec")


def _baseline(entry: Entry) -> str:
    return f"{entry.folder.removeprefix('UD_').lower()}-ud-*.udpipe"


def _find(folder: Path | None, *names: str) -> Path | None:
    """The largest file that the first fitting name matches."""
    for name in names:
        found = matches(folder, *(name + ending for ending in _COMPRESSIONS))
        if files := list(filter(Path.is_file, found)):
            return max(files, key=lambda path: path.stat().st_size)
    return None
