"""The learned segmenter: a network scores each unit, and the treebank's conventions bound it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, compress, count, islice
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from elmolex.segmentation.boundaries import EDITED, SENTENCE, TOKEN
from elmolex.segmentation.conventions import Conventions
from elmolex.segmentation.evidence import Evidence
from elmolex.segmentation.layout import blocks, is_marker
from elmolex.segmentation.settings import CONVENTIONS, EVIDENCE, SPELLING
from elmolex.segmentation.spelling import Spelling
from elmolex.segmentation.splitting import LetterScores, choose_edits, segments
from elmolex.segmentation.stops import find_abbreviations
from elmolex.segmentation.udpipe import LONGEST_SENTENCE, Segment, Segmented
from elmolex.segmentation.units import CACHED_FORMS, Edits, Unit, lower
from elmolex.segmentation.view import View

# In units. A window's margins are read only as context.
_LONG_WINDOW, _WINDOW, _MARGIN = 256, 72, 10
_SURE = 4.0
"""The log-odds beyond which a decision needs no transformer."""
_whole_token = lru_cache(CACHED_FORMS)(Segment)


class Knowledge(NamedTuple):
    """What a segmenter keeps of its treebank, beside the network."""

    spelling: Spelling
    evidence: Evidence
    conventions: Conventions

    def taught_by(self, chunks: Iterable[str]) -> Self:
        """With the abbreviations of raw text, which is split at its spaces."""
        found = {"abbreviations": find_abbreviations(chunks, self.evidence)}
        return self._replace(conventions=self.conventions.model_copy(update=found))

    def save(self, folder: Path) -> None:
        for name, part in zip((SPELLING, EVIDENCE, CONVENTIONS), self, strict=True):
            (folder / name).write_text(part.model_dump_json(), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(
            Spelling.load(folder),
            Evidence.model_validate_json((folder / EVIDENCE).read_bytes()),
            Conventions.model_validate_json((folder / CONVENTIONS).read_bytes()),
        )


class Scores(NamedTuple):
    odds: np.ndarray
    """`[units, 3]`: the log-odds that a token ends, that a sentence then ends, and of edits."""
    letters: dict[int, LetterScores]
    """For the units that may well have edits."""


Scorer = Callable[[Sequence[Sequence[Unit]]], list[Scores]]


@dataclass(frozen=True)
class LearnedSegmenter:
    knowledge: Knowledge
    skim: Scorer | None
    """The network without a transformer, which reads everything."""
    read: Scorer | None = None
    """The network with its transformer, which reads what skimming leaves in doubt."""
    listed: Mapping[str, Edits] = field(default_factory=dict)
    """How a lexicon splits forms that training lacked."""

    def __call__(self, paragraphs: Sequence[str], lines: bool = False) -> list[Segmented]:
        """Each paragraph's sentences. With `lines`, only their tokens matter."""
        evidence = self.knowledge.evidence
        parts = [[text] if lines else blocks(text, evidence) for text in paragraphs]
        views = [View(block, *self.knowledge) for own in parts for block in own]
        texts = [view.shown for view in views]
        scores = [Scores(np.zeros((len(units), 3), np.float32), {}) for units in texts]
        if self.skim:
            size = _WINDOW if self.read else _LONG_WINDOW
            _score(self.skim, texts, scores, [range(len(units)) for units in texts], size)
        if self.read:
            doubts = [self._doubts(*pair, lines) for pair in zip(texts, scores, strict=True)]
            _score(self.read, texts, scores, doubts, _WINDOW)
        found = map(self._sentences, views, scores)
        return [list(chain.from_iterable(islice(found, len(own)))) for own in parts]

    def _doubts(self, units: Sequence[Unit], scores: Scores, lines: bool) -> Sequence[int]:
        unsure = np.abs(scores.odds) < _SURE
        unsure[-1:, [TOKEN, SENTENCE]] = False
        unsure[:, SENTENCE] &= not lines
        unsure[:, EDITED] &= bool(self.knowledge.conventions.split_kinds)
        return np.flatnonzero(unsure.any(1)).tolist()

    def _sentences(self, view: View, scores: Scores) -> Iterator[list[Segment]]:
        _, evidence, conventions = self.knowledge
        if not (units := view.units):
            return
        for place, letters in () if conventions.splits_run_ons else scores.letters.items():
            unit = view.shown[place]
            unit.edits = choose_edits(unit, letters, evidence, conventions, view.is_edited)
        for unit in units if self.listed else ():
            unit.edits = self.listed.get(lower(unit.form), unit.edits)
        ends_token, ends_sentence = view.boundaries(scores.odds)
        sentence: list[Segment] = []
        start = 0
        for end in compress(count(), ends_token):
            if start == end and not (unit := units[end]).edits:
                sentence.append(_whole_token(unit.text))
            else:
                sentence += segments(units[start : end + 1])
            start = end + 1
            is_over = ends_sentence[end] and (start == len(units) or not is_marker(sentence))
            if is_over or len(sentence) >= LONGEST_SENTENCE:
                yield sentence
                sentence = []


def _score(
    scorer: Scorer,
    texts: Sequence[Sequence[Unit]],
    scores: Sequence[Scores],
    wanted: Sequence[Sequence[int]],
    size: int,
) -> None:
    """Fill in the scores around the wanted units, from windows that depend on no other text."""
    places = [
        (units, own, max(0, start - _MARGIN), start, end)
        for units, own, some in zip(texts, scores, wanted, strict=True)
        for start, end in _stretches(some, size)
    ]
    found = scorer([units[left : end + _MARGIN] for units, _, left, _, end in places])
    for (_, own, left, start, end), window in zip(places, found, strict=True):
        own.odds[start:end] = window.odds[start - left : end - left]
        for place in range(start, end) if own.letters else ():
            own.letters.pop(place, None)
        own.letters.update(
            (left + i, s) for i, s in window.letters.items() if start <= left + i < end
        )


def _stretches(places: Sequence[int], size: int) -> list[tuple[int, int]]:
    if isinstance(places, range):
        return [(start, min(start + size, len(places))) for start in places[::size]]
    stretches: list[tuple[int, int]] = []
    for place in places:
        # Reading on is cheaper than two more margins.
        is_near = stretches and place - stretches[-1][1] <= 2 * _MARGIN
        start = stretches.pop()[0] if is_near and place - stretches[-1][0] < size else place
        stretches.append((start, place + 1))
    return stretches
