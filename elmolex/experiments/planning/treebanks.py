"""The treebanks of a run: which ones its names stand for, and which ones each learns from."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from elmolex.errors import ElmolexError, unknown_name
from elmolex.experiments.config.experiment import Config, TreebankConfig
from elmolex.experiments.planning.jobs import Jobs
from elmolex.experiments.planning.locating import Locator
from elmolex.experiments.planning.treebank import Treebank, whole_code
from elmolex.languages.ud_history import listings_by_name
from elmolex.treebanks.catalogue import GROUPS, MIXED, read_catalogue
from elmolex.treebanks.releases import treebanks_in
from elmolex.treebanks.routes import MOST_SENTENCES_FOR_TRANSFER

log = logging.getLogger(__name__)
ALL = "all"
_WITHHELD = "the text is withheld"


class Treebanks:
    def __init__(self, config: Config, jobs: Jobs) -> None:
        self._config, self._jobs = config, jobs
        self._catalogue = read_catalogue()
        self._locator = Locator(config, self._catalogue, jobs)
        self._release, self.given = self._locator.release, self._locator.given
        self.refuse_missing = self._locator.refuse_missing
        # `mixed` is a treebank with no data of its own: its model is for any unknown language.
        self._found = {MIXED: Treebank(MIXED, TreebankConfig(sources=(MIXED,)), jobs.facts)}
        self._own = {code for code, given in config.data.items() if given.train or given.test}
        self._own |= {
            code
            for code, given in config.data.items()
            if given.raw_text and not self._release.has(code)
        }
        self._merged = {code for code, given in config.data.items() if given.merge}
        self._large_by_language: dict[str, list[Treebank]] = {}
        self.absent: list[str] = []
        """Those of the named groups of 2018 that `ud_root` lacks."""
        self.left_out: dict[str, str] = {}
        """Why each is, of those that the release lacks or that are of no use."""
        self.named = self.codes(config.treebanks)
        if config.treebanks and not self.named:
            causes = "".join(f"\n{name}: {cause}" for name, cause in self.left_out.items())
            raise ElmolexError(f"treebanks: {self._place} has no usable one of these{causes}")
        if self.absent:
            message = "%s lacks %d treebanks, which count as 0: %s"
            log.warning(message, config.ud_root, len(self.absent), ", ".join(self.absent))
        self._at_hand = sorted({*self._release.found, *self._own})
        for code in config.data:
            self._check_name(code, "data")

    @property
    def _place(self) -> str:
        return str(self._config.ud_root or self._config.ud_release)

    def codes(self, names: Iterable[str]) -> list[str]:
        """A name is a code, a repository, a group or `all`. What is left out is reported."""
        names, reported, defined = list(names), set(self.left_out), self._own | self._merged
        self._release.fetch(name for name in names if name not in defined)
        codes: list[str] = []
        for name in names:
            if name in defined:
                codes.append(name)
            elif name in GROUPS and self._release.fits_catalogue:
                codes += self._group_of_2018(name)
            elif name in (ALL, *GROUPS):
                codes += (code for code in self._usable if name in (ALL, self._group(code)))
            elif cause := self._release.why_lacking(name):
                self.left_out[name] = cause
            else:
                codes.append(self._release.code_of(name))
        by_cause: dict[str, list[str]] = {}
        for name in sorted(self.left_out.keys() - reported):
            by_cause.setdefault(self.left_out[name], []).append(name)
        for cause, left_out in by_cause.items() if codes or reported else ():
            log.warning("left out: %s: %s", ", ".join(left_out), cause)
        return list(dict.fromkeys(codes))

    def _group_of_2018(self, name: str) -> list[str]:
        group = [entry.code for entry in self._catalogue.values() if entry.group == name]
        if self._config.ud_root and (present := list(filter(self._locator.is_present, group))):
            self.absent += [code for code in group if code not in (*present, *self.absent)]
            return present
        return list(map(self._release.code_of, group))

    @cached_property
    def _usable(self) -> list[str]:
        """Those of the release that can be trained on or scored."""
        if not (self._config.ud_root or self._config.ud_release):
            raise ElmolexError("treebanks: `all` needs ud_root or ud_release")
        codes = self._release.everything()
        causes = {code: cause for code in codes if (cause := self._why_unusable(code))}
        self.left_out |= causes
        return [code for code in codes if code not in causes]

    def _why_unusable(self, code: str) -> str | None:
        if not self._locator.is_present(code):
            split = self._locator.main_split(code)
            return self._release.why_lacking(code) or f"there is no {split} file"
        return _WITHHELD if self._locator.single(code).withheld else None

    def _group(self, code: str) -> str:
        """By the rules that made the groups of 2018."""
        treebank = self._locator.single(code)
        if _is_large(treebank):
            return "big" if treebank.files.dev else "small"
        return "pud" if self._large_in(treebank.language) else "low-resource"

    def group_of(self, treebank: Treebank) -> str | None:
        """For the leaderboard. It goes by the sources, so as to fetch no other treebank."""
        code, sources = treebank.code, treebank.files.sources or ()
        if group := self.given(code).group:
            return group
        if code in self._catalogue and self._release.fits_catalogue:
            return self._catalogue[code].group
        if _is_large(treebank):
            return "big" if treebank.files.dev else "small"
        if code in self._own:
            return None
        is_lent = {source.partition("_")[0] for source in sources} == {treebank.language}
        return "pud" if is_lent else "low-resource"

    def get(self, code: str, needed_by: str = "treebanks") -> Treebank:
        treebank = self._look_up(code, needed_by)
        if not (treebank.files.train or treebank.files.raw_text or code == MIXED):
            self._require(treebank, self._locator.main_split(code), needed_by)
        return treebank

    def test_sets(self, treebank: Treebank) -> list[Treebank]:
        """The others on which its models are scored. They need no training file."""
        needed_by = f"data.{treebank.code}.test_sets"
        others = [self._look_up(code, needed_by) for code in self._test_codes(treebank)]
        for other in others:
            self._require(other, self._config.evaluate_on, needed_by)
        return others

    def _look_up(self, code: str, needed_by: str) -> Treebank:
        if code not in self._found:
            self._check_name(code, needed_by)
            treebank = self._merge(code) if code in self._merged else self._locator.single(code)
            if treebank.withheld:
                raise ElmolexError(
                    f"{treebank.withheld}: {_WITHHELD}: most words are `_`, so nothing can be "
                    "learnt from it or scored on it; its README says how to get the text"
                )
            self._found[code] = self._with_sources(self._with_tests(treebank))
        return self._found[code]

    def _with_tests(self, treebank: Treebank) -> Treebank:
        """A lender needs them too, as it shares the job that takes them out of its files."""
        others = map(self._locator.single, self._test_codes(treebank))
        treebank = replace(
            treebank, other_tests=tuple(file for one in others for file in one.tests)
        )
        if treebank.code in self._merged:
            return replace(treebank, unseen=treebank.tests, may_overlap=True)
        return treebank

    def _test_codes(self, treebank: Treebank) -> list[str]:
        for name in (names := treebank.files.test_sets):
            self._refuse_if_lacking(name, f"data.{treebank.code}.test_sets")
        return [code for code in self.codes(names) if code != treebank.code]

    def _merge(self, code: str) -> Treebank:
        given, needed_by = self.given(code), f"data.{code}.merge"
        for name in given.merge:
            self._refuse_if_lacking(name, needed_by)
        codes = self.codes(given.merge)
        if given.train or not codes or self._merged.intersection(codes):
            raise ElmolexError(f"{needed_by}: cannot go with train, or name a merged treebank")
        return self._locator.merged(code, self.sources(tuple(codes), needed_by), self.get(codes[0]))

    def _with_sources(self, treebank: Treebank) -> Treebank:
        """One with too little to train on borrows from its own language, or else from all."""
        files, given = treebank.files, self.given(treebank.code)
        if given.sources or _is_large(treebank):
            return treebank
        # A user's own few sentences are trained on, unless the config or catalogue says otherwise.
        published = treebank.code in listings_by_name() and not given.train
        declined = "sources" in given.model_fields_set or given.start_from
        if files.train and (declined or not published):
            return treebank
        if lender := self.lender_to(treebank):
            changes = {"sources": (lender.code,), "udpipe_from": given.udpipe_from or lender.code}
        elif not files.sources and self._large:
            changes = {"sources": (MIXED,)}
        else:
            return treebank
        return replace(treebank, files=files.model_copy(update=changes))

    def lender_to(self, target: Treebank) -> Treebank | None:
        """The treebank in its language that the catalogue names, or else the largest."""
        if self._was_low_resource(target):
            return None
        entry = self._catalogue.get(target.code)
        listed = [c for c in entry.sources if self._may_lend(c, target.language)] if entry else []
        same = self._large_among(listed) or self._large_in(target.language)
        return self._with_tests(max(same, key=lambda one: one.train_words)) if same else None

    def related_to(self, target: Treebank) -> list[Treebank]:
        """The run's other treebanks in its language, but for any that shares a file with it."""
        language, own = target.language, set(target.annotated_files)
        same = self._large_among(code for code in self.named if self._may_lend(code, language))
        return [self._with_tests(other) for other in same if own.isdisjoint(other.files.train)]

    def _large_in(self, language: str) -> list[Treebank]:
        if language not in self._large_by_language:
            codes = sorted({*self._release.in_language(language), *self._own})
            same = (code for code in codes if self._may_lend(code, language))
            self._large_by_language[language] = self._large_among(same)
        return self._large_by_language[language]

    def _may_lend(self, code: str, language: str) -> bool:
        return (self.given(code).language or code.partition("_")[0]) == language

    def _large_among(self, codes: Iterable[str]) -> list[Treebank]:
        self._release.fetch(codes := [code for code in codes if code not in self._merged])
        trained = (self._locator.single(c) for c in codes if self._locator.has_split(c, "train"))
        return [treebank for treebank in trained if _is_large(treebank) and not treebank.withheld]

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
        if self._was_low_resource(target):
            return _some([t for t in self.mixable if t.language != target.language], needed_by)
        whole = {whole_code(target.code)} - {target.code}
        return _some([t for t in self.mixable if t.code not in whole], needed_by)

    @cached_property
    def mixable(self) -> list[Treebank]:
        others = (
            Treebank(code, TreebankConfig(train=paths), self._jobs.facts)
            for code, (splits, *_) in sorted(treebanks_in(self._config.mix_dir).items())
            if code not in self._at_hand and (paths := splits.get("train") or splits.get("dev"))
        )
        return self._large + [treebank for treebank in others if not treebank.withheld]

    @cached_property
    def _large(self) -> list[Treebank]:
        return list(map(self._with_tests, self._large_among(self._at_hand)))

    def _was_low_resource(self, treebank: Treebank) -> bool:
        """On the task's data, such a language gets none of what has been annotated since."""
        entry = self._catalogue.get(treebank.code)
        return entry is not None and entry.group == "low-resource" and self._release.fits_catalogue

    def _require(self, treebank: Treebank, split: str, needed_by: str) -> None:
        if getattr(treebank.files, split):
            return
        self._refuse_if_lacking(code := treebank.code, needed_by)
        known = self._config.ud_root or self._config.ud_release
        place = f"is not in {self._place}" if known else "needs ud_root or ud_release"
        raise ElmolexError(
            f"{needed_by}: {code}-ud-{split}.conllu {place}; set ud_root to a UD release "
            f"folder that has it, or name the file as data.{code}.{split}"
        )

    def _refuse_if_lacking(self, name: str, needed_by: str) -> None:
        if name not in self._own and (cause := self._release.why_lacking(name)):
            raise ElmolexError(f"{needed_by}: {name}: {cause}")

    def _check_name(self, code: str, needed_by: str) -> None:
        known = (self._own, self._merged, self._catalogue)
        if any(code in codes for codes in known) or self._release.has(code):
            return
        if self._release.why_lacking(code):
            return
        valid = sorted(self._release.names.union(*known))
        message = f"{needed_by}: {unknown_name('treebank', code, valid)}"
        if self._config.ud_release and not self._config.ud_root:
            message += " Any other goes by its repository's name, such as UD_German-HDT"
        raise ElmolexError(message)


def _is_large(treebank: Treebank) -> bool:
    return treebank.train_sentences > MOST_SENTENCES_FOR_TRANSFER


def _some(sources: list[Treebank], needed_by: str) -> list[Treebank]:
    if not sources:
        raise ElmolexError(
            f"{needed_by}: there is no treebank to mix; set ud_root, or name larger treebanks too"
        )
    return list(sources)
