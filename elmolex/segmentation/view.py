"""A block of text as the network is shown it, and the way back to all of its units."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from elmolex.segmentation.boundaries import SENTENCE, TOKEN, decide_boundaries
from elmolex.segmentation.conventions import Conventions
from elmolex.segmentation.edits import KEEP, WORD_END
from elmolex.segmentation.enclosures import Enclosures
from elmolex.segmentation.evidence import Evidence
from elmolex.segmentation.names import whole_names
from elmolex.segmentation.outline import WORD, Outline
from elmolex.segmentation.spelling import Spelling
from elmolex.segmentation.stops import decide_stops, is_edited
from elmolex.segmentation.units import GLUED, Kind, Unit, cut

_LEAST_BARE_ODDS = 2.0
"""The log-odds that a sentence of edited text needs, to end with no punctuation."""


class View:
    def __init__(
        self, block: str, spelling: Spelling, evidence: Evidence, conventions: Conventions
    ) -> None:
        self._evidence, self._conventions = evidence, conventions
        texts, spaces = cut(block)
        self._outline = Outline(texts, spaces)
        self._enclosures = Enclosures(self._outline, evidence)
        self.is_edited = is_edited(self._outline.text)
        forms = spelling.view(self._enclosures.with_double_quotes(), lambda: spaces)
        # Keywords would take twice the time.
        self.shown = self.units = units = [
            Unit("_", form, "_", "_", "_", "_", "_", "_", "_", "_" if spaced else GLUED, text)
            for form, spaced, text in zip(forms, spaces, texts, strict=True)
        ]
        self._places: Sequence[int] = range(len(units))
        if hidden := self._enclosures.hidden:
            self._places = [place for place in self._places if place not in hidden]
            self.shown = [units[place] for place in self._places]
            for place, following in pairwise([*self._places, len(units)]):
                units[place].misc = "_" if any(spaces[place:following]) else GLUED
        if self.shown:
            evidence.add_cues(self.shown)

    def boundaries(self, odds: np.ndarray) -> tuple[list[bool], list[bool]]:
        """Whether a token ends with each unit, and whether a sentence then does.

        `odds` are those of the shown units, whose edits have been chosen.
        """
        evidence, outline = self._evidence, self._outline
        tokens, sentences = decide_boundaries(self.shown, odds, self._conventions)
        if self.shown is not self.units:
            tokens, sentences = (
                self._spread(np.array(x, bool)).tolist() for x in (tokens, sentences)
            )
            odds = self._spread(odds)
        if self.is_edited:
            for place in np.flatnonzero(abs(odds[:, SENTENCE]) < _LEAST_BARE_ODDS).tolist():
                sentences[place] = sentences[place] and outline.symbols[place] not in WORD + ")]"
        self._enclosures.set_apart(tokens, sentences, odds[:, SENTENCE])
        names = whole_names(outline, odds[:, TOKEN], evidence, self._conventions)
        for name in chain(names, self._enclosures.code):
            self._keep_whole(name, tokens)
        decide_stops(outline, tokens, sentences, evidence, self._conventions.abbreviations)
        tokens[-1] = sentences[-1] = True
        return tokens, sentences

    def _keep_whole(self, name: range, tokens: list[bool]) -> None:
        """Whether a clitic that follows is a word of its own depends on the treebank."""
        outline, first, last = self._outline, self.units[name.start], self.units[name[-1]]
        for place in name:
            self.units[place].edits = ()
        is_handle = first.form in "@#"
        tokens[name.start - 1] |= is_handle or outline.spaces[name.start - 1]
        tokens[name.start : name[-1]] = outline.spaces[name.start : name[-1]]
        if outline.spaces[name[-1]] or (is_handle and outline.symbols[name.stop] not in "'-"):
            tokens[name[-1]] = True
        kind: Kind = "number" if first.form.isdigit() else "letters"
        if not tokens[name[-1]] and self._evidence.clitics[kind, self.units[name.stop].form] > 0:
            last.edits = (KEEP,) * (len(last.form) - 1) + (KEEP + WORD_END,)

    def _spread(self, values: np.ndarray) -> np.ndarray:
        spread = np.zeros((len(self.units), *values.shape[1:]), values.dtype)
        spread[self._places] = values
        return spread
