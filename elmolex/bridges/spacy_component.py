"""The component `elmolex` of a spaCy pipeline. spaCy finds it by the package's entry point."""

import re
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from inspect import Parameter, Signature, signature
from itertools import tee
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from elmolex.bridges import spacy_tokens
from elmolex.bridges.model import Model, load
from elmolex.bridges.spacy_vocab import add_chunker, set_language
from elmolex.errors import ElmolexError
from elmolex.pipeline.reader import INPUTS_OF_OPTION
from elmolex.store.folder import MANIFEST, check_files, model_files

_Handler = Callable[[str, Any, list[Doc], Exception], Any]


def _keywords(function: Callable[..., object]) -> dict[str, Any]:
    given = signature(function).parameters.values()
    defaults = {one.name: one.default for one in given if one.kind is one.KEYWORD_ONLY}
    return {name: list(v) if isinstance(v, tuple) else v for name, v in defaults.items()}


_OF_LOAD, _OF_PARSE = _keywords(load), _keywords(Model.parse_many)
_DEFAULTS = {**_OF_LOAD, **_OF_PARSE, "input": "text", "keep_tokens": False}


class Component:
    """Gives a `Doc` ELMoLex's analysis, and unless told to keep its tokens, ELMoLex's tokens."""

    def __init__(self, nlp: Language, name: str, config: Mapping[str, Any]) -> None:
        self.name, self._vocab, self._handler = name, nlp.vocab, nlp.default_error_handler
        saved = nlp.meta.get("elmolex", {}).get(name, {})
        config = {key: _as_saved(value, saved.get(key)) for key, value in config.items()}
        self._options = {key: config[key] for key in _OF_PARSE}
        self._keep_tokens = config["keep_tokens"]
        self._of_load = {key: config[key] for key in _OF_LOAD}
        self._source = config["model"]
        self._loaded: Model | None = None
        if config["input"] == "conllu":
            raise ElmolexError("a Doc holds text; parse CoNLL-U first, and then call to_spacy()")
        if (config["keep_tags"] or config["keep_heads"]) and not self._keep_tokens:
            raise ElmolexError("keep_tags and keep_heads need keep_tokens")
        add_chunker(nlp.vocab)
        # spaCy makes a saved component before `from_disk`, and `model` may be gone by then.
        self._is_overridden = saved.get("model") not in (None, self._source)
        if saved.get("model") != self._source:
            self._use(self._source)
        nlp.meta.setdefault("elmolex", {})[name] = config

    def _use(self, source: str | Path) -> Model:
        self._loaded = model = load(source, **self._of_load)
        set_language(self._vocab, model._pipeline.manifest.language)
        # A wrong option shows now, and not as a fault of each text.
        self(Doc(self._vocab, ["a"]))
        return model

    @property
    def _model(self) -> Model:
        return self._loaded or self._use(self._source)

    def __call__(self, doc: Doc) -> Doc:
        (parsed,) = self._parse([doc])
        return parsed

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        """The model makes its own batches. A text that fails goes to the error handler alone."""
        docs, waiting, earlier = iter(docs), deque[Doc](), list[Exception]()

        def read() -> Iterator[Doc]:
            try:
                for doc in docs:
                    waiting.append(doc)
                    yield doc
            except Exception as error:
                earlier.append(error)

        while True:
            try:
                for parsed in self._parse(read()):
                    waiting.popleft()
                    yield parsed
                break
            except Exception as error:
                if not waiting:
                    raise
                if len(waiting) == 1:
                    self._handler(self.name, self, [waiting.pop()], error)
            while waiting:
                try:
                    yield self(doc := waiting.popleft())
                except Exception as error:
                    self._handler(self.name, self, [doc], error)
        # The fault of an earlier component is not for this one's handler.
        if earlier:
            raise earlier[0]

    def _parse(self, docs: Iterable[Doc]) -> Iterator[Doc]:
        """A text that is skipped is passed on as it came."""
        if self._keep_tokens:
            yield from self._parse_tokens(docs)
            return
        docs, ahead = tee(docs)
        for document in self._model.parse_many((doc.text for doc in ahead), **self._options):
            given = next(docs)
            yield given if document.error else _with_marks_of(given, document.to_spacy(given.vocab))

    def _parse_tokens(self, docs: Iterable[Doc]) -> Iterator[Doc]:
        options, parse = dict(self._options), self._model.parse_many
        of_text = {key: options.pop(key) for key in (*INPUTS_OF_OPTION, "input")}
        of_text.update(stop_after="tokenize", skip_unreadable=options["skip_unreadable"])
        del of_text["expand_tokens"]
        keep = options["keep_tags"], options["keep_heads"]
        docs, first, second = tee(docs, 3)
        tokenized = (
            "" if found.error else spacy_tokens.to_conllu(doc, found, *keep)
            for found, doc in zip(parse((d.text for d in first), **of_text), second, strict=True)
        )
        for document in parse(tokenized, input="conllu", **options):
            given = next(docs)
            yield spacy_tokens.annotate(given, document) if document else given

    def set_error_handler(self, error_handler: _Handler) -> None:
        self._handler = error_handler

    def get_error_handler(self) -> _Handler:
        return self._handler

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """A copy of the model, so that the saved pipeline works wherever it is moved."""
        path, source = Path(path), self._model._reference.path
        if path.resolve() == source:
            return
        check_files(source, self._model._pipeline.manifest)
        for old in model_files(path) if (path / MANIFEST).is_file() else ():
            old.unlink(missing_ok=True)
        for file in filter(Path.is_file, [*model_files(source), source / "LICENSE"]):
            (copy := path / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Without a copy, or where the config has been given another model, that one is used."""
        if Path(path).exists() and not self._is_overridden:
            self._use(Path(path))
        return self


def _as_saved(value: object, saved: object) -> Any:
    """spaCy doubles each `$` of a config that it saves, which would spoil a pattern."""
    is_same = re.sub(r"\$+", "$", repr(value)) == re.sub(r"\$+", "$", repr(saved))
    return saved if is_same else value


def _with_marks_of(given: Doc, parsed: Doc) -> Doc:
    """Keep what earlier components noted of the text, which does not depend on its tokens."""
    parsed.cats, parsed._context = given.cats, given._context
    parsed.user_data.update(given.user_data)

    def moved(spans: Iterable[Span]) -> list[Span]:
        found = (
            parsed.char_span(s.start_char, s.end_char, s.label, s.kb_id, None, "expand", s.id)
            for s in spans
        )
        return [span for span in found if span is not None]

    if given.ents:
        parsed.set_ents(filter_spans(moved(given.ents)))
    for key, spans in given.spans.items():
        parsed.spans[key] = moved(spans)
    return parsed


def make_component(nlp: Language, name: str, **config: Any) -> Component:
    return Component(nlp, name, config)


def _parameter(name: str, kind: object) -> Parameter:
    return Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, annotation=kind)


# spaCy checks a config against the signature, which so has every option of `load` and `parse_many`.
vars(make_component)["__signature__"] = Signature(
    [_parameter("nlp", Language), _parameter("name", str), _parameter("model", str)]
    + [_parameter(key, bool if isinstance(v, bool) else Any) for key, v in _DEFAULTS.items()]
)
Language.factory(
    "elmolex",
    default_config=_DEFAULTS,
    assigns=[f"token.{name}" for name in ("lemma", "pos", "tag", "morph", "head", "dep")],
    retokenizes=True,
    func=make_component,
)
