"""A loaded model folder: segments, tags and parses."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from elmolex.errors import ElmolexError
from elmolex.formats.cells import TAGS, copy_annotated
from elmolex.formats.sentence import Row
from elmolex.formats.styles import OWN_STYLE
from elmolex.lexicon.lexicon import Lexicon
from elmolex.lexicon.vectors import Vectors
from elmolex.network.transformer import Transformer, require_extra
from elmolex.pipeline.keep import KEEP_NOTHING, Keep
from elmolex.pipeline.lookup import look_up
from elmolex.segmentation.arabic import split_waw
from elmolex.segmentation.refining import Refiner
from elmolex.segmentation.spelling import Spelling
from elmolex.segmentation.udpipe import Segmented, UDPipe
from elmolex.store import folder
from elmolex.store.encoders import located
from elmolex.store.network_settings import Precision

if TYPE_CHECKING:
    import torch

    from elmolex.network.network import Network
    from elmolex.segmentation.learned import LearnedSegmenter


@dataclass(frozen=True)
class Compute:
    """Where and how the networks run."""

    device: str = "cpu"
    threads: int | None = None
    precision: Precision = "auto"
    hosted: bool = False
    """Whether the process is another program's, whose environment and allocator must stay."""

    @property
    def workers(self) -> int:
        """For a command. A library must not start processes behind its caller's back."""
        return (self.threads or 1) if self.device == "cpu" else 1


class Annotator:
    """Each part is loaded on first use: a process that only segments needs no parser."""

    def __init__(self, path: Path, compute: Compute | None = None) -> None:
        self.path, self.compute = path, compute or Compute()
        self.manifest = folder.read_manifest(path)
        folder.check_files(path, self.manifest)
        self.steps = folder.steps_of(path, self.manifest)
        if self.manifest.transformer:
            require_extra()
        self._networks: dict[str, Network] = {}

    def load(self) -> Self:
        """Fail now if the device is missing, and need the folder no longer."""
        for name in filter(self.manifest.holds, (folder.SEGMENTER, folder.TAGGER, folder.PARSER)):
            self._network(name)
        _ = self._lexicon, self._spelling, self._learned
        _ = self.manifest.holds(folder.UDPIPE) and self._udpipe
        return self

    def keep_to_one_thread(self) -> None:
        """Beside busy workers, the threads of a segmenter would only wait for each other."""
        if self._networks:
            import torch

            torch.set_num_threads(1)

    @cached_property
    def _udpipe(self) -> UDPipe:
        return UDPipe(self.path / folder.UDPIPE)

    @cached_property
    def _lexicon(self) -> Lexicon:
        held = self.manifest.holds(folder.LEXICON)
        return Lexicon.load(self.path / folder.LEXICON) if held else Lexicon()

    @cached_property
    def _spelling(self) -> Spelling | None:
        return Spelling.load(self.path / folder.SEGMENTER) if "normaliser" in self.steps else None

    @cached_property
    def _learned(self) -> "LearnedSegmenter | None":
        if "segmenter" not in self.steps:
            return None
        from elmolex.pipeline.segmenters import load_segmenter

        return load_segmenter(self._network(folder.SEGMENTER), self.path / folder.SEGMENTER)

    @cached_property
    def _device(self) -> "torch.device":
        from elmolex.network.runtime import choose_device, prepare_for_parsing

        prepare = choose_device if self.compute.hosted else prepare_for_parsing
        return prepare(self.compute.device, self.compute.threads)

    @cached_property
    def _transformer(self) -> Transformer | None:
        pinned, precision = self.manifest.transformer, self.compute.precision
        if not pinned:
            return None
        return Transformer(located(pinned, self.path), self._device, precision=precision)

    @cached_property
    def _vectors(self) -> Vectors | None:
        held = self.manifest.holds(folder.VECTORS)
        return Vectors.load(self.path / folder.VECTORS) if held else None

    def _network(self, name: str) -> "Network":
        if name not in self._networks:
            from elmolex.network.runtime import encoder_type
            from elmolex.network.stored import load_network

            device, transformer = self._device, self._transformer
            vectors = None if name == folder.SEGMENTER else self._vectors
            network = load_network(self.path / name, vectors, transformer).to(device)
            # The segmenter is too small to gain by less precision.
            if name != folder.SEGMENTER or "refiner" in self.steps:
                network.run_lstms_in(encoder_type(self.compute.precision, device))
            if transformer and network.transformer and network.transformer.settings.fine_tune:
                transformer.reduce_precision(network.transformer.pretrained)
            network.freeze()
            self._networks[name] = network
        return self._networks[name]

    @property
    def hyphenated(self) -> Collection[str]:
        """The words that the model knows to be written with a hyphen."""
        return self._learned.knowledge.conventions.hyphenated if self._learned else ()

    def segment(self, texts: Sequence[str], lines: bool = False) -> list[Segmented]:
        """The sentences of each paragraph. With `lines`, only their tokens matter."""
        if self._learned:
            found = self._learned(texts, lines)
        else:
            segmenter, refinement = self._udpipe.segment, self.manifest.refinement
            if lines:
                refinement = refinement.model_copy(update={"sentences": False})
            if "refiner" in self.steps and refinement:
                refiner = Refiner(segmenter, partial(self._apply, folder.SEGMENTER), refinement)
                found = list(map(refiner, texts))
            else:
                found = list(map(segmenter, texts))
        if "split_waw" in self.steps:
            return [[split_waw(one, self._udpipe.tag) for one in text] for text in found]
        return found

    def annotate(
        self,
        word_lists: Sequence[list[Row]],
        keep_tags: bool = False,
        confidence: bool = False,
        keep_heads: bool = False,
        style: str | None = None,
    ) -> None:
        style = self._stored_style(style)
        if keep_heads and "parser" not in self.steps:
            raise ElmolexError("only a neural parser can keep heads, and this model has none")
        if confidence and "parser" not in self.steps:
            raise ElmolexError("only a neural parser gives arc confidence, and this model has none")
        given = [(list(map(copy, words)), words) for words in word_lists if keep_tags]
        with self._spelling.applied(word_lists) if self._spelling else nullcontext():
            for step in self.steps:
                self._run(step, word_lists, confidence, Keep(keep_tags, keep_heads), style)
                # A later step may read the tags.
                for original, words in given:
                    copy_annotated(original, words, TAGS)
        if self.manifest.tags_only:
            for words in word_lists:
                for word in words:
                    word.head = word.deprel = "_"
        if self.manifest.xpos_tags is not None and style == OWN_STYLE:
            _blank_other_xpos(word_lists, set(self.manifest.xpos_tags))
        for original, words in given:
            copy_annotated(original, words, TAGS)

    def _stored_style(self, name: str | None) -> str:
        if name is None or name == self.manifest.treebank:
            return OWN_STYLE
        embedding = self._network(folder.PARSER).styles if "parser" in self.steps else None
        known = [self.manifest.treebank, *(embedding.vocabulary.items if embedding else ())]
        if name not in known:
            raise ElmolexError(f"this model has no style '{name}', only {', '.join(known)}")
        return name

    def _run(
        self,
        step: folder.Step,
        word_lists: Sequence[list[Row]],
        confidence: bool,
        keep: Keep,
        style: str,
    ) -> None:
        if step == "udpipe_tagger":
            for words in word_lists:
                self._udpipe.tag(words)
        elif step == "udpipe_parser":
            for words in word_lists:
                self._udpipe.parse(words, self.manifest.beam)
        elif step == "lookup":
            look_up((word for words in word_lists for word in words), self._lexicon)
        elif step == "tagger":
            self._apply(step, word_lists)
        elif step == "parser":
            self._apply(step, word_lists, confidence, keep, style)

    @contextmanager
    def parser_for(
        self, word_lists: Sequence[Sequence[Row]]
    ) -> "Iterator[tuple[Network, Lexicon]]":
        """The parser and its lexicon. Meanwhile the words are spelt as it should read them."""
        with self._spelling.applied(word_lists) if self._spelling else nullcontext():
            yield self._network(folder.PARSER), self._lexicon

    def _apply(
        self,
        name: str,
        word_lists: Sequence[Sequence[Row]],
        confidence: bool = False,
        keep: Keep = KEEP_NOTHING,
        style: str = OWN_STYLE,
    ) -> None:
        from elmolex.network.batch import Example

        examples = [Example(words, self._lexicon, style=style) for words in word_lists]
        self._network(name).annotate(examples, confidence, keep)


def _blank_other_xpos(word_lists: Sequence[list[Row]], allowed: set[str]) -> None:
    for words in word_lists:
        for word in words:
            if word.xpos not in allowed:
                word.xpos = "_"
