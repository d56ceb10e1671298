"""Documents in, annotated sentences out, in bounded memory."""

from collections.abc import Iterable, Iterator
from itertools import chain

from elmolex.formats.sentence import Sentence
from elmolex.pipeline.annotator import Annotator
from elmolex.pipeline.identifiers import Identifier
from elmolex.pipeline.options import Options
from elmolex.pipeline.output import write_documents
from elmolex.pipeline.reader import Reader
from elmolex.pipeline.sources import Source
from elmolex.pipeline.workers import Block, annotate_blocks
from elmolex.segmentation.passages import segment_documents

__all__ = ["Options", "Source", "annotate_documents", "write_documents"]

_WORDS_AT_ONCE = 20_000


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
    return annotate_bursts(annotator, [sources], options, joined, workers)


def annotate_bursts(
    annotator: Annotator,
    bursts: Iterable[Iterable[Source]],
    options: Options,
    joined: bool = False,
    workers: int = 1,
) -> Iterator[Sentence | None]:
    """The same, but all of one group of documents is yielded before the next is asked for."""
    identify, read = Identifier(joined), Reader(annotator, options)
    for sources in bursts:
        blocks = _blocks(read, sources, options, identify)
        for block in annotate_blocks(annotator, blocks, options, workers):
            yield from block
    read.report()


def _blocks(
    read: Reader, sources: Iterable[Source], options: Options, identify: Identifier
) -> Iterator[Block]:
    block: Block = []
    size = 0
    for source, sentences in segment_documents((source, read(source)) for source in sources):
        for sentence in chain(identify(source, _placed(source, sentences, options)), [None]):
            block.append(sentence)
            size += len(sentence.rows) if sentence else 1
            if size >= _WORDS_AT_ONCE:
                yield block
                block, size = [], 0
    yield block


def _placed(source: Source, sentences: Iterable[Sentence], options: Options) -> Iterator[Sentence]:
    for sentence in sentences:
        if source.start:
            sentence.spans = [(a + source.start, b + source.start) for a, b in sentence.spans or ()]
        if options.offsets:
            for token, (start, end) in zip(sentence.tokens(), sentence.spans or (), strict=True):
                token.row.set_misc("TokenRange", f"{start}:{end}")
        yield sentence
