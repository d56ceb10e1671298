"""The path of a parse: sources are read into batches, which are segmented and then annotated."""

from collections import deque
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from elmolex.formats.cells import ARC, DEPS, TAGS, mark_predicted
from elmolex.formats.enhanced import complete_graph, has_graph
from elmolex.formats.sentence import Sentence
from elmolex.formats.sources import Source
from elmolex.pipeline.identifiers import Identifier
from elmolex.pipeline.language import LanguageCheck
from elmolex.pipeline.options import Options
from elmolex.pipeline.pipeline import Pipeline
from elmolex.pipeline.reader import Reader
from elmolex.pipeline.workers import annotate_batches
from elmolex.segmentation.passages import Passage, segmented

_CHARACTERS_AT_ONCE, _PER_WORD = 100_000, 5
_MOST_WAITING = 3000


@dataclass
class _Share:
    """What one batch has of a source."""

    source: Source
    items: list[Passage | Sentence] = field(default_factory=list)
    is_last: bool = False


def annotate_documents(
    pipeline: Pipeline,
    sources: Iterable[Source | None],
    options: Options,
    joined: bool = False,
    workers: int = 1,
) -> Iterator[Sentence | None]:
    """Yield each source's sentences, then `None`, in bounded memory. Batches run across sources.

    At a `None` among the sources, all before it is answered before more is asked for.
    `joined` says that the documents go into one file; see `Identifier`.
    """
    read, identify = Reader(pipeline, options), Identifier(joined)
    check = pipeline.language_check()
    batches = (
        (list(_sentences(batch, identify, options.offsets, check)), has_more)
        for batch, has_more in _batches(sources, read)
    )
    annotated = annotate_batches(pipeline, batches, options, workers)
    yield from _completed(annotated, options.mark_predicted) if options.keep_heads else annotated
    if check:
        check.judge()
    read.report()


def _completed(annotated: Iterable[Sentence | None], marked: bool) -> Iterator[Sentence | None]:
    """UD wants a whole enhanced graph in every sentence or in none, so the first is waited for."""
    waiting: deque[Sentence | None] = deque()
    has_graphs = False
    for last in annotated:
        waiting.append(last)
        has_graphs = has_graphs or bool(last and has_graph(last))
        while len(waiting) > (_MOST_WAITING if last and not has_graphs else 0):
            if (sentence := waiting.popleft()) and has_graphs:
                given = list(map(copy, sentence.words))
                complete_graph(sentence)
                if marked:
                    mark_predicted(sentence.words, given, TAGS + ARC + DEPS)
            yield sentence


def _batches(sources: Iterable[Source | None], read: Reader) -> Iterator[tuple[list[_Share], bool]]:
    """Each with whether more input is at hand."""
    batch: list[_Share] = []
    size = 0
    for source in sources:
        if not source or size >= _CHARACTERS_AT_ONCE:
            yield batch, bool(source)
            batch, size = [], 0
        if not source:
            continue
        batch.append(_Share(source))
        for item in read(source):
            if size >= _CHARACTERS_AT_ONCE:
                yield batch, True
                batch, size = [_Share(replace(source, continued=True))], 0
            batch[-1].items.append(item)
            size += len(item.text) if isinstance(item, Passage) else _PER_WORD * len(item.rows)
        batch[-1].is_last = True
        size += _PER_WORD
    yield batch, False


def _sentences(
    batch: list[_Share], identify: Identifier, offsets: bool, check: LanguageCheck | None
) -> Iterator[Sentence | None]:
    found = segmented([item for share in batch for item in share.items])
    for share in batch:
        sentences = list(chain.from_iterable(islice(found, len(share.items))))
        for sentence in sentences:
            if start := share.source.start:
                sentence.spans = [(a + start, b + start) for a, b in sentence.spans or ()]
            if offsets:
                for token, (a, b) in zip(sentence.tokens(), sentence.spans or (), strict=True):
                    token.row.set_misc("TokenRange", f"{a}:{b}")
        if check:
            check.read(sentences, share.source.name, share.is_last)
        yield from identify(share.source, sentences, share.is_last)
        if share.is_last:
            yield None
