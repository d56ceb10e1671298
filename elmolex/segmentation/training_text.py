"""The text that a segmenter trains on: a treebank's, varied anew for each epoch."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, pairwise
from random import Random

from elmolex.formats.sentence import Sentence
from elmolex.segmentation.conventions import Conventions
from elmolex.segmentation.edits import rewritten_words
from elmolex.segmentation.evidence import LONGEST_ABBREVIATION, Evidence
from elmolex.segmentation.gold import Paragraph, gold_paragraphs
from elmolex.segmentation.learned import Knowledge
from elmolex.segmentation.spelling import Spelling
from elmolex.segmentation.units import GLUED, Boundary, Unit, kind_of, lower

_FOLDS = 10
_WINDOW = 64
_SHUFFLED = 0.5
# The chance of each variation, for a sentence or for a word where it can stand.
_RESPACED, _CAPITALISED, _SHORT_LAST_WORD = 0.1, 0.02, 0.05
_UNPUNCTUATED, _UNPUNCTUATED_RUN = 0.25, 10
_NEVER_LAST = ("SCONJ", "CCONJ", "DET")
_ABBREVIATION_BEFORE = {"name": 0.06, "number": 0.06, "word": 0.002}
_LONG_ABBREVIATION = 0.3
_VOWELS = "aeiouаеиоуяαεηιο"
_CLOSING = frozenset(".,;:!?")


class TrainingText:
    def __init__(self, sentences: Sequence[Sentence], for_other_languages: bool = False) -> None:
        self._for_other_languages = for_other_languages
        spelling = Spelling.learn(sentences)
        paragraphs = gold_paragraphs(sentences, spelling)
        everything = list(chain.from_iterable(paragraphs))
        evidence = Evidence.count(everything)
        self._folds = [
            (fold, evidence.without(Evidence.count(chain.from_iterable(fold), evidence)))
            for fold in _folds(paragraphs)
        ]
        conventions = Conventions.learn(everything, self._share_of_new_words())
        if for_other_languages:
            conventions = conventions.for_other_languages()
        self.knowledge = Knowledge(spelling=spelling, evidence=evidence, conventions=conventions)
        self.units = sum(map(len, everything))
        forms = (unit.form for units in everything for unit in units)
        self._stock = [
            form
            for form in dict.fromkeys(forms)
            if len(form) > 4 and form == lower(form) and kind_of(form) == "letters"
        ]
        self._before_stop = _boundary_before_inner_stop(everything)
        self._abbreviates = bool(self._stock) and "." in conventions.marks

    def windows(self, generator: Random, shuffle: bool = True) -> list[list[Unit]]:
        """The whole text once. The windows share units with those of other calls."""
        windows = []
        for paragraphs, evidence in self._folds:
            if shuffle and generator.random() < _SHUFFLED:
                paragraphs = _shuffled(paragraphs, generator)
            for paragraph in paragraphs:
                if self._for_other_languages:
                    paragraph = list(_partly_unpunctuated(paragraph, generator))
                units = [unit for one in paragraph for unit in self._varied(one, generator)]
                evidence.add_cues(units)
                first = generator.randrange(_WINDOW) if len(units) > 2 * _WINDOW else 0
                edges = sorted({0, *range(first, len(units), _WINDOW), len(units)})
                windows += [units[start:end] for start, end in pairwise(edges)]
        return windows

    def _varied(self, sentence: Sequence[Unit], generator: Random) -> Iterator[Unit]:
        """With what real text has more of than a treebank: abbreviations, and stray capitals."""
        respaced = generator.random() < _RESPACED
        before: Unit | None = None
        for unit, following in pairwise(chain(sentence, [None])):
            assert unit is not None
            starts_word = not before or (before.boundary == "token" and before.misc != GLUED)
            if starts_word and self._abbreviates and generator.random() < _chance(unit, before):
                yield from self._abbreviation(unit, before, generator)
            elif before and before.upos in _NEVER_LAST and generator.random() < _CAPITALISED:
                unit = replace(unit, form=unit.form[0].upper()[0] + unit.form[1:])
            if following is sentence[-1] and starts_word and self._abbreviates:
                unit = self._last_word(unit, generator)
            if respaced and following and following.form in _CLOSING and unit.boundary == "token":
                unit = replace(unit, misc=GLUED if kind_of(unit.form) == "letters" else unit.misc)
            if unit is sentence[-1] and respaced and _is_unspaced(sentence):
                unit = replace(unit, misc=GLUED)
            yield (before := unit)

    def _last_word(self, unit: Unit, generator: Random) -> Unit:
        """Now and then a short new one, which only what follows tells from an abbreviation."""
        is_word = kind_of(unit.form) == "letters" and unit.boundary == "token" and not unit.edits
        if not is_word or generator.random() > _SHORT_LAST_WORD:
            return unit
        form = generator.choice(self._stock)[1 : 1 + generator.choice((3, 4, 4, 5))]
        return replace(unit, form=form.capitalize() if generator.random() < 0.4 else form)

    def _abbreviation(self, unit: Unit, before: Unit | None, generator: Random) -> list[Unit]:
        """A made-up one: the start of a word, or its first letter and some of its consonants."""
        word, size = generator.choice(self._stock), generator.choice((1, 2, 2, 2, 3, 3))
        consonants = [letter for letter in word[1:] if letter not in _VOWELS]
        form = (
            word[:size] if generator.random() < 0.6 else word[0] + "".join(consonants[: size - 1])
        )
        if generator.random() < _LONG_ABBREVIATION and len(word) > 6:
            size = generator.randint(4, min(LONGEST_ABBREVIATION, len(word) - 3))
            form = word[:size].rstrip(_VOWELS) or form
        if unit.form[0].isupper() or (unit.form[0].isdigit() and size % 2):
            form = form.capitalize()
        return [
            Unit("_", form, misc=GLUED, boundary=self._before_stop),
            Unit("_", ".", boundary="token"),
        ]

    def _share_of_new_words(self) -> float:
        new = [
            not evidence.words.issuperset(words)
            for paragraphs, evidence in self._folds
            for unit in chain.from_iterable(chain.from_iterable(paragraphs))
            if unit.edits and (words := rewritten_words(lower(unit.form), unit.edits))
        ]
        return sum(new) / max(1, len(new))


def _partly_unpunctuated(paragraph: Paragraph, generator: Random) -> Iterator[list[Unit]]:
    """The other language may be one that has neither full stops nor capitals, or be transcribed."""
    for start in range(0, len(paragraph), _UNPUNCTUATED_RUN):
        run = paragraph[start : start + _UNPUNCTUATED_RUN]
        yield from map(_unpunctuated, run) if generator.random() < _UNPUNCTUATED else run


def _unpunctuated(sentence: list[Unit]) -> list[Unit]:
    units: list[Unit] = []
    for unit in sentence:
        if unit.upos != "PUNCT" or (units and units[-1].boundary == "none"):
            units.append(replace(unit, form=lower(unit.form)))
        elif units:
            units[-1].misc = "_"
    if not units:
        return sentence
    units[-1].boundary, units[-1].misc = "sentence", "_"
    return units


def _is_unspaced(sentence: Sequence[Unit]) -> bool:
    """Some treebanks record a space after every sentence, in a script that has none."""
    return [kind_of(unit.form) for unit in sentence[-2:]] == ["unspaced", "mark"]


def _chance(unit: Unit, before: Unit | None) -> float:
    """Of an abbreviation before the unit."""
    if (
        unit.upos == "PROPN"
        and not unit.form[0].islower()
        and not (before and before.upos == "PROPN")
    ):
        return _ABBREVIATION_BEFORE["name"]
    if unit.form[0].isdigit():
        return _ABBREVIATION_BEFORE["number"]
    return _ABBREVIATION_BEFORE["word"] if unit.form.islower() else 0


def _boundary_before_inner_stop(sentences: Sequence[Sequence[Unit]]) -> Boundary:
    """Whether the treebank's abbreviations keep their full stops, as they do in most."""
    seen = Counter(
        unit.boundary
        for units in sentences
        for unit, stop, following in zip(units, units[1:], units[2:], strict=False)
        if stop.form == "." and kind_of(unit.form) == "letters" and len(unit.form) < 5
        if stop.misc != GLUED and following.form[0].isalnum()
    )
    return "token" if seen["token"] > seen["none"] + 2 else "none"


def _folds(paragraphs: Sequence[Paragraph]) -> list[list[Paragraph]]:
    """Contiguous parts, since the words of one document recur in it more than in new text."""
    placed = [(number, units) for number, one in enumerate(paragraphs) for units in one]
    edges = sorted({len(placed) * fold // _FOLDS for fold in range(_FOLDS + 1)})
    return [
        [[units for _, units in group] for _, group in groupby(placed[a:b], lambda pair: pair[0])]
        for a, b in pairwise(edges)
    ]


def _shuffled(paragraphs: Sequence[Paragraph], generator: Random) -> list[Paragraph]:
    """The sentences in a new order, run together. A heading still ends its paragraph."""
    sentences = [
        (units, units is paragraph[-1] and kind_of(units[-1].form) != "mark")
        for paragraph in paragraphs
        for units in paragraph
    ]
    generator.shuffle(sentences)
    shuffled: list[Paragraph] = [[]]
    for units, is_heading in sentences:
        shuffled[-1].append(units)
        if is_heading:
            shuffled.append([])
    return list(filter(None, shuffled))
