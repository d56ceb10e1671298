"""Which treebanks `elmolex get` trains on for a name, and fetching them."""

import logging
from functools import cache
from pathlib import Path
from typing import NamedTuple

from elmolex.cache import cache_folder
from elmolex.errors import ElmolexError
from elmolex.experiments.stages.downloads import DownloadTreebank
from elmolex.file_facts import FileFacts
from elmolex.formats.files import read_lines
from elmolex.languages import ud_history
from elmolex.languages.ud_names import code_for, language_name, language_of, why_unknown
from elmolex.locations import PROJECT
from elmolex.treebanks.catalogue import CATALOGUE_RELEASE, read_checksums
from elmolex.treebanks.credits import forbids_commerce
from elmolex.treebanks.releases import REPOSITORY, Released, treebanks_in
from elmolex.treebanks.survey import survey

log = logging.getLogger(__name__)
_LIKE_SIZE = 2 / 3
"""Free treebanks replace non-commercial ones if they have at least this share of their words."""


class Candidate(NamedTuple):
    """A treebank, with the size of its training set."""

    code: str
    released: Released
    sentences: int
    words: int
    withheld: bool

    @property
    def usable(self) -> bool:
        return "train" in self.released.splits and not self.withheld

    @property
    def restricted(self) -> bool:
        return forbids_commerce(self.released.licence)

    @property
    def free(self) -> bool:
        return bool(self.released.licence) and not self.restricted


class Choice(NamedTuple):
    treebanks: list[Candidate]
    """The model parses in the first one's style."""
    passed_over: tuple[str, ...] = ()
    """The usual ones, which forbid commercial use."""
    free_alternative: str | None = None
    """Where the chosen ones forbid it."""


class _Preference(NamedTuple):
    """A row of languages.tsv: a language whose treebanks differ in conventions, genre or age."""

    treebanks: tuple[str, ...] = ()
    free: str = ""
    """The nearest that allows commercial use, where those forbid it."""
    of_like_size_since: str = ""
    """The release. Sizes are known only after a download, and this saves one."""


def choose_in(root: Path, name: str) -> Choice:
    """Of the treebanks in a folder."""
    if not (found := treebanks_in(root)):
        cause = "has no file such as ga_idt-ud-train.conllu" if root.exists() else "no such folder"
        raise ElmolexError(f"{root}: {cause}")
    code = code_for(name) or name
    matching = {c: one for c, one in found.items() if code in (c, language_of(c), one.folder)}
    if matching:
        return _choose(code, matching)
    if code_for(name):
        raise ElmolexError(f"{root} has no treebank for {name}; without --ud-root it is fetched")
    raise ElmolexError(why_unknown(name, found))


def fetch_and_choose(name: str, tag: str, addresses: tuple[str, ...]) -> Choice:
    """Of a release's treebanks, which are kept in the cache as UD's own archive lays them out."""
    version, repositories = tag.removeprefix("r"), _repositories(name, tag)
    root = cache_folder("treebanks") / f"ud-treebanks-v{version}"
    if pending := [one for one in repositories if not (root / one).exists()]:
        log.info("Fetching %s of Universal Dependencies %s", ", ".join(pending), version)
    for repository in pending:
        names, sums = ud_history.repository_names(repository), _sums(repository, tag)
        stage = DownloadTreebank.of(addresses, names, tag, wanted=repository, checksums=sums)
        try:
            stage.execute(root / repository, 1)
        except ElmolexError as error:
            raise ElmolexError(str(error).replace("set ud_root", "set --ud-root")) from None
    found = {code: one for r in repositories for code, one in treebanks_in(root / r).items()}
    choice = _choose(code := code_for(name) or name, found)
    row, listed = _preference(code), ud_history.listed_in(tag)
    if row.free in found:
        return choice._replace(passed_over=tuple(one for one in row.treebanks if one in listed))
    if row.free in listed and any(one.restricted for one in choice.treebanks):
        return choice._replace(free_alternative=row.free)
    return choice


def _repositories(name: str, tag: str) -> list[str]:
    code, listed = code_for(name), ud_history.listed_in(tag)
    if not code and REPOSITORY.fullmatch(name):
        return [name]
    if not code:
        raise ElmolexError(why_unknown(name))
    matching = [other for other in sorted(listed) if code in (other, language_of(other))]
    if not matching:
        listing = ud_history.listings_by_name().get(code)
        cause = ud_history.why_not_in(tag, listing) if listing else f"{tag} has no treebank of it"
        raise ElmolexError(f"{name}: {cause}")
    row = _preference(code)
    since = row.of_like_size_since
    if since and ud_history.version_of(tag) >= ud_history.version_of(since):
        return [listed[row.free].repository]
    preferred = [other for other in row.treebanks if other in matching]
    return [listed[other].repository for other in preferred or matching]


def _sums(repository: str, tag: str) -> dict[str, str]:
    listing = ud_history.read_listings().get(repository)
    if not listing or tag != CATALOGUE_RELEASE:
        return {}
    known = read_checksums()
    return {name: known[name] for name in known if name.startswith(f"{listing.code}-ud-")}


def _choose(code: str, found: dict[str, Released]) -> Choice:
    """The table's treebanks in its order, or else all that can be trained on, the largest first."""
    row = _preference(code)
    at_hand = [_candidate(other, found[other]) for other in row.treebanks if other in found]
    chosen = [one for one in at_hand if one.usable]
    if chosen and not any(one.restricted for one in chosen):
        return Choice(chosen)
    candidates = [_candidate(*pair) for pair in found.items()]
    usable = sorted((one for one in candidates if one.usable), key=lambda c: (-c.words, c.code))
    if not usable:
        raise _nothing_to_train_on(code, candidates)
    free = [one for one in usable if one.free]
    if not row.treebanks:
        return _free_if_alike(usable, free)
    # These treebanks do not mix.
    nearest = [one for one in free if one.code == row.free] or free[:1]
    return _free_if_alike(chosen or usable[:1], nearest)


def _free_if_alike(usual: list[Candidate], free: list[Candidate]) -> Choice:
    restricted = [one for one in usual if one.restricted]
    if not (restricted and free):
        return Choice(usual)
    if sum(one.words for one in free) >= _LIKE_SIZE * sum(one.words for one in restricted):
        return Choice(free, passed_over=tuple(one.code for one in restricted))
    return Choice(usual, free_alternative=free[0].code)


def _candidate(code: str, released: Released) -> Candidate:
    facts = FileFacts(cache_folder("file-facts"))
    surveys = [survey(path, "utf-8", facts) for path in released.splits.get("train", ())]
    sentences, words = sum(one.sentences for one in surveys), sum(one.words for one in surveys)
    return Candidate(code, released, sentences, words, any(one.withheld for one in surveys))


def _nothing_to_train_on(code: str, candidates: list[Candidate]) -> ElmolexError:
    causes = (
        f"the text of {one.code} is withheld" if one.withheld else f"{one.code} has no training set"
        for one in candidates
    )
    if code == language_of(code):
        advice = "The system `best` has a multilingual model for such languages (docs/systems.md)"
    else:
        advice = f"For the language's other treebanks, run: elmolex get {language_of(code)}"
    subject = language_name(code) if code == language_of(code) else None
    return ElmolexError(f"nothing to train on for {subject or code}: {', '.join(causes)}. {advice}")


def _preference(code: str) -> _Preference:
    return _preferences().get(code, _Preference())


@cache
def _preferences() -> dict[str, _Preference]:
    _, *rows = (line.split("\t") for line in read_lines(PROJECT / "config" / "languages.tsv"))
    return {name: _Preference(tuple(codes.split()), *rest) for name, codes, *rest in rows}
