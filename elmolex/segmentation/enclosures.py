"""The marks that stand around words: quotation marks, emphasis, code spans and footnote marks.

A treebank has few of their styles, or none. So the network is shown every quotation mark as a
double one, and the others not at all.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from elmolex.segmentation.evidence import Evidence
from elmolex.segmentation.outline import WORD, Outline
from elmolex.segmentation.units import lower

_CODE = re.compile(rf"(?<![{WORD}`])(`{{1,3}})([^` ](?:[^`]{{0,200}}[^` ])?)\1(?![{WORD}`])")
_MARK = re.compile(r"\"|'(?:'(?![aAIX]))?|`+|\*+|_+|~~")
_NOTE = r"\[\^?0(?:[-,] ?0){0,20}\]"
_WORDED_NOTE = r"\[\^?[aAI](?: [a0]){0,2}\]"
_FOOTNOTE = re.compile(
    rf"[.?s][>)]{{0,3}}"
    rf"((?:{_NOTE}|{_WORDED_NOTE}|f|(?: {_NOTE})(?! a)){{1,20}}|(?<=a\.)0(?:-0)?(?= A))"
)
_AFTER_A_WORD = re.compile(rf"[,)\]]|[.?s]+(?![.?s{WORD} ]|$)|[.?s](?: |$)")
_SPACED_END = re.compile(r" [,.)]| $")
_LONGEST_QUOTATION = 100
"""In units. An earlier mark that is still open says nothing of this one."""
_SURE = 6.0
"""The log-odds at which the network overrules such a guess."""
_MOST_SLIPS = 2
_SHORTEST_NOTED_WORD = 5
"""Of a word before a stop and a bare number. `vol.2` has no footnote."""


class Enclosures:
    """Each range is of units. The outline gets `<`, `>` and `f` for what is found."""

    def __init__(self, outline: Outline, evidence: Evidence) -> None:
        self._outline = outline
        self.opening: list[range] = []
        self.closing: list[range] = []
        self.code: list[range] = []
        """What stands between backticks."""
        self.hidden: set[int] = set()
        self._single: list[int] = []
        self._guessed: list[tuple[range, int]] = []
        """Each with the place where the guess lets no sentence end."""
        if _MARK.search(outline.text):
            self._find_code()
            self._pair_marks(evidence)
            symbols = {at: "<" for run in self.opening for at in run}
            symbols |= {at: ">" for run in self.closing for at in run}
            self.hidden.update(at for at in symbols if outline.symbols[at] not in "\"'")
            lone = (run.start for run in (*self.opening, *self.closing) if len(run) == 1)
            self._single += (at for at in lone if outline.symbols[at] == "'")
            outline.rewrite(symbols)
        if notes := list(_footnotes(outline)):
            self.closing += notes
            self.hidden.update(*notes)
            outline.rewrite({at: "f" for note in notes for at in note})

    def with_double_quotes(self) -> list[str]:
        texts = list(self._outline.texts)
        for place in self._single:
            texts[place] = '"'
        return texts

    def set_apart(self, tokens: list[bool], sentences: list[bool], odds: np.ndarray) -> None:
        """Make each mark a token, in the sentence of the words that it encloses.

        `odds` are those that a sentence ends.
        """
        # Marks that take turns get out of step where one is missing.
        if wrong := {run: None for run, place in self._guessed if odds[place] > _SURE}:
            self.opening = [run for run in self.opening if run not in wrong]
            self.closing = [run for run in self.closing if run not in wrong]
            self._outline.rewrite({run.start: '"' for run in wrong})
        for run in self.code:
            sentences[run.start : run[-1]] = [False] * (len(run) - 1)
        for run in (*self.opening, *self.closing):
            tokens[run.start : run.stop] = [False] * (len(run) - 1) + [True]
            tokens[run.start - 1] = True
        for run in sorted(self.opening, key=lambda run: -run.start):
            if any(sentences[run.start : run.stop]) and run.stop < len(sentences):
                sentences[run.start : run.stop] = [False] * len(run)
                sentences[run.start - 1] = True
        for run in sorted(self.closing, key=lambda run: run.start):
            if run.start and sentences[run.start - 1]:
                sentences[run.start - 1], sentences[run[-1]] = False, True

    def _find_code(self) -> None:
        outline = self._outline
        for match in _CODE.finditer(outline.text) if "`" in outline.text else ():
            whole, inner = outline.places(match), outline.places(match, 2)
            self.opening.append(range(whole.start, inner.start))
            self.closing.append(range(inner.stop, whole.stop))
            self.code.append(inner)

    def _pair_marks(self, evidence: Evidence) -> None:
        """A double quotation mark is one anywhere. Other marks need a partner, or a clear place."""
        outline = self._outline
        text, texts = f" {outline.text} ", outline.texts
        taken = {at for runs in (self.opening, self.closing, self.code) for r in runs for at in r}
        waiting: dict[str, list[range]] = defaultdict(list)
        doubtful: range | None = None
        for match in _MARK.finditer(outline.text):
            run, symbol = outline.places(match), match[0][0]
            before, after = text[match.start()], text[match.end() + 1]
            if run.start in taken or (before in WORD + "@#" and after in WORD):
                continue
            openers = waiting["'" if symbol == "`" else symbol]
            is_open = openers and run.start - openers[-1].start < _LONGEST_QUOTATION
            opener = texts[openers[-1].start] if is_open else ""
            role = _role(match, before, after, texts[run.start], opener)
            if not role or (symbol in "'`" and _is_apostrophe(outline, run.start, role, evidence)):
                continue
            if before == after == " " and texts[run.start] == '"':
                self._guessed.append((run, run.start - (role == ">")))
            if role == "<":
                if texts[run.start] == '"':
                    openers.clear()
                doubtful = None if symbol == "'" else doubtful
                is_clear = symbol in '"`' or texts[run.start] in "‚‹›"
                if is_clear or (after in "AIX" and texts[run.start] not in "'’"):
                    self.opening.append(run)
                if texts[run.start] != "’" or after in "AIX":
                    openers.append(run)
            elif openers:
                self.opening.append(openers.pop())
                self.closing.append(run)
                doubtful = run if symbol == "'" and before in WORD else doubtful
            elif symbol == '"' or (before in ".,?s" and symbol in "'_"):
                # In `‘the girls’ room,’` the second mark only seemed to close the quotation.
                if symbol == "'" and doubtful and self.closing[-1] == doubtful:
                    self.closing.pop()
                self.closing.append(run)


def _role(match: re.Match[str], before: str, after: str, mark: str, opener: str) -> str | None:
    """By its neighbours, or else by the mark itself and the one that waits to be closed."""
    opens = after != " " and before not in WORD
    opens = opens and not _AFTER_A_WORD.match(match.string, match.end())
    closes = before != " " and after not in WORD
    if opens != closes:
        return "<" if opens else ">"
    if mark in "“”„«»" and not (opens and opener == "„"):
        return ">" if unicodedata.category(mark) == "Pf" else "<"
    if not opens:
        if mark != '"' or before != " " or after != " ":
            return None
        # Straight marks between spaces take turns.
        is_last = _SPACED_END.match(match.string, match.end())
        return ">" if is_last or opener else "<"
    return ">" if opener or before in ".,?s" else "<"


def _is_apostrophe(outline: Outline, place: int, role: str, evidence: Evidence) -> bool:
    """Whether the treebank has it as a part of the word beside it, as in `'em` or `ta'`."""
    beside = place + 1 if role == "<" else place - 1
    if outline.symbols[beside] not in WORD:
        return False
    word = lower(outline.texts[beside])
    pairs = [f"{mark} {word}" if role == "<" else f"{word} {mark}" for mark in "'’‘"]
    return any(evidence.joined[pair] > min(evidence.apart[pair], _MOST_SLIPS) for pair in pairs)


def _footnotes(outline: Outline) -> Iterator[range]:
    """The tokens of those that follow a stop."""
    for match in _FOOTNOTE.finditer(outline.text):
        note = outline.places(match, 1)
        if not match[1].strip("f"):
            yield note
        elif match[1][0] != "0" or len(outline.texts[note.start - 2]) >= _SHORTEST_NOTED_WORD:
            yield from (range(place, place + 1) for place in note)
