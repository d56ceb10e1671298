"""What each step does. `store.folder.STEPS` declares what it reads, needs and gives."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from elmolex.formats.sentence import Row
from elmolex.lexicon.lexicon import Lexicon
from elmolex.pipeline.keep import Keep
from elmolex.pipeline.lookup import look_up
from elmolex.pipeline.neural.batch import Example
from elmolex.pipeline.neural.loading import Compute, Networks
from elmolex.pipeline.options import Options
from elmolex.pipeline.segmenters import load_segmenter
from elmolex.segmentation.arabic import split_waw
from elmolex.segmentation.learned import Knowledge
from elmolex.segmentation.refining import Refiner
from elmolex.segmentation.udpipe import Segmented, UDPipe
from elmolex.store import folder


class Parts:
    """What the steps of a checked model folder share, each loaded on first use."""

    def __init__(self, path: Path, manifest: folder.Manifest, compute: Compute) -> None:
        self.path, self.manifest = path, manifest
        self.networks = Networks(path, manifest, compute)

    @cached_property
    def udpipe(self) -> UDPipe:
        return UDPipe(self.path / folder.UDPIPE)

    @cached_property
    def knowledge(self) -> Knowledge:
        return Knowledge.load(self.path / folder.SEGMENTER)

    @cached_property
    def lexicon(self) -> Lexicon:
        held = self.manifest.holds(folder.LEXICON)
        return Lexicon.load(self.path / folder.LEXICON) if held else Lexicon()


class Work(NamedTuple):
    """Sentences on their way through the steps."""

    word_lists: Sequence[list[Row]]
    options: Options
    style: str
    until_done: ExitStack
    """What a step enters here holds for the steps after it."""


class Step:
    """Making one loads what it reads. One that gives words segments, and any other annotates."""

    def __init__(self, parts: Parts) -> None: ...

    def segment(self, texts: Sequence[str], found: list[Segmented], lines: bool) -> list[Segmented]:
        """Each paragraph's sentences, given those `found` so far. Of `lines`, only tokens count."""
        raise NotImplementedError

    def annotate(self, work: Work) -> None:
        raise NotImplementedError


class Segmenter(Step):
    def __init__(self, parts: Parts) -> None:
        network = parts.networks.open(folder.SEGMENTER)
        self.learned = load_segmenter(network, parts.knowledge, parts.lexicon)

    def segment(self, texts: Sequence[str], found: list[Segmented], lines: bool) -> list[Segmented]:
        return self.learned(texts, lines)


class _UDPipeStep(Step):
    def __init__(self, parts: Parts) -> None:
        self.udpipe, self.manifest = parts.udpipe, parts.manifest


class UDPipeTokenizer(_UDPipeStep):
    def segment(self, texts: Sequence[str], found: list[Segmented], lines: bool) -> list[Segmented]:
        return list(map(self.udpipe.segment, texts))


class Refinement(_UDPipeStep):
    def __init__(self, parts: Parts) -> None:
        super().__init__(parts)
        if parts.manifest.holds(folder.SEGMENTER):
            self._network = parts.networks.open(folder.SEGMENTER)

    def segment(self, texts: Sequence[str], found: list[Segmented], lines: bool) -> list[Segmented]:
        decided = self.manifest.refinement
        if lines and not (decided := decided.model_copy(update={"sentences": False})):
            return found
        return list(map(Refiner(self.udpipe.segment, self._classify, decided), texts, found))

    def _classify(self, windows: Sequence[Sequence[Row]]) -> None:
        self._network.annotate([Example(units, Lexicon()) for units in windows])


class SplitWaw(_UDPipeStep):
    def segment(self, texts: Sequence[str], found: list[Segmented], lines: bool) -> list[Segmented]:
        return [[split_waw(sentence, self.udpipe.tag) for sentence in text] for text in found]


class Normaliser(Step):
    def __init__(self, parts: Parts) -> None:
        self.spelling = parts.knowledge.spelling

    def annotate(self, work: Work) -> None:
        work.until_done.enter_context(self.spelling.applied(work.word_lists))


class UDPipeTagger(_UDPipeStep):
    def annotate(self, work: Work) -> None:
        for words in work.word_lists:
            self.udpipe.tag(words)


class UDPipeParser(_UDPipeStep):
    def annotate(self, work: Work) -> None:
        for words in work.word_lists:
            self.udpipe.parse(words, self.manifest.beam)


class Tagger(Step):
    def __init__(self, parts: Parts) -> None:
        self.network, self._lexicon = parts.networks.open(folder.TAGGER), parts.lexicon

    def annotate(self, work: Work) -> None:
        self.network.annotate([Example(words, self._lexicon) for words in work.word_lists])


class Parser(Step):
    def __init__(self, parts: Parts) -> None:
        self.network, self.lexicon = parts.networks.open(folder.PARSER), parts.lexicon

    def annotate(self, work: Work) -> None:
        examples = [Example(words, self.lexicon, style=work.style) for words in work.word_lists]
        keep = Keep(work.options.keep_tags, work.options.keep_heads)
        enhanced = work.options.enhanced and not work.options.stops_early
        self.network.annotate(examples, work.options.confidence, keep, enhanced)


class Lookup(Step):
    def __init__(self, parts: Parts) -> None:
        self._lexicon = parts.lexicon

    def annotate(self, work: Work) -> None:
        look_up((word for words in work.word_lists for word in words), self._lexicon)


KINDS: dict[folder.StepName, type[Step]] = {
    "segmenter": Segmenter,
    "udpipe_tokenizer": UDPipeTokenizer,
    "refiner": Refinement,
    "split_waw": SplitWaw,
    "normaliser": Normaliser,
    "udpipe_tagger": UDPipeTagger,
    "tagger": Tagger,
    "udpipe_parser": UDPipeParser,
    "parser": Parser,
    "joint_parser": Parser,
    "lookup": Lookup,
}
