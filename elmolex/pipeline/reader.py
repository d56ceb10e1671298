"""How each kind of input is read, given the model and the user's options."""

import logging
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from elmolex.choices import InputKind
from elmolex.errors import ElmolexError
from elmolex.formats.cells import ARC, ARC_CONFIDENCE, DEPS, TAGS, blank_predicted
from elmolex.formats.checks import with_sound_arcs
from elmolex.formats.sentence import MAX_SENTENCE_WORDS, Sentence
from elmolex.formats.sniffing import LOSS, LOST_CHARACTER, watched
from elmolex.formats.sources import Source
from elmolex.pipeline.options import Options
from elmolex.pipeline.pipeline import Pipeline
from elmolex.segmentation.given_tokens import given_tokens
from elmolex.segmentation.passages import Passage, Reading, sentences_of
from elmolex.segmentation.protected import protecting
from elmolex.segmentation.text import read_lines, read_text, without_endless_tokens
from elmolex.segmentation.units import BYTE_ORDER_MARK

log = logging.getLogger(__name__)
INPUTS_OF_OPTION: dict[str, tuple[InputKind, ...]] = {
    "abbreviations": ("text", "lines"),
    "protect": ("text", "lines"),
    "protect_pattern": ("text", "lines"),
    "join_hyphens": ("text",),
    "token_separator": ("tokens",),
    "expand_tokens": ("tokens",),
}


def check_without_model(source: Source) -> None:
    """Read raw text or lines to their end, and raise any fault that it takes no model to find."""
    if source.kind == "text":
        deque(without_endless_tokens(source.chunks, source.name), 0)
    else:
        deque(read_lines(source.chunks, source.name, given_tokens()), 0)


class Reader:
    def __init__(self, pipeline: Pipeline, options: Options) -> None:
        self._pipeline, self._options = pipeline, options
        self._dropped_deps = self._dropped_nodes = 0
        self._warned = False
        in_lines = partial(pipeline.segment, lines=True)
        protected = protecting(options.abbreviations, options.protect, options.protect_pattern)
        self._of_text, self._of_lines = protected(pipeline.segment), protected(in_lines)
        self._of_tokens = given_tokens(
            options.token_separator,
            expander=in_lines if options.expand_tokens else None,
            ignored=BYTE_ORDER_MARK if "normaliser" in pipeline.steps() else "",
        )

    def __call__(self, source: Source) -> Reading:
        options = self._options
        for name, kinds in INPUTS_OF_OPTION.items():
            if source.kind not in kinds and options.has(name):
                flag, wanted = name.replace("_", "-"), " or ".join(kinds)
                cause = f"--{flag} is for --input {wanted}, and this is read as {source.kind}"
                raise ElmolexError(f"{source.name}: {cause}")
        warn = partial(self._warn_of_loss, source.name)
        source = replace(source, chunks=watched(source.chunks, LOST_CHARACTER, warn, source.line))
        if source.kind == "conllu" and not (options.keep_heads or options.stops_early):
            return map(self._for_new_tree, self._read_conllu(source))
        return self._read(source)

    def check(self, source: Source) -> None:
        """Raise any fault that parsing would. Only a long line can prove to have too many words."""
        if source.kind == "text":
            check_without_model(source)
            return
        for item in self._read(source):
            if isinstance(item, Passage) and len(item.text) > MAX_SENTENCE_WORDS // 2:
                deque(sentences_of([item]), 0)

    def _read(self, source: Source) -> Reading:
        if source.kind == "conllu":
            return self._read_conllu(source)
        if source.kind == "text":
            hyphenated = self._pipeline.hyphenated if self._options.join_hyphens else None
            chunks = without_endless_tokens(source.chunks, source.name, source.line)
            return read_text(chunks, self._of_text, hyphenated)
        segmenter = self._of_lines if source.kind == "lines" else self._of_tokens
        return read_lines(source.chunks, source.name, segmenter, source.line)

    def _read_conllu(self, source: Source) -> Iterator[Sentence]:
        """A cell that is marked as predicted is no annotation, and is predicted again."""
        for sentence in source.read_conllu():
            if kept := TAGS * self._options.keep_tags + (ARC + DEPS) * self._options.keep_heads:
                blank_predicted([sentence], kept)
            yield with_sound_arcs(sentence) if self._options.keep_heads else sentence

    def _warn_of_loss(self, name: str, line: int) -> None:
        if not self._warned:
            self._warned = True
            log.warning("%s, line %d: %s", name, line, LOSS)

    def _for_new_tree(self, sentence: Sentence) -> Sentence:
        """Without the enhanced graph and the confidence that go with its old one."""
        rows = [row for row in sentence.rows if "." not in row.id]
        self._dropped_nodes += len(sentence.rows) - len(rows)
        for row in rows:
            self._dropped_deps += row.deps != "_"
            row.deps = "_"
            if ARC_CONFIDENCE in row.misc:
                row.set_misc(ARC_CONFIDENCE, None)
        sentence.rows = rows
        return sentence

    def report(self) -> None:
        if self._dropped_deps or self._dropped_nodes:
            log.warning(
                "dropped the DEPS of %s word(s) and %s empty node(s), which would contradict the "
                "new trees; --keep-heads (in Python, keep_heads=True) keeps them",
                f"{self._dropped_deps:,}",
                f"{self._dropped_nodes:,}",
            )
