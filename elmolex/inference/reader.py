"""How each kind of input is read, given the model and the user's options."""

from functools import partial

from elmolex.corpus.checks import with_sound_arcs
from elmolex.corpus.sentence import Sentence
from elmolex.errors import ElmolexError
from elmolex.inference.annotator import Annotator
from elmolex.inference.options import Options
from elmolex.inference.sources import InputKind, Source
from elmolex.segmentation.abbreviations import with_abbreviations
from elmolex.segmentation.given_tokens import given_tokens
from elmolex.segmentation.passages import Reading
from elmolex.segmentation.text import read_lines, read_text
from elmolex.segmentation.units import BYTE_ORDER_MARK

_INPUTS_OF_OPTION: dict[str, tuple[InputKind, ...]] = {
    "abbreviations": ("text", "lines"),
    "join_hyphens": ("text",),
    "token_separator": ("tokens",),
    "expand_tokens": ("tokens",),
}


class Reader:
    def __init__(self, annotator: Annotator, options: Options) -> None:
        self._annotator, self._options = annotator, options
        in_lines = partial(annotator.segment, lines=True)
        self._of_text = with_abbreviations(annotator.segment, options.abbreviations)
        self._of_lines = with_abbreviations(in_lines, options.abbreviations)
        self._of_tokens = given_tokens(
            options.token_separator,
            expander=in_lines if options.expand_tokens else None,
            ignored=BYTE_ORDER_MARK if "normaliser" in annotator.steps else "",
        )

    def __call__(self, source: Source) -> Reading:
        options = self._options
        for name, kinds in _INPUTS_OF_OPTION.items():
            if source.kind not in kinds and getattr(options, name) != getattr(Options, name):
                flag, wanted = name.replace("_", "-"), " or ".join(kinds)
                cause = f"--{flag} is for --input {wanted}, and this is read as {source.kind}"
                raise ElmolexError(f"{source.name}: {cause}")
        if source.kind == "conllu":
            prepare = with_sound_arcs if options.keep_heads else _without_enhanced_graph
            return map(prepare, source.read_conllu())
        if source.kind == "text":
            hyphenated = self._annotator.hyphenated if options.join_hyphens else None
            return read_text(source.chunks, self._of_text, hyphenated)
        segmenter = self._of_lines if source.kind == "lines" else self._of_tokens
        return read_lines(source.chunks, source.name, segmenter, source.line)


def _without_enhanced_graph(sentence: Sentence) -> Sentence:
    """It would contradict the new tree."""
    sentence.rows = [row for row in sentence.rows if "." not in row.id]
    for row in sentence.rows:
        row.deps = "_"
    return sentence
