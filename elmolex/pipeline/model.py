"""The Python API."""

import logging
import os
from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, get_args

from elmolex.errors import ElmolexError, error_at, unknown_name
from elmolex.formats.sentence import Sentence
from elmolex.formats.sniffing import NOT_TEXT, is_annotated
from elmolex.pipeline import sharing
from elmolex.pipeline.annotator import Annotator, Compute
from elmolex.pipeline.documents import annotate_documents
from elmolex.pipeline.options import Options
from elmolex.pipeline.parsed_document import Document
from elmolex.pipeline.reader import Reader
from elmolex.pipeline.sources import InputKind, Source
from elmolex.segmentation.given_tokens import TokenSeparator
from elmolex.store.finding import find_model
from elmolex.store.network_settings import Precision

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
    """A trained model. Get one from `elmolex.load`."""

    def __init__(self, annotator: Annotator) -> None:
        self._annotator = annotator
        self._reference = sharing.reference_to(annotator)

    def __getstate__(self) -> dict[str, sharing.Reference]:
        return {"_reference": self._reference}

    @cached_property
    def _annotator(self) -> Annotator:
        """Found on first use: a pool hangs on an error in unpickling, and reports any other."""
        return sharing.resolve(self._reference)

    def parse(
        self,
        text: str,
        *,
        input: InputKind | None = None,
        keep_tags: bool = False,
        offsets: bool = False,
        confidence: bool = False,
        keep_heads: bool = False,
        mark_predicted: bool = False,
        abbreviations: Iterable[str] = (),
        join_hyphens: bool = False,
        token_separator: TokenSeparator = "whitespace",
        expand_tokens: bool = False,
        style: str | None = None,
    ) -> Document:
        """Parse one document. The options are those of `elmolex parse`."""
        options = Options(
            keep_tags,
            offsets,
            confidence,
            keep_heads,
            mark_predicted,
            _listed(abbreviations),
            join_hyphens,
            token_separator,
            expand_tokens,
            style,
        )
        (document,) = self._parse([_Text(text, "text")], input, options)
        return document

    def parse_many(
        self,
        texts: Iterable[str | tuple[str, Hashable]],
        *,
        input: InputKind | None = None,
        keep_tags: bool = False,
        offsets: bool = False,
        confidence: bool = False,
        keep_heads: bool = False,
        mark_predicted: bool = False,
        abbreviations: Iterable[str] = (),
        join_hyphens: bool = False,
        token_separator: TokenSeparator = "whitespace",
        expand_tokens: bool = False,
        style: str | None = None,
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
        options = Options(
            keep_tags,
            offsets,
            confidence,
            keep_heads,
            mark_predicted,
            _listed(abbreviations),
            join_hyphens,
            token_separator,
            expand_tokens,
            style,
        )
        return self._parse(named, input, options, skip_unreadable)

    def _parse(
        self, texts: Iterable[_Text], kind: InputKind | None, options: Options, skip: bool = False
    ) -> Iterator[Document]:
        if kind is not None and kind not in get_args(InputKind):
            raise ElmolexError(unknown_name("input", kind, get_args(InputKind)))
        reader = Reader(self._annotator, options)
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
        for sentence in annotate_documents(self._annotator, sources(), options):
            if sentence:
                sentences.append(sentence)
                continue
            given = waiting.popleft()
            text = None if kind == "conllu" else given.text
            yield Document._of(sentences, given.id, text, given.error)
            sentences = []
        if failure:
            raise failure


def load(
    path: str | os.PathLike[str],
    *,
    device: str = "cpu",
    threads: int | None = None,
    precision: Precision = "auto",
) -> Model:
    """Load a model folder, or by a `str` "en", a cached model or a Hugging Face repository.

    `threads` sets torch's thread count for the whole process.
    """
    if precision not in get_args(Precision):
        raise ElmolexError(unknown_name("precision", precision, get_args(Precision)))
    compute = Compute(device, threads, precision, hosted=True)
    return Model(Annotator(find_model(path), compute).load())


def _listed(abbreviations: Iterable[str]) -> tuple[str, ...]:
    if isinstance(abbreviations, str | os.PathLike):
        raise TypeError('abbreviations takes a list, such as ["Dr.", "Fig."]')
    return tuple(abbreviations)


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
    source = Source.of_text(text, kind or "text", name, str(given.id) if given.has_id else None)
    return replace(source, number=given.id) if isinstance(given.id, int) else source
