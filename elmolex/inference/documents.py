"""Documents in, annotated sentences out, in bounded memory."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count, pairwise
from pathlib import Path
from typing import Literal

from xopen import xopen

from elmolex.corpus.conllu import is_conllu, parse_conllu
from elmolex.corpus.epe import to_epe
from elmolex.corpus.files import (
    STANDARD_INPUT,
    display_name,
    read_chunks,
    split_lines,
    written_whole,
)
from elmolex.corpus.rawtext import locate_tokens
from elmolex.corpus.sentence import Sentence, split_items
from elmolex.inference.annotator import Annotator
from elmolex.inference.workers import Block, annotate_blocks
from elmolex.segmentation.text import segment_lines, segment_text

InputKind = Literal["text", "lines", "tokens", "conllu"]
OutputFormat = Literal["conllu", "epe"]

_WORDS_AT_ONCE = 10_000
_NEW_DOCUMENT = re.compile(r"#\s*newdoc(\s|$)")
_SENTENCE_ID = re.compile(r"#\s*sent_id\s*=")


@dataclass(frozen=True)
class Source:
    """One document to read."""

    chunks: Iterable[str]
    kind: InputKind
    name: str
    """What messages call it."""
    id: str | None = None
    """What its `newdoc` comment calls it."""
    start: int = 0
    """The offset of the first character of `chunks`."""

    @classmethod
    def of_file(
        cls, path: Path, kind: InputKind | None = None, encoding: str = "utf-8"
    ) -> "Source":
        kind = kind or ("conllu" if is_conllu(path) else "text")
        printable = "".join(c if c.isprintable() and c != " " else "_" for c in path.name)
        document_id = None if path == STANDARD_INPUT else unicodedata.normalize("NFC", printable)
        return cls(read_chunks(path, encoding), kind, display_name(path), document_id)


@dataclass(frozen=True)
class Options:
    keep_tags: bool = False
    offsets: bool = False
    confidence: bool = False


def annotate_documents(
    annotator: Annotator,
    sources: Iterable[Source],
    options: Options,
    joined: bool = False,
    workers: int = 1,
) -> Iterator[Sentence | None]:
    """Yield each document's sentences, then `None`. Batches run across documents.

    `joined` says that several documents go into one file, where each needs its `newdoc` comment
    and no sentence id may come twice.
    """
    blocks = _blocks(annotator, sources, options, _Identifier(joined))
    for block in annotate_blocks(annotator, blocks, options.keep_tags, options.confidence, workers):
        yield from block


def _blocks(
    annotator: Annotator, sources: Iterable[Source], options: Options, identify: "_Identifier"
) -> Iterator[Block]:
    block: Block = []
    size = 0
    for source in sources:
        for sentence in chain(identify(source, _read(annotator, source, options)), [None]):
            block.append(sentence)
            size += len(sentence.rows) if sentence else 1
            if size >= _WORDS_AT_ONCE:
                yield block
                block, size = [], 0
    yield block


def render(annotated: Iterable[Sentence | None], output: OutputFormat) -> Iterator[str]:
    """EPE sentence numbers start again with each document, as its offsets do."""
    number = 0
    for sentence in annotated:
        number = number + 1 if sentence else 0
        if sentence:
            yield sentence.to_conllu() if output == "conllu" else to_epe(sentence, number)


def write_documents(annotated: Iterable[Sentence | None], path: Path, output: OutputFormat) -> None:
    with written_whole(path) as partial, xopen(partial, "ab", threads=0) as stream:
        stream.writelines(text.encode() for text in render(annotated, output))


def _read(annotator: Annotator, source: Source, options: Options) -> Iterator[Sentence]:
    if source.kind == "conllu":
        sentences = locate_tokens(parse_conllu(split_lines(source.chunks), source.name))
        sentences = map(_without_enhanced_graph, sentences)
    elif source.kind == "text":
        sentences = segment_text(source.chunks, annotator.segment)
    else:
        segmenter = annotator.segment_line if source.kind == "lines" else None
        sentences = segment_lines(source.chunks, source.name, segmenter)
    for sentence in sentences:
        if source.start:
            sentence.spans = [(a + source.start, b + source.start) for a, b in sentence.spans or ()]
        if options.offsets:
            for token, (start, end) in zip(sentence.tokens(), sentence.spans or (), strict=True):
                token.row.set_misc("TokenRange", f"{start}:{end}")
        yield sentence


def _without_enhanced_graph(sentence: Sentence) -> Sentence:
    """It would contradict the new tree."""
    sentence.rows = [row for row in sentence.rows if "." not in row.id]
    for row in sentence.rows:
        row.deps = "_"
    return sentence


class _Identifier:
    """Adds the comments that UD requires, where a sentence lacks them."""

    def __init__(self, joined: bool) -> None:
        self._joined = joined
        self._numbers = count(1)
        self._given_ids: set[str] = set()
        self._last_number = 0

    def __call__(self, source: Source, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        if not self._joined:
            self._numbers = count(1)
        marks_document = self._joined or source.kind != "conllu"
        for index, (sentence, following) in enumerate(pairwise(chain(sentences, [None]))):
            assert sentence is not None
            if (
                marks_document
                and not index
                and not any(map(_NEW_DOCUMENT.match, sentence.comments))
            ):
                sentence.comments.insert(
                    0, f"# newdoc id = {source.id}" if source.id else "# newdoc"
                )
            if marks_document and following is None:
                # UD forbids SpaceAfter=No before the start of another document.
                *_, last = sentence.tokens()
                kept = [item for item in split_items(last.row.misc) if item != "SpaceAfter=No"]
                last.row.misc = "|".join(kept) or "_"
            self._set_id(sentence)
            if sentence.comment("text") is None:
                sentence.comments.append(f"# text = {sentence.spelled_text()}")
            yield sentence

    def _set_id(self, sentence: Sentence) -> None:
        given = sentence.comment("sent_id")
        if given is None:
            self._last_number = next(n for n in self._numbers if str(n) not in self._given_ids)
            sentence.comments.append(f"# sent_id = {self._last_number}")
        elif self._joined:
            names = chain([given], (f"{given}-{n}" for n in count(2)))
            free = next(name for name in names if not self._is_taken(name))
            self._given_ids.add(free)
            if free != given:
                at = next(i for i, text in enumerate(sentence.comments) if _SENTENCE_ID.match(text))
                sentence.comments[at] = f"# sent_id = {free}"

    def _is_taken(self, name: str) -> bool:
        numbered = name.isdecimal() and len(name) < 20 and 0 < int(name) <= self._last_number
        return numbered or name in self._given_ids
