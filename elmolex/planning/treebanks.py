"""Finding each treebank's files and resources: the config first, then folders and catalogue."""

import logging
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from elmolex.config.experiment import Config, TreebankConfig
from elmolex.errors import ElmolexError, unknown_name
from elmolex.planning.jobs import Jobs
from elmolex.planning.resources import ResourceFinder
from elmolex.treebanks.catalogue import MIXED, read_catalogue
from elmolex.treebanks.releases import Released, release_named_by, release_of, treebanks_in
from elmolex.treebanks.routes import (
    MOST_SENTENCES_FOR_TRANSFER,
    Route,
)
from elmolex.treebanks.treebank import Treebank

log = logging.getLogger(__name__)


class Treebanks:
    def __init__(self, config: Config, jobs: Jobs) -> None:
        self._config, self._jobs = config, jobs
        self._catalogue = read_catalogue()
        self._finder = ResourceFinder(config, self._catalogue, jobs)
        # `mixed` is a treebank with no data of its own: its model is for any unknown language.
        self._found = {MIXED: Treebank(MIXED, TreebankConfig(sources=(MIXED,)), jobs.facts)}
        self._own = [code for code, given in config.data.items() if given.train or given.test]
        self._merged = [code for code, given in config.data.items() if given.merge]
        self.absent: list[str] = []
        """Those of the named groups that `ud_root` lacks."""
        self.named = self.codes(config.treebanks)
        if self.absent:
            message = "%s lacks %d treebanks, which count as 0: %s"
            log.warning(message, config.ud_root, len(self.absent), ", ".join(self.absent))
        self._at_hand = sorted({*self._finder.released, *self._own})
        for code in config.data:
            self._check_name(code, "data")

    def codes(self, names: Iterable[str]) -> list[str]:
        """A name is a code, a repository, or one of the catalogue's groups."""
        codes: list[str] = []
        for name in names:
            group = [entry.code for entry in self._catalogue.values() if entry.group == name]
            if name in (*self._own, *self._merged):
                codes.append(name)
            elif self._config.ud_root and (present := list(filter(self._is_present, group))):
                codes += present
                self.absent += [code for code in group if code not in (*present, *self.absent)]
            else:
                codes += map(self._finder.code_of, group or [name])
        return list(dict.fromkeys(codes))

    def get(self, code: str, needed_by: str = "treebanks") -> Treebank:
        treebank = self._look_up(code, needed_by)
        if not (treebank.files.train or code == MIXED):
            self._require(treebank, self._main_split(code), needed_by)
        return treebank

    def test_sets(self, treebank: Treebank) -> list[Treebank]:
        """The others on which its models are scored. They need no training file."""
        needed_by = f"data.{treebank.code}.test_sets"
        codes = (code for code in self.codes(treebank.files.test_sets) if code != treebank.code)
        others = [self._look_up(code, needed_by) for code in codes]
        for other in others:
            self._require(other, self._config.evaluate_on, needed_by)
        return others

    def _look_up(self, code: str, needed_by: str) -> Treebank:
        if code not in self._found:
            self._check_name(code, needed_by)
            treebank = self._merge(code) if code in self._merged else self._single(code)
            if self._config.evaluate_on == "dev":
                files = treebank.files.model_copy(update={"test": None, "tokenization": None})
                treebank = replace(treebank, files=files, scored_on_dev=bool(files.dev))
            self._found[code] = treebank
        return self._found[code]

    def _single(self, code: str) -> Treebank:
        fetched = code if code in self._own else self._finder.code_of(code)
        released = Released({}) if self.given(code).train else self._released(fetched)
        files = self._locate(code, self._supplied(code))
        facts = self._jobs.facts
        treebank = Treebank(code, files, facts, released.licence, released.train_sentences)
        if not (files.train or self.given(code).sources) and (lender := self.lender_to(treebank)):
            udpipe_from = self.given(code).udpipe_from or lender.code
            files = files.model_copy(update={"sources": (lender.code,), "udpipe_from": udpipe_from})
        return replace(treebank, files=files, release=self._release_of(treebank))

    def _release_of(self, treebank: Treebank) -> str | None:
        files, root = treebank.annotated_files, self._config.ud_root
        published = [p for paths in self._released(treebank.code).splits.values() for p in paths]
        if not (files and set(files) <= set(published)):
            return release_of(files, None, self._jobs.facts)
        if not root:
            return self._config.ud_release
        return release_of(files, release_named_by(root), self._jobs.facts)

    def _merge(self, code: str) -> Treebank:
        given, needed_by = self.given(code), f"data.{code}.merge"
        codes = self.codes(given.merge)
        if given.train or set(codes) & set(self._merged):
            raise ElmolexError(f"{needed_by}: cannot go with train, or name a merged treebank")
        parts = self.sources(tuple(codes), needed_by)
        if len({part.files.encoding for part in parts}) > 1:
            raise ElmolexError(f"{needed_by}: the treebanks must have the same encoding")
        first = self.get(codes[0])
        shared = {"encoding", "resource_encoding", "lexicon", "vectors"}
        values = first.files.model_dump(include=shared) | {"language": first.language}
        for split in ("train", "dev"):
            values[split] = [path for part in parts for path in getattr(part.files, split)]
        licences = ", ".join(sorted({part.licence for part in parts} - {""}))
        sentences = sum(part.train_sentences for part in parts)
        releases = {part.release for part in parts}
        release = releases.pop() if len(releases) == 1 and not (given.dev or given.test) else None
        files = self._locate(code, values)
        return Treebank(code, files, self._jobs.facts, licences, sentences, release)

    def _main_split(self, code: str) -> str:
        """The file without which a treebank is of no use."""
        entry = self._catalogue.get(code)
        return "train" if entry and entry.train_sentences else self._config.evaluate_on

    def _require(self, treebank: Treebank, split: str, needed_by: str) -> None:
        if getattr(treebank.files, split):
            return
        root, code = self._config.ud_root, treebank.code
        place = f"is not in {root}" if root else "needs ud_root or ud_release"
        raise ElmolexError(
            f"{needed_by}: {code}-ud-{split}.conllu {place}; set ud_root to a UD release "
            f"folder that has it, or name the file as data.{code}.{split}"
        )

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

    def lender_to(self, target: Treebank) -> Treebank | None:
        """The treebank in its language that the catalogue names, or else the largest."""
        if self._is_low_resource(target):
            return None
        same = [treebank for treebank in self._large if treebank.language == target.language]
        listed = entry.sources if (entry := self._catalogue.get(target.code)) else ()
        return max(same, key=lambda one: (one.code in listed, one.train_words), default=None)

    def given(self, code: str) -> TreebankConfig:
        """What the config itself says."""
        return self._config.data.get(code, TreebankConfig())

    def _is_low_resource(self, treebank: Treebank) -> bool:
        """Later releases have more data in these languages, which the task did not have."""
        entry = self._catalogue.get(treebank.code)
        return entry is not None and entry.group == "low-resource"

    @cached_property
    def _large(self) -> list[Treebank]:
        codes = (
            code
            for code in self._at_hand
            if self.given(code).train or "train" in self._released(code).splits
        )
        return [t for t in map(self.get, codes) if t.train_sentences > MOST_SENTENCES_FOR_TRANSFER]

    @cached_property
    def _for_mix(self) -> list[Treebank]:
        return [
            Treebank(code, TreebankConfig(train=paths), self._jobs.facts)
            for code, (splits, *_) in sorted(treebanks_in(self._config.mix_dir).items())
            if code not in self._at_hand and (paths := splits.get("train") or splits.get("dev"))
        ]

    def _is_present(self, code: str) -> bool:
        """Whether it has the file that it would be used for."""
        split = self._main_split(code)
        return split in self._released(code).splits or bool(getattr(self.given(code), split))

    def _usable(self, listed: Iterable[str]) -> tuple[str, ...]:
        """The catalogue's sources, less those that `ud_root` lacks. With none left, `mixed`."""
        local = bool(self._config.ud_root)
        kept = tuple(c for c in listed if c == MIXED or not local or self._is_present(c))
        return kept or (MIXED,)

    def warn_of_other_sources(self, treebank: Treebank) -> None:
        entry, given = self._catalogue.get(treebank.code), self.given(treebank.code)
        listed = entry.sources if entry and given.sources is None else ()
        used = treebank.files.sources or ()
        if treebank.route == Route.TRANSFER and (lacking := [c for c in listed if c not in used]):
            message = "%s transfers from %s, as ud_root lacks %s"
            log.warning(message, treebank.code, ", ".join(used), ", ".join(lacking))

    def _released(self, code: str) -> Released:
        return self._finder.released.get(code, Released({}))

    def _check_name(self, code: str, needed_by: str) -> None:
        known = (self._own, self._merged, self._finder.released, self._catalogue)
        if any(code in codes for codes in known):
            return
        valid = (name for codes in known for name in codes)
        message = f"{needed_by}: {unknown_name('treebank', code, valid)}"
        if self._config.ud_release and not self._config.ud_root:
            message += " Any other goes by its repository's name, such as UD_German-HDT"
        raise ElmolexError(message)

    def _supplied(self, code: str) -> dict[str, object]:
        """What the folders, the downloads and the catalogue have for a treebank."""
        given, entry = self.given(code), self._catalogue.get(code)
        values: dict[str, object] = {
            **self._finder.resources(code, given.language or code.partition("_")[0]),
            **self._released(code).splits,
        }
        if tests := self._released(code).splits.get("test"):
            (values["test"],) = tests
        if entry and entry.sources:
            values["sources"] = self._usable(entry.sources)
        if entry and entry.udpipe_from:
            (values["udpipe_from"],) = self._usable([entry.udpipe_from])
        return values

    def _locate(self, code: str, values: dict[str, object]) -> TreebankConfig:
        """`values`, with what the config says in their place."""
        given = self.given(code)
        if given.start_from:
            values |= dict.fromkeys(("vectors", "udpipe_model")) | {"sources": ()}
        files = TreebankConfig.model_validate(values | given.model_dump(exclude_unset=True))
        # What a folder supplies is as published, in UTF-8.
        named = given.encoding if given.lexicon or given.vectors else files.resource_encoding
        files = files.model_copy(update={"resource_encoding": given.resource_encoding or named})
        for key, path in files.paths():
            if key != "start_from" and not (path.is_file() or self._jobs.maker(path)):
                raise ElmolexError(f"{path}: no such file (the {key} of {code})")
            if re.search(r"\{.*\}", str(path)):
                raise ElmolexError(
                    f"{path}: Snakemake cannot take a path with {{braces}}; rename it"
                )
        if not files.train and not files.sources:
            files = files.model_copy(update={"sources": (MIXED,)})
        return files


def _some(sources: list[Treebank], needed_by: str) -> list[Treebank]:
    if not sources:
        raise ElmolexError(f"{needed_by}: there is no treebank to mix; set ud_root")
    return list(sources)
