"""The Python API."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, get_args

from conllu.models import Metadata, SentenceList, Token, TokenList
from conllu.parser import parse_id_value

from elmolex.corpus.sentence import Row, Sentence, split_items
from elmolex.errors import ElmolexError, error_at, unknown_name
from elmolex.inference.annotator import Annotator, Compute
from elmolex.inference.documents import annotate_documents, render
from elmolex.inference.options import Options
from elmolex.inference.sources import InputKind, Source
from elmolex.network.settings import Precision

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Document(SentenceList):
    """The sentences of one text, each a `conllu.TokenList`."""

    _parsed: list[Sentence]

    def to_conllu(self) -> str:
        """What `elmolex parse` would write. Edits to the tokens are not included."""
        return "".join(render(self._parsed, "conllu"))

    def to_epe(self) -> str:
        """What `elmolex parse --format epe` would write."""
        return "".join(render(self._parsed, "epe"))


class Model:
    """A trained model. Get one from `elmolex.load`."""

    def __init__(self, annotator: Annotator) -> None:
        self._annotator = annotator

    def parse(
        self,
        text: str,
        *,
        input: InputKind = "text",
        keep_tags: bool = False,
        offsets: bool = False,
        confidence: bool = False,
    ) -> Document:
        """Parse one document. The options are those of `elmolex parse`."""
        options = Options(keep_tags=keep_tags, offsets=offsets, confidence=confidence)
        (document,) = self._parse([("text", text)], input, options)
        return document

    def parse_many(
        self,
        texts: Iterable[str],
        *,
        input: InputKind = "text",
        keep_tags: bool = False,
        offsets: bool = False,
        confidence: bool = False,
    ) -> Iterator[Document]:
        """Yield one document for each text, in order. Texts are read as needed, and batched."""
        if isinstance(texts, str):
            raise TypeError("parse_many takes an iterable of texts; for one text, use parse")
        named = ((f"text {number}", text) for number, text in enumerate(texts, 1))
        options = Options(keep_tags=keep_tags, offsets=offsets, confidence=confidence)
        return self._parse(named, input, options)

    def _parse(
        self, texts: Iterable[tuple[str, str]], kind: InputKind, options: Options
    ) -> Iterator[Document]:
        if kind not in get_args(InputKind):
            raise ElmolexError(unknown_name("input", kind, get_args(InputKind)))
        sources = (_source(text, kind, name) for name, text in texts)
        sentences: list[Sentence] = []
        for sentence in annotate_documents(self._annotator, sources, options):
            if sentence:
                sentences.append(sentence)
                continue
            document = Document(list(map(_token_list, sentences)))
            document._parsed, sentences = sentences, []
            yield document


def load(
    path: str | os.PathLike[str],
    *,
    device: str = "cpu",
    threads: int | None = None,
    precision: Precision = "auto",
) -> Model:
    """Load a model folder. `threads` sets torch's thread count for the whole process."""
    if precision not in get_args(Precision):
        raise ElmolexError(unknown_name("precision", precision, get_args(Precision)))
    return Model(Annotator(Path(path).expanduser(), Compute(device, threads, precision)).load())


def _source(text: str, kind: InputKind, name: str) -> Source:
    if not isinstance(text, str):
        raise TypeError(f"{name} must be a str, not {type(text).__name__}")
    if found := _NOT_TEXT.search(text):
        what = "NUL" if found[0] == "\0" else "a lone surrogate"
        line = text.count("\n", 0, found.start()) + 1
        raise error_at(name, line, f"{what} at character {found.start()}")
    return Source([text.removeprefix("\ufeff")], kind, name, start=int(text.startswith("\ufeff")))


def _token_list(sentence: Sentence) -> TokenList:
    """Built from the rows: conllu's own reader would cut forms at double spaces."""
    return TokenList(
        list(map(_token, sentence.rows)), Metadata(_pairs(text[1:] for text in sentence.comments))
    )


def _token(row: Row) -> Token:
    return Token(
        id=parse_id_value(row.id),
        form=row.form,
        lemma=row.lemma,
        upos=row.upos,
        xpos=None if row.xpos == "_" else row.xpos,
        feats=_pairs(split_items(row.feats)) or None,
        head=int(row.head) if row.head.isdecimal() else None,
        deprel=row.deprel,
        deps=None,
        misc=_pairs(split_items(row.misc)) or None,
    )


def _pairs(items: Iterable[str]) -> dict[str, Any]:
    parts = (item.partition("=") for item in items)
    return {key.strip(): value.strip() if equals else None for key, equals, value in parts}
