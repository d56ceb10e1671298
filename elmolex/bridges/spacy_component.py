"""The component `elmolex` of a spaCy pipeline. spaCy finds it by the package's entry point."""

from collections.abc import Iterable, Iterator
from itertools import tee

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from elmolex.bridges.model import Model, load


class Component:
    """Replaces a `Doc` by one of the same text, with ELMoLex's tokens and analysis."""

    def __init__(self, model: Model, skip_unreadable: bool = False) -> None:
        self._model, self._skip = model, skip_unreadable

    def __call__(self, doc: Doc) -> Doc:
        (parsed,) = self.pipe([doc])
        return parsed

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        """The model makes its own batches. A text that is skipped is passed on as it came."""
        docs, ahead = tee(docs)
        texts = (doc.text for doc in ahead)
        for document in self._model.parse_many(texts, input="text", skip_unreadable=self._skip):
            given = next(docs)
            yield given if document.error else _with_marks_of(given, document.to_spacy(given.vocab))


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


@Language.factory(
    "elmolex",
    default_config={"device": "cpu", "threads": None, "skip_unreadable": False},
    assigns=[f"token.{name}" for name in ("lemma", "pos", "tag", "morph", "head", "dep")],
    retokenizes=True,
)
def make_component(
    nlp: Language, name: str, model: str, device: str, threads: int | None, skip_unreadable: bool
) -> Component:
    return Component(load(model, device=device, threads=threads), skip_unreadable)
