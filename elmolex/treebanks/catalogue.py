"""The 82 test sets of CoNLL 2018, with the resources and transfer sources of each."""

import csv
from functools import cache
from pathlib import Path
from typing import Literal, get_args

from pydantic import NonNegativeInt

from elmolex.errors import error_at, unknown_name
from elmolex.experiments.config.experiment import Name, Names
from elmolex.formats.files import read_lines
from elmolex.locations import PROJECT
from elmolex.strict import Strict, validated

CATALOGUE = PROJECT / "config" / "treebanks.tsv"
CATALOGUE_RELEASE = "r2.2"
MIXED = "mixed"
Group = Literal["big", "small", "pud", "low-resource"]
GROUPS: tuple[Group, ...] = get_args(Group)


class Entry(Strict):
    code: Name
    folder: str
    group: Group
    licence: str
    train_sentences: NonNegativeInt
    dev_sentences: NonNegativeInt
    vectors: Name | None = None
    """fastText's code for the language."""
    lexicon: str | None = None
    unimorph: Name | None = None
    udpipe_from: Name | None = None
    sources: Names = ()
    repository: str | None = None
    """Where it has been renamed since."""

    @property
    def github_name(self) -> str:
        return self.repository or self.folder

    @property
    def language(self) -> str:
        return self.code.partition("_")[0]

    @property
    def language_name(self) -> str:
        return self.folder.removeprefix("UD_").partition("-")[0]


@cache
def read_checksums() -> dict[str, str]:
    """Of the release's files, by name, as far as they are known."""
    lines = read_lines(CATALOGUE.with_name("ud-2.2.sha256"))
    return {name: checksum for checksum, name in map(str.split, filter(str.strip, lines))}


def read_catalogue(path: Path = CATALOGUE) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    lines: dict[str, int] = {}
    header: list[str] = []
    for number, row in enumerate(csv.reader(read_lines(path), delimiter="\t"), 1):
        cells = [cell.strip() for cell in row]
        if not any(cells):
            continue
        if not header:
            header = cells
            continue
        if any(cells[len(header) :]):
            raise error_at(path, number, "more cells than the header has columns")
        given = {key: cell for key, cell in zip(header, cells, strict=False) if cell}
        entry = validated(Entry, given, f"{path}, line {number}")
        if entry.code in entries:
            raise error_at(path, number, f"{entry.code} is also on line {lines[entry.code]}")
        entries[entry.code], lines[entry.code] = entry, number
    for entry in entries.values():
        for name in filter(None, (*entry.sources, entry.udpipe_from)):
            if name != MIXED and name not in entries:
                raise error_at(path, lines[entry.code], unknown_name("treebank", name, entries))
    return entries
