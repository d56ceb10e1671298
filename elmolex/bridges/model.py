"""The Python API."""

import logging
import os
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from re import Pattern
from typing import NamedTuple

from elmolex.bridges.document import Document
from elmolex.bridges.token_lists import Origin
from elmolex.choices import InputKind, Precision, StopAfter, TokenSeparator
from elmolex.errors import ElmolexError, error_at
from elmolex.formats.sentence import Sentence
from elmolex.formats.sniffing import NOT_TEXT, is_annotated, refusing_losses
from elmolex.formats.sources import Source
from elmolex.pipeline import sharing
from elmolex.pipeline.documents import annotate_documents
from elmolex.pipeline.neural.loading import Compute
from elmolex.pipeline.options import Options, check_choice
from elmolex.pipeline.pipeline import Pipeline
from elmolex.pipeline.reader import Reader
from elmolex.store.finding import find_model

log = logging.getLogger(__name__)


class _Text(NamedTuple):
    text: str
    name: str
    """What messages call it."""
    id: Hashable = 1
    has_id: bool = False
    error: str | None = None
    """Why it is skipped."""


class Model:
    """A trained model. Get one from `elmolex.load`. Several threads may share it."""

    def __init__(self, pipeline: Pipeline, stop_after: StopAfter | None = None) -> None:
        self._pipeline = pipeline
        self._reference = sharing.reference_to(pipeline, stop_after)

    def __getstate__(self) -> dict[str, sharing.Reference]:
        return {"_reference": self._reference}

    @cached_property
    def _pipeline(self) -> Pipeline:
        """Found on first use: a pool hangs on an error in unpickling, and reports any other."""
        return sharing.resolve(self._reference)

    def parse(
        self,
        text: str,
        *,
        input: InputKind | None = None,
        stop_after: StopAfter | None = None,
        keep_tags: bool = False,
        offsets: bool = False,
        confidence: bool = False,
        keep_heads: bool = False,
        mark_predicted: bool = False,
        abbreviations: Iterable[str] = (),
        protect: Iterable[str] = (),
        protect_pattern: str | Pattern[str] | Iterable[str | Pattern[str]] = (),
        join_hyphens: bool = False,
        token_separator: TokenSeparator = "whitespace",
        expand_tokens: bool = False,
        style: str | None = None,
        enhanced: bool = True,
    ) -> Document:
        """Parse one document. The options are those of `elmolex parse`."""
        (document,) = self._parse([_Text(text, "text")], input, Options.among(locals()))
        return document

    def parse_many(
        self,
        texts: Iterable[str | tuple[str, Hashable]],
        *,
        input: InputKind | None = None,
        stop_after: StopAfter | None = None,
        keep_tags: bool = False,
        offsets: bool = False,
        confidence: bool = False,
        keep_heads: bool = False,
        mark_predicted: bool = False,
        abbreviations: Iterable[str] = (),
        protect: Iterable[str] = (),
        protect_pattern: str | Pattern[str] | Iterable[str | Pattern[str]] = (),
        join_hyphens: bool = False,
        token_separator: TokenSeparator = "whitespace",
        expand_tokens: bool = False,
        style: str | None = None,
        enhanced: bool = True,
        skip_unreadable: bool = False,
    ) -> Iterator[Document]:
        """Yield a document for each text or `(text, id)` pair, in order, reading them as needed."""
        if isinstance(texts, str):
            raise TypeError("parse_many takes an iterable of texts; for one text, use parse")
        if isinstance(texts, Mapping):
            raise TypeError("parse_many takes no mapping; give zip(texts.values(), texts.keys())")
        if hasattr(texts, "columns"):
            raise TypeError('parse_many takes a column, such as frame["text"], and no whole table')
        named = (_numbered(text, number) for number, text in enumerate(texts, 1))
        return self._parse(named, input, Options.among(locals()), skip_unreadable)

    def _parse(
        self, texts: Iterable[_Text], kind: InputKind | None, options: Options, skip: bool = False
    ) -> Iterator[Document]:
        if kind is not None:
            check_choice("input", kind, InputKind)
        loaded, steps = self._reference.stop_after, self._pipeline.steps
        options = replace(options, stop_after=options.stop_after or loaded)
        if len(steps(options.stop_after)) > len(steps(loaded)):
            cause = f'was loaded with stop_after="{loaded}", and cannot {options.stop_after}'
            raise ElmolexError(f"{self._reference.path}: {cause}")
        reader = Reader(self._pipeline, options)
        waiting: deque[_Text] = deque()
        failure: Exception | None = None

        def sources() -> Iterator[Source]:
            """They are read ahead, so a failure waits until the texts before it are answered."""
            nonlocal failure
            try:
                for given in texts:
                    try:
                        reader.check(source := _source(given, kind))
                    except (ElmolexError, TypeError) as error:
                        if not skip:
                            raise
                        log.warning("skipped %s", error)
                        source = _source(given := given._replace(text="", error=str(error)), kind)
                    waiting.append(given)
                    yield source
            except Exception as error:
                failure = error

        sentences: list[Sentence] = []
        for sentence in annotate_documents(self._pipeline, sources(), options):
            if sentence:
                sentences.append(sentence)
                continue
            given = waiting.popleft()
            text = None if kind == "conllu" else given.text
            origin = Origin(given.id, text, self._pipeline.manifest.language)
            yield Document._of(sentences, origin, given.error)
            sentences = []
        if failure:
            raise failure


def load(
    path: str | os.PathLike[str],
    *,
    device: str = "cpu",
    threads: int | None = None,
    precision: Precision = "auto",
    stop_after: StopAfter | None = None,
    plugins: Iterable[str | os.PathLike[str]] = (),
) -> Model:
    """Load a model folder, or by a `str` "en", a cached model or a Hugging Face repository.

    `threads` sets torch's thread count for the whole process; graphs run in the caller's thread.
    With `stop_after`, only the steps up to that one are loaded, and every parse stops there or
    sooner.
    """
    check_choice("precision", precision, Precision)
    if stop_after is not None:
        check_choice("stop_after", stop_after, StopAfter)
    if isinstance(plugins, str | os.PathLike):
        raise TypeError('plugins takes a list, such as ["mine.py"]')
    compute = Compute(device, threads, precision, hosted=True, plugins=tuple(map(str, plugins)))
    return Model(Pipeline(find_model(path), compute), stop_after)


def parse_in_turn(
    model: Model,
    text: str,
    kind: InputKind,
    options: Options,
    read: Callable[[str], Iterable[Sentence]] | None = None,
) -> Iterator[Sentence]:
    """For the server, which keeps no `Document`. `read` stands in for the reader of CoNLL-U."""
    source = _source(_Text(text, "text"), kind)

    def unread() -> Source:
        return replace(source, sentences=read(text)) if read else source

    Reader(model._pipeline, options).check(unread())
    return filter(None, annotate_documents(model._pipeline, [unread()], options))


def _numbered(given: str | tuple[str, Hashable], number: int) -> _Text:
    if isinstance(given, tuple) and len(given) == 2:
        return _Text(given[0], f"text {number} ({given[1]})", given[1], has_id=True)
    if isinstance(given, list | tuple):
        hint = 'a pair is the tuple (text, id), and tokens are joined, as by " ".join(tokens)'
        raise TypeError(f"text {number} is a {type(given).__name__} of {len(given)} items; {hint}")
    return _Text(given, f"text {number}", number)


def _source(given: _Text, kind: InputKind | None) -> Source:
    text, name = given.text, given.name
    if not isinstance(text, str):
        hint = '; for empty cells, use fillna("")' if isinstance(text, float | None) else ""
        raise TypeError(f"{name} must be a str, not {type(text).__name__}{hint}")
    if found := NOT_TEXT.search(text):
        what = "NUL" if found[0] == "\0" else "a lone surrogate"
        line = text.count("\n", 0, found.start()) + 1
        raise error_at(name, line, f"{what} at character {found.start()}")
    if kind not in ("text", "conllu") and is_annotated(text.removeprefix("\ufeff")):
        raise ElmolexError(f'{name}: is CoNLL-U or the like; say input="conllu", or input="text"')
    if not kind:
        (text,) = refusing_losses([text], name, 'input="text"')
    source = Source.of_text(text, kind or "text", name, str(given.id) if given.has_id else None)
    return replace(source, number=given.id) if isinstance(given.id, int) else source
