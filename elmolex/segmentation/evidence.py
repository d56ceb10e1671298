"""What the training data says of a unit, put as cues for the network to weigh.

In training, a unit's cues come from the other parts of the treebank, as they will for new text.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from sys import intern
from typing import Self

from elmolex.formats.private import is_locator, is_private
from elmolex.segmentation.edits import KEEP, WORD_END, apply_edits, bare, pieces
from elmolex.segmentation.settings import StoredCounts
from elmolex.segmentation.units import (
    CACHED_FORMS,
    GLUED,
    TERMINAL,
    Edits,
    Kind,
    Unit,
    kind_of,
    lower,
)
from elmolex.strict import Strict

LONGEST_ABBREVIATION = 6
_LONGEST_COMPOUND, _LONGEST_PIECE = 6, 20
_RARELY_A_WORD = 0.05
_COMMON, _NEVER_SHARE = 20, 0.01
_SEPARATOR = "\r"
_VOWEL = re.compile("[aeiouyæøœıəαεηιουωаеиоуыэюяіє]")
_SCRIPTS_OF_VOWELS = ("LATIN", "GREEK", "CYRILLIC")
_LEAST_OPENED, _OPENED_SHARE, _COMMONEST_SHARE = 2, 0.03, 0.002


class Evidence(Strict):
    """Counts, whose keys are in lower case but for `forms`."""

    forms: StoredCounts = Counter()
    """Units within a sentence, as they are written."""
    openers: StoredCounts = Counter()
    """Units that start a sentence."""
    compounds: StoredCounts = Counter()
    """Tokens of several units."""
    joined: StoredCounts = Counter()
    """Neighbouring units of one token."""
    apart: StoredCounts = Counter()
    """Neighbouring units of two tokens, where each is also part of a compound."""
    analyses: StoredCounts = Counter()
    """A unit, followed by its edits if it has any."""

    def __hash__(self) -> int:
        return id(self)

    @classmethod
    def count(cls, sentences: Iterable[Sequence[Unit]], whole: "Evidence | None" = None) -> Self:
        """`whole` is the evidence of the treebank that the sentences are a part of."""
        found = cls()
        for units in sentences:
            keys, start = [lower(unit.form) for unit in units], 0
            private = in_locators(units)
            for place, unit in enumerate(units):
                if private[place]:
                    start = place + 1 if unit.boundary != "none" else start
                    continue
                if place:
                    found.forms[unit.form] += 1
                else:
                    found.openers[keys[0]] += 1
                found.analyses[_SEPARATOR.join((keys[place], *unit.edits))] += 1
                if unit.boundary != "sentence" and not private[place + 1]:
                    counts = found.joined if unit.boundary == "none" else found.apart
                    counts[f"{keys[place]} {keys[place + 1]}"] += 1
                if unit.boundary != "none":
                    if 0 < place - start < _LONGEST_COMPOUND:
                        found.compounds[" ".join(keys[start : place + 1])] += 1
                    start = place + 1
        found = found.without_private()
        pairs = [pair.split(" ") for pair in (whole or found).joined]
        lefts, rights = {left for left, _ in pairs}, {right for _, right in pairs}
        for pair in list(found.apart):
            left, right = pair.split(" ")
            if left not in lefts or right not in rights:
                del found.apart[pair]
        return found

    def without_private(self) -> Self:
        """Neighbouring units can together make a number, or an address."""
        return type(self)(
            **{
                name: Counter(
                    {k: n for k, n in counts.items() if not is_private(k.replace(" ", ""))}
                )
                for name, counts in self
            }
        )

    def without(self, part: "Evidence") -> "Evidence":
        names = Evidence.model_fields
        return Evidence(**{name: getattr(self, name) - getattr(part, name) for name in names})

    @cached_property
    def known(self) -> dict[str, dict[Edits, int]]:
        """Each unit's edits."""
        known: dict[str, dict[Edits, int]] = defaultdict(dict)
        for entry, count in self.analyses.items():
            form, *edits = entry.split(_SEPARATOR)
            known[form][tuple(edits)] = count
        return dict(known)

    @cached_property
    def words(self) -> set[str]:
        return {
            word
            for form, analyses in self.known.items()
            for edits in analyses
            for word in (apply_edits(form, edits).split() if edits else [form])
        }

    @cached_property
    def _pieces(self) -> Counter[str]:
        """Words as they are spelled in their tokens, by the number of forms that have them."""
        return Counter(
            piece
            for form, analyses in self.known.items()
            for edits in analyses
            for piece in (pieces(form, edits) if edits else [form])
        )

    @cached_property
    def _endings(self) -> set[str]:
        return {pieces(f, edits)[-1] for f, seen in self.known.items() for edits in seen if edits}

    @cached_property
    def inflections(self) -> set[str]:
        """The endings that are hardly ever words, but for typos such as `dogs` for `dog's`."""
        split, whole = Counter[str](), Counter[str]()
        for form, seen in self.known.items():
            if any(seen) and len(form) > 1:
                split.update(pieces(form, edits)[-1] for edits in seen if edits)
        words, endings = self.words, tuple(split)
        forms = [form for form in self.known if form.endswith(endings)]
        for size in set(map(len, endings)):
            whole.update([form[-size:] for form in forms if form[:-size] in words])
        return {ending for ending, count in split.items() if count < _RARELY_A_WORD * whole[ending]}

    @cached_property
    def _stems(self) -> set[str]:
        return {bare(word)[:-1] for word in self.words}

    @cached_property
    def _clippings(self) -> set[str]:
        """The starts of long words, such as `prof` and `approx`."""
        sizes = range(2, LONGEST_ABBREVIATION + 1)
        return {form[:size] for size in sizes for form in self.known if len(form) > size + 2}

    def frequency(self, key: str) -> int:
        return sum(self.known.get(key, {}).values())

    def is_capitalised(self, form: str) -> bool:
        """Whether it is no name, but a word with a capital that it seldom has within a sentence."""
        key = lower(form)
        return form[1:] == key[1:] and self.forms[key] >= max(1, self.forms[form]) and key != form

    def is_opener(self, form: str) -> bool:
        """Whether it often starts a sentence, and is no name."""
        key = lower(form)
        if self.openers[key] >= self._count_of_usual_opener:
            return form != key
        least = min(_OPENED_SHARE * self.frequency(key), self._count_of_usual_opener / 10)
        return self.openers[key] >= max(_LEAST_OPENED, least) and self.is_capitalised(form)

    @cached_property
    def _count_of_usual_opener(self) -> float:
        return max(_LEAST_OPENED, _OPENED_SHARE * self.openers.total())

    def is_commonest(self, form: str) -> bool:
        """As a rule, those are function words."""
        return form in self._commonest

    @cached_property
    def _commonest(self) -> set[str]:
        least = max(_LEAST_OPENED, _COMMONEST_SHARE * self.forms.total())
        return {form for form, n in self.forms.items() if n >= least and form.islower()}

    def is_abbreviation(self, form: str) -> bool:
        """Whether it has a full stop in its token more often than not."""
        return 2 * self.joined[f"{lower(form)} ."] > self.frequency(lower(form))

    def may_be_last(self, form: str) -> bool:
        """Whether it is a word in its own right, which a sentence may well end with."""
        key = lower(form)
        if f"{key} ." in self.apart or f"{key} ." in self.joined:
            return self.apart[f"{key} ."] > self.joined[f"{key} ."]
        # Only of a word that starts some compound are the neighbours counted.
        return self.frequency(key) > 1 and len(key) > 2

    def never_opens(self, form: str) -> bool:
        """Whether it is common, but hardly ever starts a sentence."""
        count = self.frequency(form)
        return count >= _COMMON and self.openers[form] < _NEVER_SHARE * count

    def looks_shortened(self, form: str) -> bool:
        return lower(form) in self._clippings or self.is_unspeakable(form)

    def is_unspeakable(self, form: str) -> bool:
        """With no vowel where a word has one, as `Sgt`, `Messrs` and `Mlle` are."""
        key = bare(lower(form))
        starts_oddly = not _VOWEL.search(key[:3]) and key[:3] not in self._clippings
        ends_oddly = not _VOWEL.search(key[-4:]) and key[-3:] not in self._word_endings
        return script_of(form) in _SCRIPTS_OF_VOWELS and (starts_oddly or ends_oddly)

    @cached_property
    def _word_endings(self) -> set[str]:
        return {key[-3:] for key in self.known if len(key) > 3}

    @cached_property
    def clitics(self) -> Counter[tuple[Kind, str]]:
        """Positive where a word ends as a rule, between a kind of unit and the next of a token."""
        lead = Counter[tuple[Kind, str]]()
        for pair, count in self.joined.items():
            left, right = pair.split(" ")
            seen = self.known.get(left, {}).items()
            split = sum(n for edits, n in seen if edits and WORD_END in edits[-1])
            lead[kind_of(left), right] += 2 * min(split, count) - count
        return lead

    @cached_property
    def keeps_stops(self) -> bool:
        """Whether an abbreviation and its full stop are one token."""
        return any(pair.endswith(" .") and pair[0].isalpha() for pair in self.joined)

    def add_cues(self, units: Sequence[Unit]) -> None:
        """`units` is a paragraph."""
        keys, describe = [], self._described
        for unit in units:
            key, cues, glued = describe(unit.form)
            unit.cues, unit.evidence = glued if unit.misc == GLUED else cues, self
            keys.append(key)
        units[-1].cues += " last"
        starters = self._pair_starters
        for place in [place for place, key in enumerate(keys[:-1]) if key in starters]:
            pair = f"{keys[place]} {keys[place + 1]}"
            if pair in self.joined:
                seen = f"{min(self.joined[pair], 3)}:{min(self.apart.get(pair, 0), 3)}"
                units[place].cues += f" pair={seen}"
                self._mark_compounds(units, keys, place)
            elif pair in self.apart:
                units[place].cues += f" pair=0:{min(self.apart[pair], 3)}"

    @cached_property
    def _pair_starters(self) -> set[str]:
        return {pair.partition(" ")[0] for pair in (*self.joined, *self.apart)}

    def _mark_compounds(self, units: Sequence[Unit], keys: list[str], start: int) -> None:
        for size in range(2, min(_LONGEST_COMPOUND, len(keys) - start) + 1):
            if " ".join(keys[start : start + size]) in self.compounds:
                units[start].cues += f" starts={size}"
                units[start + size - 1].cues += f" ends={size}"
                for unit in units[start + 1 : start + size - 1]:
                    unit.cues += " inside"

    @cached_property
    def _described(self) -> Callable[[str], tuple[str, str, str]]:
        return lru_cache(CACHED_FORMS)(self._describe)

    def _describe(self, form: str) -> tuple[str, str, str]:
        """The form in lower case, and its own cues: with a space after it, and without."""
        key, kind = lower(form), kind_of(form)
        case = "lower" if form.islower() else "caps" if form.isupper() else str(form.istitle())
        seen = self.known.get(key)
        cues = [f"{kind}:{case}", f"length={min(len(form), 7)}:{bool(seen)}", script_of(form)]
        if kind == "mark":
            cues += [unicodedata.category(form[0]), f"terminal={bool(TERMINAL.match(form))}"]
        if key != form:
            written = min(self.forms.get(form, 0), 2), min(self.forms.get(key, 0), 2)
            cues.append(f"written={written[0]}:{written[1]}")
        if case != "False" and not _VOWEL.search(bare(key[:8])):
            cues.append(f"vowelless:{kind}")
        if seen:
            total, plain = sum(seen.values()), seen.get((), 0)
            cues.append(f"seen={min(plain, 2)}:{min(total - plain, 2)}")
            cues.append(f"opens={int(4 * self.openers.get(key, 0) / (total + 1))}")
        else:
            if key in self._clippings:
                cues.append(f"clipped:{min(len(key), 4)}:{bool(_VOWEL.match(bare(key[-1])))}")
            for at in range(max(2, len(key) - _LONGEST_PIECE), len(key)) if self._endings else ():
                if key[at:] in self._endings:
                    stem = self._acquaintance(key[:at])
                    cues.append(f"ending={min(len(key) - at, 4)}:{stem}")
        # Most forms have the same cues as many others.
        return key, intern(" ".join(cues)), intern(" ".join([*cues, "glued"]))

    def _acquaintance(self, start: str) -> str:
        if start in self._pieces:
            return "word"
        return "stem" if self._stems & {bare(start), bare(start)[:-1]} else "new"

    def letter_cues(self, key: str) -> list[list[str]]:
        """For each character of a unit: its neighbours, and the known words around it."""
        padded, size = f"  {key}  ", len(key)
        cues = [
            [padded[i + 2], f"<{padded[i + 1 : i + 3]}", f">{padded[i + 2 : i + 4]}"]
            + [f"={padded[i + 1 : i + 4]}"]
            for i in range(size)
        ]
        for own, letter, base in zip(cues, key, bare(key), strict=True):
            if letter != base:
                own.append("accented")
        for start in range(size):
            for end in range(start + 1, min(size, start + _LONGEST_PIECE) + 1):
                if count := self._pieces.get(key[start:end]):
                    piece = f"{min(end - start, 6)}:{count > 2}:{start == 0}:{end == size}"
                    cues[end - 1].append(f"ends {piece}")
                    if start:
                        cues[start - 1].append(f"precedes {piece}")
                    for inner in cues[start : end - 1] if end - start > 2 else ():
                        inner.append(f"inside {piece}")
            if start > 1 and bare(key)[: start + 1] in self._stems:
                cues[start].append("ends a stem")
        for edits in self.known.get(key, ()):
            for own, edit in zip(cues, edits or (KEEP,) * size, strict=True):
                own.append(f"was {edit}")
        return [list(dict.fromkeys(own)) for own in cues]


def in_locators(units: Sequence[Unit]) -> list[bool]:
    """For each unit, whether it is more than a mark in an address or a path."""
    found: list[bool] = []
    for end, unit in enumerate(units, 1):
        if unit.boundary != "none" or end == len(units):
            token = units[len(found) : end]
            hidden = is_locator("".join(one.form for one in token))
            found += [hidden and kind_of(one.form) != "mark" for one in token]
    return found


def ends_in_vowel(form: str) -> bool:
    return bool(_VOWEL.match(bare(lower(form))[-1:]))


def script_of(form: str) -> str:
    """The first word of the Unicode name of its first character, such as `LATIN` or `CJK`."""
    return _script_of_character(form[0])


@lru_cache(CACHED_FORMS)
def _script_of_character(character: str) -> str:
    return unicodedata.name(character, "?").partition(" ")[0] if character.isalpha() else "-"
