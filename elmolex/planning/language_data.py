"""Which treebanks `elmolex get` trains on for a name, and fetching them."""

import logging
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from elmolex.cache import cache_folder
from elmolex.corpus import ud_history
from elmolex.corpus.files import read_lines
from elmolex.corpus.ud_names import code_for, codes_by_name, language_name, language_of
from elmolex.errors import ElmolexError, unknown_name
from elmolex.file_facts import FileFacts
from elmolex.locations import PROJECT
from elmolex.planning.release import treebank_urls
from elmolex.stages.downloads import DownloadTreebank
from elmolex.treebanks.catalogue import CATALOGUE_RELEASE, read_checksums
from elmolex.treebanks.releases import Released, treebanks_in
from elmolex.treebanks.survey import survey

log = logging.getLogger(__name__)
_REPOSITORY = re.compile(r"UD_\w+-\w+")


class Candidate(NamedTuple):
    """A treebank, with the size of its training set."""

    code: str
    released: Released
    sentences: int
    words: int
    withheld: bool


def choose_in(root: Path, name: str) -> list[Candidate]:
    """Of the treebanks in a folder. The largest comes first."""
    if not (found := treebanks_in(root)):
        cause = "has no file such as ga_idt-ud-train.conllu" if root.exists() else "no such folder"
        raise ElmolexError(f"{root}: {cause}")
    code = code_for(name) or name
    matching = {c: one for c, one in found.items() if code in (c, language_of(c), one.folder)}
    if matching:
        return _choose(code, matching)
    if code_for(name):
        raise ElmolexError(f"{root} has no treebank for {name}; without --ud-root it is fetched")
    raise _unknown(name, [*found, *codes_by_name()])


def fetch_and_choose(name: str, tag: str, addresses: tuple[str, ...]) -> list[Candidate]:
    """Of a release's treebanks, which are kept in the cache as UD's own archive lays them out."""
    version, repositories = tag.removeprefix("r"), _repositories(name, tag)
    root = cache_folder("treebanks") / f"ud-treebanks-v{version}"
    if pending := [one for one in repositories if not (root / one).exists()]:
        log.info("Fetching %s of Universal Dependencies %s", ", ".join(pending), version)
    for repository in pending:
        url, *others = treebank_urls(addresses, ud_history.repository_names(repository), tag)
        stage = DownloadTreebank(
            url=url, other_urls=tuple(others), wanted=repository, checksums=_sums(repository, tag)
        )
        try:
            stage.execute(root / repository, 1)
        except ElmolexError as error:
            raise ElmolexError(str(error).replace("set ud_root", "set --ud-root")) from None
    found = {code: one for r in repositories for code, one in treebanks_in(root / r).items()}
    return _choose(code_for(name) or name, found)


def _repositories(name: str, tag: str) -> list[str]:
    code, listed = code_for(name), ud_history.listed_in(tag)
    if not code and _REPOSITORY.fullmatch(name):
        return [name]
    if not code:
        raise _unknown(name, list(codes_by_name()))
    matching = [other for other in sorted(listed) if code in (other, language_of(other))]
    if not matching:
        listing = ud_history.listings_by_name().get(code)
        cause = ud_history.why_not_in(tag, listing) if listing else f"{tag} has no treebank of it"
        raise ElmolexError(f"{name}: {cause}")
    preferred = [other for other in matching if other in _preferred().get(code, ())]
    return [listed[other].repository for other in preferred or matching]


def _sums(repository: str, tag: str) -> dict[str, str]:
    listing = ud_history.read_listings().get(repository)
    if not listing or tag != CATALOGUE_RELEASE:
        return {}
    known = read_checksums()
    return {name: known[name] for name in known if name.startswith(f"{listing.code}-ud-")}


def _choose(code: str, found: dict[str, Released]) -> list[Candidate]:
    """All that can be trained on, unless the language is one whose treebanks do not mix."""
    preferred = _preferred().get(code, ())
    at_hand = [other for other in preferred if other in found and "train" in found[other].splits]
    candidates = [_candidate(other, found[other]) for other in at_hand or found]
    usable = [one for one in candidates if "train" in one.released.splits and not one.withheld]
    if not usable:
        raise _nothing_to_train_on(code, candidates)
    usable.sort(key=lambda one: (-one.words, one.code))
    return usable[:1] if preferred and not at_hand else usable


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
        advice = "The multilingual model of the system `best` is for such languages (docs/best.md)"
    else:
        advice = f"For the language's other treebanks, run: elmolex get {language_of(code)}"
    subject = language_name(code) if code == language_of(code) else None
    return ElmolexError(f"nothing to train on for {subject or code}: {', '.join(causes)}. {advice}")


def _unknown(name: str, valid: list[str]) -> ElmolexError:
    return ElmolexError(unknown_name("language or treebank", name, valid))


@cache
def _preferred() -> dict[str, list[str]]:
    """The treebanks to use, by language, where the others differ in conventions, genre or age."""
    _, *rows = (line.split() for line in read_lines(PROJECT / "config" / "languages.tsv"))
    return {language: codes for language, *codes in filter(None, rows)}
