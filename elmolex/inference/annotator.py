"""A loaded model folder: segments, tags and parses."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from elmolex.corpus.lexicon import Lexicon
from elmolex.corpus.sentence import Row
from elmolex.corpus.vectors import Vectors
from elmolex.errors import ElmolexError
from elmolex.inference import folder
from elmolex.inference.transformer import Transformer, require_extra
from elmolex.network.keep import KEEP_NOTHING, Keep
from elmolex.network.settings import Precision
from elmolex.segmentation.arabic import split_waw
from elmolex.segmentation.settings import Refinement
from elmolex.segmentation.text import Segmenter
from elmolex.segmentation.udpipe import Segment, UDPipe

if TYPE_CHECKING:
    from elmolex.network.network import Network


@dataclass(frozen=True)
class Compute:
    """Where and how the networks run."""

    device: str = "cpu"
    threads: int | None = None
    precision: Precision = "auto"

    @property
    def workers(self) -> int:
        """For a command. A library must not start processes behind its caller's back."""
        return (self.threads or 1) if self.device == "cpu" else 1


class Annotator:
    """The networks are loaded on first use: a process that only segments never imports torch."""

    def __init__(self, path: Path, compute: Compute | None = None) -> None:
        self.path, self.compute = path, compute or Compute()
        self.manifest = folder.read_manifest(path)
        folder.check_files(path, self.manifest)
        if self.manifest.transformer or self.manifest.refinement:
            require_extra()
        self._udpipe = UDPipe(path / folder.UDPIPE)

    def load(self) -> Self:
        """Fail now if the device is missing, and need the folder no longer."""
        _ = self._networks, self._lexicon
        return self

    @cached_property
    def _lexicon(self) -> Lexicon:
        held = self.manifest.holds(folder.LEXICON)
        return Lexicon.load(self.path / folder.LEXICON) if held else Lexicon()

    @cached_property
    def _networks(self) -> "dict[str, Network]":
        names = list(filter(self.manifest.holds, (folder.SEGMENTER, folder.TAGGER, folder.PARSER)))
        if not names:
            return {}
        from elmolex.inference.stored_network import load_network
        from elmolex.network.runtime import encoder_type, prepare_for_parsing

        device = prepare_for_parsing(self.compute.device, self.compute.threads)
        held, pinned = self.manifest.holds(folder.VECTORS), self.manifest.transformer
        vectors = Vectors.load(self.path / folder.VECTORS) if held else None
        transformer = (
            Transformer(pinned, device, precision=self.compute.precision) if pinned else None
        )
        networks = {name: load_network(self.path / name, vectors, transformer) for name in names}
        for network in networks.values():
            network.to(device).run_lstms_in(encoder_type(self.compute.precision, device))
            if transformer and network.transformer and network.transformer.settings.fine_tune:
                transformer.reduce_precision(network.transformer.pretrained)
        return networks

    def segment(self, text: str) -> list[list[Segment]]:
        return self._segment(text, self.manifest.refinement)

    def segment_line(self, text: str) -> list[list[Segment]]:
        """Only the tokens matter."""
        return self._segment(text, self.manifest.refinement.model_copy(update={"sentences": False}))

    def _segment(self, text: str, refinement: Refinement) -> list[list[Segment]]:
        segmenter: Segmenter = self._udpipe.segment
        if refinement:
            from elmolex.segmentation.refining import Refiner

            segmenter = Refiner(segmenter, partial(self._apply, folder.SEGMENTER), refinement)
        if self.manifest.split_waw:
            return [split_waw(segments, self._udpipe.tag) for segments in segmenter(text)]
        return segmenter(text)

    def annotate(
        self,
        word_lists: Sequence[list[Row]],
        keep_tags: bool = False,
        confidence: bool = False,
        keep_heads: bool = False,
    ) -> None:
        if keep_heads and folder.PARSER not in self._networks:
            raise ElmolexError("only a neural parser can keep heads, and this model has none")
        keep = Keep(keep_tags, keep_heads)
        if confidence and folder.PARSER not in self._networks:
            raise ElmolexError("only a neural parser gives arc confidence, and this model has none")
        given = [(word, copy(word)) for words in word_lists for word in words] if keep_tags else []
        parser = self._networks.get(folder.PARSER)
        joint = parser is not None and "upos" in parser.heads
        if joint:
            self._apply(folder.PARSER, word_lists, confidence, keep)
        else:
            for words in word_lists:
                self._udpipe.tag(words)
        if folder.TAGGER in self._networks:
            self._apply(folder.TAGGER, word_lists)
        for word, original in given:
            _restore_tags(word, original)
        if self.manifest.tags_only:
            for words in word_lists:
                for word in words:
                    word.head = word.deprel = "_"
        elif parser is None:
            for words in word_lists:
                self._udpipe.parse(words, self.manifest.beam)
        elif not joint:
            self._apply(folder.PARSER, word_lists, confidence, keep)
        if self.manifest.xpos_tags is not None:
            _blank_other_xpos(word_lists, set(self.manifest.xpos_tags))
            for word, original in given:
                _restore_tags(word, original)

    def _apply(
        self,
        name: str,
        word_lists: Sequence[Sequence[Row]],
        confidence: bool = False,
        keep: Keep = KEEP_NOTHING,
    ) -> None:
        from elmolex.network.batch import Example

        examples = [Example(words, self._lexicon) for words in word_lists]
        self._networks[name].annotate(examples, confidence, keep)


def _blank_other_xpos(word_lists: Sequence[list[Row]], allowed: set[str]) -> None:
    for words in word_lists:
        for word in words:
            if word.xpos not in allowed:
                word.xpos = "_"


def _restore_tags(word: Row, given: Row) -> None:
    if given.lemma != "_":
        word.lemma = given.lemma
    # Beside a UPOS, `_` means that there is no such tag, not that it is unknown.
    for column in ("upos", "xpos", "feats"):
        if given.upos != "_" or getattr(given, column) != "_":
            setattr(word, column, getattr(given, column))
