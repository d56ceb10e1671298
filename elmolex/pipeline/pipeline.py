"""A model folder's steps, run in order as far as the caller asks."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from copy import copy
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Self, TypeVar, cast

import regex

from elmolex.choices import StopAfter
from elmolex.errors import ElmolexError
from elmolex.formats.cells import ARC, DEPS, TAGS, copy_annotated, mark_predicted
from elmolex.formats.sentence import Row
from elmolex.formats.styles import OWN_STYLE
from elmolex.lexicon.lexicon import Lexicon
from elmolex.pipeline.language import LanguageCheck, Vocabulary
from elmolex.pipeline.neural.heads.agreement import suit_given_parts
from elmolex.pipeline.neural.heads.enhanced import EnhancedHead
from elmolex.pipeline.neural.loading import Compute
from elmolex.pipeline.neural.predictor import Predictor
from elmolex.pipeline.options import Options
from elmolex.pipeline.steps import KINDS, Normaliser, Parser, Parts, Segmenter, Step, Tagger, Work
from elmolex.pipeline.unlearnt import Unlearnt
from elmolex.segmentation.hidden import EMOJI, Punctuation, segmented_without
from elmolex.segmentation.udpipe import Segmented
from elmolex.store.folder import PARSER, STEPS, TAGGER, Layer, StepName, check_files, read_manifest
from elmolex.store.network import read_description

_Kind = TypeVar("_Kind", bound=Step)
_LAYERS: dict[StopAfter, Layer] = {"tokenize": "words", "tag": "tags", "parse": "trees"}


class Pipeline:
    """Each step is loaded on first use. Several threads may share one."""

    def __init__(self, path: Path, compute: Compute | None = None) -> None:
        self.path, self.compute = path, compute or Compute()
        self.manifest = read_manifest(path)
        check_files(path, self.manifest)
        self._parts = Parts(path, self.manifest, self.compute)
        self.networks = self._parts.networks
        self._loaded: dict[StepName, Step] = {}
        self._loading = Lock()

    def steps(self, stop_after: StopAfter | None = None) -> tuple[StepName, ...]:
        """Up to the last one that gives what is asked for."""
        names = self.manifest.steps
        if not stop_after:
            return names
        if (layer := _LAYERS[stop_after]) not in self.manifest.layers:
            raise ElmolexError(f"{self.path}: this model does not {stop_after}")
        return names[: max(at for at, name in enumerate(names, 1) if layer in STEPS[name].gives)]

    def load(self, stop_after: StopAfter | None = None) -> Self:
        """Fail now if the device is missing, and need the folder no longer."""
        for name in self.steps(stop_after):
            self._step(name)
        self.segment([])
        return self

    def _step(self, name: StepName) -> Step:
        if name not in self._loaded:
            with self._loading:
                self._loaded[name] = self._loaded.get(name) or KINDS[name](self._parts)
        return self._loaded[name]

    def _find(self, kind: type[_Kind]) -> _Kind | None:
        steps = (self._step(name) for name in self.manifest.steps if KINDS[name] is kind)
        return cast(_Kind | None, next(steps, None))

    @property
    def hyphenated(self) -> Collection[str]:
        """The words that the model knows to be written with a hyphen."""
        segmenter = self._find(Segmenter)
        return segmenter.learned.knowledge.conventions.hyphenated if segmenter else ()

    def language_check(self) -> LanguageCheck | None:
        """If the model has counts of its own language's words."""
        return LanguageCheck(self._vocabulary, self.manifest.language) if self._vocabulary else None

    @cached_property
    def _vocabulary(self) -> Vocabulary | None:
        manifest = self.manifest
        if "segmenter" not in manifest.steps or not manifest.provenance.get("train_sentences"):
            return None
        knowledge = self._parts.knowledge
        return None if knowledge.conventions.splits_run_ons else Vocabulary(knowledge)

    def segment(self, texts: Sequence[str], lines: bool = False) -> list[Segmented]:
        """The sentences of each paragraph. With `lines`, only their tokens matter."""

        def segment(shown: Sequence[str]) -> list[Segmented]:
            found: list[Segmented] = []
            for name in self.steps("tokenize"):
                found = self._step(name).segment(shown, found, lines)
            return found

        return segmented_without(self._hidden, segment, texts) if self._hidden else segment(texts)

    @cached_property
    def _hidden(self) -> regex.Pattern[str] | None:
        """What a segmenter must not be shown. UDPipe would cut an emoji into its parts."""
        patterns = [EMOJI] * ("segmenter" not in self.manifest.steps)
        patterns += [] if self._punctuation.is_complete else [self._punctuation.in_text]
        return regex.compile("|".join(patterns), regex.V1) if patterns else None

    @cached_property
    def _punctuation(self) -> Punctuation:
        """From the segmenter's counts, a tagger's vocabulary, or else a trial of UDPipe."""
        steps = self.manifest.steps
        if "segmenter" in steps:
            return Punctuation.of(self._parts.knowledge.evidence)
        if self.manifest.is_joint or "tagger" in steps:
            network = read_description(self.path / (TAGGER if "tagger" in steps else PARSER))
            return Punctuation.among(network.state.vocabularies.get("word") or ",.")
        if "udpipe_parser" not in steps:
            return Punctuation.among(",.")
        known = self._parts.udpipe.known_marks()
        return Punctuation.among(",." if {",", "."} & known else known)

    @cached_property
    def _unlearnt(self) -> Unlearnt:
        tagger = self._find(Parser) if self.manifest.is_joint else self._find(Tagger)
        if not tagger:
            return Unlearnt(self._punctuation, (), None)
        vocabulary = tagger.network.codec.state.vocabularies.get("word", ())
        return Unlearnt(self._punctuation, vocabulary, tagger.network.stand_in)

    def annotate(self, word_lists: Sequence[list[Row]], options: Options | None = None) -> None:
        """Run the steps that come after segmentation."""
        options = options or Options()
        if not (names := self.steps(options.stop_after)[len(self.steps("tokenize")) :]):
            return
        if (options.keep_heads or options.confidence) and not self.manifest.has_neural_parser:
            what = "can keep heads" if options.keep_heads else "gives arc confidence"
            raise ElmolexError(f"only a neural parser {what}, and this model has none")
        style = self._stored_style(options.style)
        looks_back = options.keep_tags or options.mark_predicted or options.stops_early
        given = _with_copies(word_lists if looks_back else ())
        arcs = self._arc_columns(options, style)
        with self._unlearnt.shown(word_lists, options, arcs) as shown, ExitStack() as until_done:
            tagged = _with_copies(shown if options.keep_tags else ())
            for name in names:
                self._step(name).annotate(Work(shown, options, style, until_done))
                # A later step may read them.
                _restore_tags(tagged)
        self._blank_unpromised(word_lists, style)
        # A network that tags makes a tree on the way.
        for original, words in given if options.stops_early else ():
            for word, before in zip(words, original, strict=True):
                word.head, word.deprel = before.head, before.deprel
            suit_given_parts(words)
        _restore_tags(given if options.keep_tags else ())
        kept = TAGS * options.keep_tags + (ARC + DEPS) * (options.keep_heads or options.stops_early)
        for original, words in given if options.mark_predicted else ():
            mark_predicted(words, original, kept)

    def _arc_columns(self, options: Options, style: str) -> tuple[str, ...]:
        if options.stops_early or self.manifest.tags_only:
            return ()
        parser = self._find(Parser)
        head = parser.network.heads.get("enhanced") if parser and options.enhanced else None
        return ARC + DEPS * (isinstance(head, EnhancedHead) and style in head.styles)

    def _blank_unpromised(self, word_lists: Sequence[list[Row]], style: str) -> None:
        """A tagger passes on no tree as its own, and no model writes another treebank's XPOS."""
        if self.manifest.tags_only:
            for word in (word for words in word_lists for word in words):
                word.head = word.deprel = word.deps = "_"
        if self.manifest.xpos_tags is not None and style == OWN_STYLE:
            allowed = set(self.manifest.xpos_tags)
            for word in (w for words in word_lists for w in words if w.xpos not in allowed):
                word.xpos = "_"

    def _stored_style(self, name: str | None) -> str:
        if name is None or name == self.manifest.treebank:
            return OWN_STYLE
        parser = self._find(Parser)
        known = [self.manifest.treebank, *(parser.network.style_names if parser else ())]
        if name not in known:
            raise ElmolexError(f"this model has no style '{name}', only {', '.join(known)}")
        return name

    @contextmanager
    def parser_for(
        self, word_lists: Sequence[Sequence[Row]]
    ) -> Iterator[tuple[Predictor, Lexicon]]:
        """The parser and its lexicon. Meanwhile the words are spelt as it should read them."""
        normaliser, parser = self._find(Normaliser), self._find(Parser)
        assert parser
        with normaliser.spelling.applied(word_lists) if normaliser else nullcontext():
            yield parser.network, parser.lexicon


def _with_copies(word_lists: Iterable[list[Row]]) -> list[tuple[list[Row], list[Row]]]:
    return [(list(map(copy, words)), words) for words in word_lists]


def _restore_tags(given: Iterable[tuple[list[Row], list[Row]]]) -> None:
    for original, words in given:
        copy_annotated(original, words, TAGS)
