"""Documents in, annotated sentences out, in bounded memory."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Literal

from xopen import xopen

from elmolex.corpus.conllu import parse_conllu
from elmolex.corpus.epe import to_epe
from elmolex.corpus.files import split_lines, written_whole
from elmolex.corpus.rawtext import locate_tokens
from elmolex.corpus.sentence import Sentence
from elmolex.inference.annotator import Annotator
from elmolex.inference.identifiers import Identifier
from elmolex.inference.options import Options
from elmolex.inference.sources import Source
from elmolex.inference.workers import Block, annotate_blocks
from elmolex.segmentation.text import segment_lines, segment_text

__all__ = ["Options", "OutputFormat", "Source", "annotate_documents", "render", "write_documents"]

OutputFormat = Literal["conllu", "epe"]

_WORDS_AT_ONCE = 10_000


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
    blocks = _blocks(annotator, sources, options, Identifier(joined))
    for block in annotate_blocks(annotator, blocks, options, workers):
        yield from block


def _blocks(
    annotator: Annotator, sources: Iterable[Source], options: Options, identify: Identifier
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
