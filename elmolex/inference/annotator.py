"""A loaded model folder: segments, tags and parses."""

from collections.abc import Sequence
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING

from elmolex.corpus.lexicon import Lexicon
from elmolex.corpus.sentence import Row, Sentence
from elmolex.corpus.vectors import Vectors
from elmolex.errors import ElmolexError
from elmolex.inference import folder
from elmolex.segmentation.arabic import split_waw
from elmolex.segmentation.udpipe import Segment, UDPipe

if TYPE_CHECKING:
    from elmolex.network.network import Network


class Annotator:
    def __init__(self, path: Path, device: str = "cpu", threads: int | None = None) -> None:
        self.manifest = folder.read_manifest(path)
        folder.check_files(path, self.manifest)
        self._udpipe = UDPipe(path / folder.UDPIPE)
        self._networks: dict[str, Network] = {}
        self._lexicon = Lexicon()
        if names := list(filter(self.manifest.holds, (folder.TAGGER, folder.PARSER))):
            self._load_networks(path, names, device, threads)

    def _load_networks(
        self, path: Path, names: list[str], device: str, threads: int | None
    ) -> None:
        # A model that is UDPipe alone is spared the seconds that torch takes to import.
        from elmolex.inference.stored_network import load_network
        from elmolex.network.runtime import prepare_for_inference

        target = prepare_for_inference(device, threads)
        if self.manifest.holds(folder.LEXICON):
            self._lexicon = Lexicon.load(path / folder.LEXICON)
        vectors = (
            Vectors.load(path / folder.VECTORS) if self.manifest.holds(folder.VECTORS) else None
        )
        self._networks = {name: load_network(path / name, vectors).to(target) for name in names}

    def segment(self, text: str) -> list[list[Segment]]:
        sentences = self._udpipe.segment(text)
        if self.manifest.split_waw:
            return [split_waw(segments, self._udpipe.tag) for segments in sentences]
        return sentences

    def annotate(
        self, sentences: Sequence[Sentence], keep_tags: bool = False, confidence: bool = False
    ) -> None:
        if confidence and folder.PARSER not in self._networks:
            raise ElmolexError("UDPipe's parser gives no arc confidence; use a neural model")
        for sentence in sentences:
            _drop_enhanced_graph(sentence)
        word_lists = [sentence.words for sentence in sentences]
        given = [(word, copy(word)) for words in word_lists for word in words] if keep_tags else []
        parser = self._networks.get(folder.PARSER)
        joint = parser is not None and "upos" in parser.heads
        if joint:
            self._apply(folder.PARSER, word_lists, confidence)
        else:
            for words in word_lists:
                self._udpipe.tag(words)
        if folder.TAGGER in self._networks:
            self._apply(folder.TAGGER, word_lists)
        for word, original in given:
            _restore_tags(word, original)
        if parser is None:
            for words in word_lists:
                self._udpipe.parse(words, self.manifest.beam)
        elif not joint:
            self._apply(folder.PARSER, word_lists, confidence)

    def _apply(self, name: str, word_lists: list[list[Row]], confidence: bool = False) -> None:
        from elmolex.network.batch import Example

        examples = [Example(words, self._lexicon) for words in word_lists]
        self._networks[name].annotate(examples, confidence)


def _drop_enhanced_graph(sentence: Sentence) -> None:
    """It would contradict the new tree."""
    sentence.rows = [row for row in sentence.rows if "." not in row.id]
    for row in sentence.rows:
        row.deps = "_"


def _restore_tags(word: Row, given: Row) -> None:
    if given.lemma != "_":
        word.lemma = given.lemma
    # Beside a UPOS, `_` means that there is no such tag, not that it is unknown.
    for column in ("upos", "xpos", "feats"):
        if given.upos != "_" or getattr(given, column) != "_":
            setattr(word, column, getattr(given, column))
