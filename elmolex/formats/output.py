"""Annotated sentences as the text of a file."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import get_args

from xopen import xopen

from elmolex.choices import OutputFormat, TableFormat
from elmolex.formats.epe import to_epe
from elmolex.formats.files import suffix_of, written_whole
from elmolex.formats.layouts import declaration, to_conllu_plus
from elmolex.formats.sentence import Sentence
from elmolex.formats.word_table import WORD_COLUMNS, delimited, to_table


def format_of(path: Path | None) -> OutputFormat:
    """The format that a file's name asks for."""
    suffix = suffix_of(path).replace("ndjson", "jsonl") if path else ""
    return next((table for table in get_args(TableFormat) if table == suffix), "conllu")


def render(annotated: Iterable[Sentence | None], output: OutputFormat) -> Iterator[str]:
    """The first sentence decides which further columns of CoNLL-U Plus the output has."""
    extra: list[str] | None = None
    for sentence in filter(None, annotated):
        if extra is None:
            extra = list(sentence.extra_columns)
            yield _header(extra, output)
        if output == "epe":
            yield to_epe(sentence, sentence.number)
        elif lost := [name for name in sentence.extra_columns if name not in extra]:
            cause = f"the output has no column {lost[0]}, since the input before this has none"
            raise sentence.error(f"{cause}; parse this file apart")
        elif output == "conllu":
            yield to_conllu_plus(sentence, extra) if extra else sentence.to_conllu()
        else:
            yield to_table(sentence, extra, output)
    if extra is None:
        yield _header([], output)


def _header(extra_columns: list[str], output: OutputFormat) -> str:
    if output == "tsv" or output == "csv":
        return delimited([[*WORD_COLUMNS, *extra_columns]], output)
    return declaration(extra_columns) if output == "conllu" and extra_columns else ""


def write_documents(annotated: Iterable[Sentence | None], path: Path, output: OutputFormat) -> None:
    with written_whole(path) as partial, xopen(partial, "ab", threads=0) as stream:
        stream.writelines(text.encode() for text in render(annotated, output))
