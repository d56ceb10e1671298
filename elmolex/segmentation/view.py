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
from elmolex.segmentation.units import GLUED, Unit, cut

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
            for place in name:
                self.units[place].edits = ()
            tokens[name.start : name[-1]] = outline.spaces[name.start : name[-1]]
            first, last = self.units[name.start], self.units[name[-1]]
            if first.form in "@#":
                tokens[name.start - 1] = True
            # Only a clitic or an ending goes on after a name.
            if not tokens[name[-1]]:
                kind = "number" if first.form.isdigit() else "letters"
                if evidence.clitics[kind, self.units[name.stop].form] > 0:
                    last.edits = (KEEP,) * (len(last.form) - 1) + (KEEP + WORD_END,)
                elif first.form in "@#":
                    tokens[name[-1]] = outline.symbols[name.stop] not in "'-"
        decide_stops(outline, tokens, sentences, evidence, self._conventions.abbreviations)
        tokens[-1] = sentences[-1] = True
        return tokens, sentences

    def _spread(self, values: np.ndarray) -> np.ndarray:
        spread = np.zeros((len(self.units), *values.shape[1:]), values.dtype)
        spread[self._places] = values
        return spread
