"""Finding one treebank's files and resources: the config first, then folders and catalogue."""

from dataclasses import replace

from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import Config, TreebankConfig
from elmolex.experiments.planning.jobs import Jobs
from elmolex.experiments.planning.release import Release
from elmolex.experiments.planning.resources import ResourceFinder
from elmolex.experiments.planning.treebank import Treebank, whole_code
from elmolex.formats.inputs import find_files
from elmolex.treebanks.catalogue import MIXED, Entry
from elmolex.treebanks.releases import Released, release_of
from elmolex.treebanks.routes import MOST_SENTENCES_FOR_TRANSFER, Route

_NOTHING_GIVEN = TreebankConfig()


class Locator:
    def __init__(self, config: Config, catalogue: dict[str, Entry], jobs: Jobs) -> None:
        self._config, self._catalogue, self._jobs = config, catalogue, jobs
        self._resources = ResourceFinder(config, catalogue, jobs)
        self.release = Release(config, catalogue, jobs)
        self._located: dict[str, Treebank] = {}

    def given(self, code: str) -> TreebankConfig:
        """What the config itself says. For a fold, that is what it says of the whole treebank."""
        return self._config.data.get(whole_code(code), _NOTHING_GIVEN)

    def single(self, code: str) -> Treebank:
        """With the sources that the config or the catalogue names, and no others yet."""
        if code not in self._located:
            own = bool(self.given(code).train)
            released = Released({}) if own else self._released(self.release.code_of(code))
            files = self._with_given(code, self._supplied(code))
            treebank = self._treebank(code, files, released.licence, released.train_sentences)
            self._located[code] = replace(
                treebank, release=self._release_of(treebank), other_files=self.given(code).train[1:]
            )
        return self._located[code]

    def merged(self, code: str, parts: list[Treebank], first: Treebank) -> Treebank:
        """`first` gives the language and the resources."""
        if len({part.files.encoding for part in parts}) > 1:
            raise ElmolexError(f"data.{code}.merge: the treebanks must have the same encoding")
        shared = {"encoding", "resource_encoding", "lexicon", "lemmas", "vectors"}
        values = first.files.model_dump(include=shared) | {"language": first.language}
        for split in ("train", "dev"):
            values[split] = [path for part in parts for path in getattr(part.files, split)]
        licences = ", ".join(sorted({part.licence for part in parts} - {""}))
        sentences = sum(part.train_sentences for part in parts)
        treebank = self._treebank(code, self._with_given(code, values), licences, sentences)
        given = self.given(code)
        if given.dev or given.test or any(part.release != first.release for part in parts):
            return treebank
        return replace(treebank, release=first.release)

    def refuse_missing(self, treebank: Treebank, keys: set[str]) -> None:
        """Nothing stands in unasked for what the catalogue names under those keys."""
        code, given = treebank.code, self.given(treebank.code)
        entry, keys = self._catalogue.get(code), keys - given.model_fields_set
        if not given.start_from:
            self._resources.refuse_missing(
                treebank, keys, bool(entry or self._released(code).splits)
            )
        # On a later release, the paper's sources are only a first choice.
        if not (entry and self.release.fits_catalogue and treebank.route == Route.TRANSFER):
            return
        listed = {"sources": entry.sources, "udpipe_from": [entry.udpipe_from or MIXED]}
        for key in filter(keys.__contains__, listed):
            if lacking := [n for n in listed[key] if n != MIXED and not self.is_present(n)]:
                raise ElmolexError(
                    f"{code} borrows from {', '.join(lacking)}, which ud_root lacks; add that, "
                    f"or choose data.{code}.{key} yourself, such as {MIXED}"
                )

    def main_split(self, code: str) -> str:
        """The file without which a treebank is of no use."""
        entry = self._catalogue.get(code)
        # A later release may have moved a handful of training sentences to the test set.
        least = 0 if self.release.fits_catalogue else MOST_SENTENCES_FOR_TRANSFER
        return "train" if entry and entry.train_sentences > least else self._config.evaluate_on

    def has_split(self, code: str, split: str) -> bool:
        return split in self._released(code).splits or bool(getattr(self.given(code), split))

    def is_present(self, code: str) -> bool:
        """Whether it has the file that it would be used for."""
        return self.has_split(code, "train") or self.has_split(code, self.main_split(code))

    def _released(self, code: str) -> Released:
        return self.release.found.get(code, Released({}))

    def _treebank(
        self, code: str, files: TreebankConfig, licence: str, sentences: int | None
    ) -> Treebank:
        on_dev = self._config.evaluate_on == "dev"
        if on_dev:
            files = files.model_copy(update={"test": None, "tokenization": None})
        facts = self._jobs.facts
        return Treebank(code, files, facts, licence, sentences, None, on_dev and bool(files.dev))

    def _release_of(self, treebank: Treebank) -> str | None:
        files = treebank.annotated_files
        published = {p for paths in self._released(treebank.code).splits.values() for p in paths}
        claimed = self.release.tag if files and published.issuperset(files) else None
        if claimed and not self._config.ud_root:
            return claimed
        return release_of(files, claimed, self._jobs.facts)

    def _supplied(self, code: str) -> dict[str, object]:
        """What the folders, the downloads and the catalogue have for a treebank."""
        given, entry = self.given(code), self._catalogue.get(code)
        language, splits = given.language or code.partition("_")[0], self._released(code).splits
        values: dict[str, object] = {
            **self._resources.of(code, language, published=bool(entry or splits)),
            **splits,
        }
        if "test" in splits:
            (values["test"],) = splits["test"]
        if entry and entry.sources:
            values["sources"] = self._usable(entry.sources)
        if entry and entry.udpipe_from:
            (values["udpipe_from"],) = self._usable((entry.udpipe_from,))
        return values

    def _usable(self, listed: tuple[str, ...]) -> tuple[str, ...]:
        """The catalogue's sources, less those that the release lacks. With none left, `mixed`."""
        if self._config.ud_root:
            listed = tuple(filter(self.is_present, listed))
        return tuple(code for code in listed if not self.release.why_lacking(code)) or (MIXED,)

    def _with_given(self, code: str, values: dict[str, object]) -> TreebankConfig:
        """`values`, with what the config says in their place."""
        given = self.given(code)
        if given.start_from:
            values |= dict.fromkeys(("vectors", "udpipe_model")) | {"sources": ()}
        files = TreebankConfig.model_validate(values | given.model_dump(exclude_unset=True))
        # What a folder supplies is as published, in UTF-8.
        is_named = given.lexicon or given.lemmas or given.vectors
        named = given.encoding if is_named else files.resource_encoding
        texts = tuple(file.path for file in find_files(files.raw_text, False))
        found = {"resource_encoding": given.resource_encoding or named, "raw_text": texts}
        files = files.model_copy(update=found)
        for key, path in files.paths():
            if key not in ("start_from", "lemmas") and not (
                path.is_file() or self._jobs.maker(path)
            ):
                raise ElmolexError(f"{path}: no such file (the {key} of {code})")
        if not files.train and not files.sources:
            files = files.model_copy(update={"sources": (MIXED,)})
        return files
