"""Which treebanks each release of Universal Dependencies has had, from 2.2 on."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from elmolex.formats.files import read_lines

Version = tuple[int, ...]


class Listing(NamedTuple):
    code: str
    repository: str
    spans: tuple[tuple[Version, Version], ...]
    """The first and last release of each unbroken run."""
    renamed_to: str = ""

    def is_in(self, tag: str) -> bool:
        """A release that is newer than the table is taken to have what the newest there has."""
        version = min(version_of(tag), newest_version())
        return any(first <= version <= last for first, last in self.spans)


def version_of(tag: str) -> Version:
    return tuple(map(int, tag.removeprefix("r").split(".")))


def dotted(version: Version) -> str:
    return ".".join(map(str, version))


@cache
def read_listings() -> dict[str, Listing]:
    """By repository."""
    _, *rows = (line.split() for line in read_lines(Path(__file__).with_name("releases.tsv")))
    listings = {}
    for code, repository, releases, *renamed_to in filter(None, rows):
        ends = (span.split("-") for span in releases.split(","))
        spans = tuple((version_of(first), version_of(last)) for first, last in ends)
        listings[repository] = Listing(code, repository, spans, *renamed_to)
    return listings


@cache
def newest_version() -> Version:
    return max(listing.spans[-1][1] for listing in read_listings().values())


@cache
def listings_by_name() -> dict[str, Listing]:
    """By code and by repository. Of two with one code, the later."""
    by_age = sorted(read_listings().values(), key=lambda listing: listing.spans)
    return {listing.code: listing for listing in by_age} | read_listings()


def listed_in(tag: str) -> dict[str, Listing]:
    """By code."""
    return {one.code: one for one in read_listings().values() if one.is_in(tag)}


def repository_names(repository: str) -> list[str]:
    """The name and those that it has had since, the latest first."""
    listing = read_listings().get(repository)
    later = repository_names(listing.renamed_to) if listing and listing.renamed_to else []
    return [*later, repository]


def why_not_in(tag: str, listing: Listing) -> str:
    successors = (read_listings()[name] for name in repository_names(listing.repository))
    if successor := next((one for one in successors if one.is_in(tag)), None):
        return f"in {tag} it is called {successor.code} ({successor.repository})"
    spans = " and ".join(f"{dotted(first)} to {dotted(last)}" for first, last in listing.spans)
    return f"it is in UD {spans}, not in {tag}"
