"""A model folder's steps, run in order as far as the caller asks."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from copy import copy
from pathlib import Path
from threading import Lock
from typing import Self, TypeVar, cast

from elmolex.choices import StopAfter
from elmolex.errors import ElmolexError
from elmolex.formats.cells import ARC, DEPS, TAGS, copy_annotated, mark_predicted
from elmolex.formats.sentence import Row
from elmolex.formats.styles import OWN_STYLE
from elmolex.lexicon.lexicon import Lexicon
from elmolex.pipeline.neural.loading import Compute
from elmolex.pipeline.neural.predictor import Predictor
from elmolex.pipeline.options import Options
from elmolex.pipeline.steps import KINDS, Normaliser, Parser, Parts, Segmenter, Step, Work
from elmolex.segmentation.udpipe import Segmented
from elmolex.store.folder import STEPS, Layer, StepName, check_files, read_manifest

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

    def segment(self, texts: Sequence[str], lines: bool = False) -> list[Segmented]:
        """The sentences of each paragraph. With `lines`, only their tokens matter."""
        found: list[Segmented] = []
        for name in self.steps("tokenize"):
            found = self._step(name).segment(texts, found, lines)
        return found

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
        given = [(list(map(copy, words)), words) for words in word_lists if looks_back]

        def restore_tags() -> None:
            for original, words in given if options.keep_tags else ():
                copy_annotated(original, words, TAGS)

        with ExitStack() as until_done:
            for name in names:
                self._step(name).annotate(Work(word_lists, options, style, until_done))
                # A later step may read them.
                restore_tags()
        self._blank_unpromised(word_lists, style)
        restore_tags()
        kept = TAGS * options.keep_tags + (ARC + DEPS) * (options.keep_heads or options.stops_early)
        for original, words in given:
            # A network that tags makes a tree on the way.
            for word, before in zip(words, original, strict=True) if options.stops_early else ():
                word.head, word.deprel = before.head, before.deprel
            if options.mark_predicted:
                mark_predicted(words, original, kept)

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
