"""Finding each treebank's files and resources: the config first, then folders and catalogue."""

import glob
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from elmolex.corpus.checks import read_trees
from elmolex.corpus.files import read_lines
from elmolex.errors import ElmolexError, unknown_name
from elmolex.experiment.catalogue import MIXED, read_catalogue
from elmolex.experiment.config import Config, TreebankConfig
from elmolex.experiment.routes import (
    FEWEST_SENTENCES_TO_DIVIDE,
    MOST_SENTENCES_FOR_TRANSFER,
    Route,
    choose_route,
)
from elmolex.inference.folder import Manifest, read_manifest

_SPLITS = ("train", "dev", "test")
_COMPRESSIONS = ("", ".gz", ".bz2", ".xz")
_FASTTEXT_CODES = {"no_nynorsk": "nn", "no_nynorsklia": "nn", "sme_giella": "se", "kmr_mg": "ku"}


@dataclass(frozen=True)
class Treebank:
    code: str
    files: TreebankConfig

    @property
    def language(self) -> str:
        return self.files.language or self.code.partition("_")[0]

    @property
    def resource_encoding(self) -> str:
        return self.files.resource_encoding or "utf-8"

    @cached_property
    def train_sentences(self) -> int:
        """A quick count for planning. The data stage reads the file properly."""
        return sum(_count_sentences(path, self.files.encoding) for path in self.files.train)

    @property
    def divisible(self) -> bool:
        """Whether there is enough training data to hold some out."""
        return self.train_sentences >= FEWEST_SENTENCES_TO_DIVIDE

    @property
    def trainable(self) -> bool:
        """A handful of sentences is trained on only when there is nothing to borrow."""
        return self.divisible or (self.train_sentences > 0 and self.route != Route.TRANSFER)

    @cached_property
    def start_manifest(self) -> Manifest | None:
        if not self.files.start_from:
            return None
        manifest = read_manifest(self.files.start_from)
        if not (manifest.settings.get("parser") or {}).get("heads", {}).get("tags"):
            raise ElmolexError(
                f"{self.files.start_from}: a {manifest.system} model cannot be trained further; "
                "only one like fast can, whose one network tags and parses"
            )
        if self.files.vectors:
            raise ElmolexError("a model that is trained further keeps its vectors; name none")
        return manifest

    @property
    def inherited_sentences(self) -> int:
        """How many sentences of this language the start model has seen."""
        start = self.start_manifest
        same_language = start and start.language == self.language
        return start.provenance.get("train_sentences", 0) if start and same_language else 0

    @property
    def route(self) -> Route:
        return choose_route(self.train_sentences, bool(self.files.dev), bool(self.files.sources))


class Treebanks:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._catalogue = read_catalogue()
        # `mixed` is a treebank with no data of its own: its model is for any unknown language.
        self._found = {MIXED: Treebank(MIXED, TreebankConfig(sources=(MIXED,)))}
        for key in (
            "ud_root",
            "mix_dir",
            "lexicon_dir",
            "unimorph_dir",
            "vectors_dir",
            "udpipe_dir",
        ):
            if (folder := getattr(config, key)) and not folder.is_dir():
                raise ElmolexError(f"{key}: {folder} is not a folder")
        self._released = _release(config.ud_root)
        own = [code for code, given in config.data.items() if given.train or given.test]
        self._on_disk = sorted({*self._released, *own})
        for code in config.data:
            self._check_name(code, "data")

    def get(self, code: str, needed_by: str = "treebanks") -> Treebank:
        if code not in self._found:
            self._check_name(code, needed_by)
            self._found[code] = Treebank(code, self._locate(code, needed_by))
        return self._found[code]

    def sources(self, names: tuple[str, ...], needed_by: str) -> list[Treebank]:
        """`mixed` stands for every treebank at hand that is not itself a transfer target."""
        if names == (MIXED,):
            return _some(self._large, needed_by)
        found = [self.get(name, needed_by) for name in sorted(names)]
        for source in found:
            if not source.trainable:
                raise ElmolexError(f"{needed_by}: {source.code} has too little training data")
        return found

    def multilingual_sources(self, target: Treebank) -> list[Treebank]:
        """Those that the config names, else all at hand. The catalogue's are for `paper`."""
        needed_by, named = f"data.{target.code}.sources", self.given(target.code).sources
        if named and named != (MIXED,):
            return self.sources(named, needed_by)
        barred = target.language if self._is_low_resource(target) else None
        return _some([t for t in self.mixable if t.language != barred], needed_by)

    @property
    def mixable(self) -> list[Treebank]:
        return self._large + self._for_mix

    def largest_in_language_of(self, target: Treebank) -> Treebank | None:
        if self._is_low_resource(target):
            return None
        same = [treebank for treebank in self._large if treebank.language == target.language]
        return max(same, key=lambda treebank: treebank.train_sentences, default=None)

    def given(self, code: str) -> TreebankConfig:
        """What the config itself says."""
        return self._config.data.get(code, TreebankConfig())

    def _is_low_resource(self, treebank: Treebank) -> bool:
        """Later releases have more data in these languages, which the task did not have."""
        entry = self._catalogue.get(treebank.code)
        return entry is not None and entry.group == "low-resource"

    @cached_property
    def _large(self) -> list[Treebank]:
        codes = (c for c in self._on_disk if self.given(c).train or "train" in self._splits(c))
        return [t for t in map(self.get, codes) if t.train_sentences > MOST_SENTENCES_FOR_TRANSFER]

    @cached_property
    def _for_mix(self) -> list[Treebank]:
        return [
            Treebank(code, TreebankConfig(train=(path,)))
            for code, splits in sorted(_release(self._config.mix_dir).items())
            if code not in self._on_disk and (path := splits.get("train") or splits.get("dev"))
        ]

    def _splits(self, code: str) -> dict[str, Path]:
        return self._released.get(code, {})

    def _check_name(self, code: str, needed_by: str) -> None:
        if code not in (valid := [*self._on_disk, *self._catalogue]):
            raise ElmolexError(f"{needed_by}: {unknown_name('treebank', code, valid)}")

    def _locate(self, code: str, needed_by: str) -> TreebankConfig:
        config, entry = self._config, self._catalogue.get(code)
        given = self.given(code)
        language = _FASTTEXT_CODES.get(code) or given.language or code.partition("_")[0]
        vectors = [f"wiki.{glob.escape(language)}.vec", f"cc.{glob.escape(language)}.300.vec"]
        values: dict[str, object] = {"vectors": _resource(config.vectors_dir, *vectors)}
        values |= self._splits(code)
        if entry:
            baseline = f"{entry.folder.removeprefix('UD_').lower()}-ud-*.udpipe"
            values["udpipe_model"] = _resource(config.udpipe_dir, baseline)
            values |= {"sources": entry.sources, "udpipe_from": entry.udpipe_from}
            if name := entry.unimorph:
                tables = name, f"{name}.tsv", f"{name}/{name}"
                values["lexicon"] = _resource(config.unimorph_dir, *tables)
            if entry.lexicon and (own := _resource(config.lexicon_dir, f"{entry.lexicon}.conllul")):
                values["lexicon"] = own
        if given.start_from:
            values |= dict.fromkeys(("vectors", "udpipe_model")) | {"sources": ()}
        files = TreebankConfig.model_validate(values | given.model_dump(exclude_unset=True))
        # What a folder supplies is as published, in UTF-8.
        named = given.encoding if given.lexicon or given.vectors else "utf-8"
        files = files.model_copy(update={"resource_encoding": given.resource_encoding or named})
        for key, path in files.paths():
            if key != "start_from" and not path.is_file():
                raise ElmolexError(f"{path}: no such file (the {key} of {code})")
            if re.search(r"\{.*\}", str(path)):
                raise ElmolexError(
                    f"{path}: Snakemake cannot take a path with {{braces}}; rename it"
                )
        if not files.train and not files.sources:
            files = files.model_copy(update={"sources": (MIXED,)})
        split = "train" if entry and entry.train_sentences else "test"
        if not (files.train or getattr(files, split)):
            place = f"is not in {config.ud_root}" if config.ud_root else "needs ud_root"
            raise ElmolexError(
                f"{needed_by}: {code}-ud-{split}.conllu {place}; set ud_root to a UD release "
                f"folder that has it, or name the file as data.{code}.{split}"
            )
        return files


def _release(folder: Path | None) -> dict[str, dict[str, Path]]:
    """Each treebank's files, by split."""
    found: dict[str, dict[str, Path]] = {}
    for split in _SPLITS:
        suffix = f"-ud-{split}.conllu"
        for path in _matches(folder, f"*/*{suffix}", f"*{suffix}"):
            found.setdefault(path.name.removesuffix(suffix), {})[split] = path
    return found


def _some(sources: list[Treebank], needed_by: str) -> list[Treebank]:
    if not sources:
        raise ElmolexError(f"{needed_by}: there is no treebank to mix; set ud_root")
    return list(sources)


def _count_sentences(path: Path, encoding: str) -> int:
    count = sum(line.partition("\t")[0].strip() == "1" for line in read_lines(path, encoding))
    # If none was found, reading the file says why.
    return count or len(read_trees(path, encoding))


def _matches(folder: Path | None, *patterns: str) -> list[Path]:
    return [path for pattern in patterns for path in sorted(folder.glob(pattern))] if folder else []


def _resource(folder: Path | None, *names: str) -> Path | None:
    found = _matches(folder, *(name + ending for name in names for ending in _COMPRESSIONS))
    return next(filter(Path.is_file, found), None)
