"""Putting corrected and new sentences into a treebank."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import count
from pathlib import Path

from elmolex.formats.cells import ARC, ARC_CONFIDENCE, PREDICTED, TAGS, annotated, predicted_columns
from elmolex.formats.checks import head_faults, read_checked
from elmolex.formats.enhanced import has_graph, is_stale
from elmolex.formats.layouts import DECLARATION
from elmolex.formats.normal_form import normalize
from elmolex.formats.sentence import Row, Sentence, split_items
from elmolex.review.output import DOUBT

log = logging.getLogger(__name__)
_LEAST_LIKENESS, _LETTERS_COMPARED = 0.7, 1000
_NOT_ANNOTATION = {"SpaceAfter", "SpacesAfter", "SpacesBefore", PREDICTED, ARC_CONFIDENCE}


def merge_files(
    treebank: Path, files: Sequence[Path], encoding: str, checked: bool, edited_text: bool
) -> list[Sentence]:
    merge = _Merge(_read(treebank, encoding), edited_text)
    for file in files:
        sentences = _read(file, encoding, [PREDICTED, ARC_CONFIDENCE] * checked)
        for sentence in sentences:
            sentence.comments = [one for one in sentence.comments if not DECLARATION.match(one)]
        merge.take(sentences, "_".join(file.name.partition(".")[0].split()).strip("-") or "new")
    return merge.finish()


def _read(path: Path, encoding: str, marks: Sequence[str] = ()) -> list[Sentence]:
    """Without the doubts, and those other marks."""
    sentences = read_checked(path, encoding, lambda _: [], is_gold=False)
    for row in (row for sentence in sentences for row in sentence.rows):
        for key in (DOUBT, *marks):
            row.set_misc(key, None)
    return sentences


class _Merge:
    """A place is a sentence's number in the treebank, from 0."""

    def __init__(self, treebank: list[Sentence], edited_text: bool) -> None:
        self._old, self._edited_text = treebank, edited_text
        self._corrected: dict[int, Sentence] = {}
        self._added: dict[int, list[Sentence]] = defaultdict(list)
        """By the place that they follow. One beyond the last is the end."""
        self._places: dict[tuple[str | None, str], list[int]] = defaultdict(list)
        """By id and text."""
        self._named: dict[str, int | None] = {}
        """The place of each id in use. A new sentence has none."""
        self._dropped: Counter[str] = Counter()
        self._kept = 0
        for place, sentence in enumerate(treebank):
            self._places[name := _id(sentence), _text(sentence)].append(place)
            if name:
                self._named.setdefault(name, place)

    def take(self, sentences: Sequence[Sentence], prefix: str) -> None:
        met: Counter[tuple[str | None, str]] = Counter()
        places = [self._place(one, _ids(one, n, prefix), met) for n, one in enumerate(sentences, 1)]
        new = (one for one, place in zip(sentences, places, strict=True) if place is None)
        # One clash shows that the file has numbered its new sentences by itself.
        clash = any(_id(one) in self._named for one in new)
        end = last = len(self._old)
        for number, (sentence, place) in enumerate(zip(sentences, places, strict=True), 1):
            if place is not None:
                self._correct(last := place, sentence)
                continue
            _refuse_faults(sentence)
            own = None if clash else _id(sentence)
            names = (n for n in _ids(sentence, number, prefix) if n == own or n != _id(sentence))
            _set_id(sentence, name := next(n for n in names if n not in self._named))
            self._named[name] = None
            # The rest of a sentence that was split stays beside its start.
            whole = _text(self._old[last]) if last in self._corrected else ""
            is_rest = _text(sentence) in whole and _text(self._corrected[last]) != whole
            self._added[last := last if is_rest else end].append(sentence)

    def _place(
        self, sentence: Sentence, names: Iterator[str], met: Counter[tuple[str | None, str]]
    ) -> int | None:
        """Of the sentence that this one corrects, which an earlier merge may have named anew."""
        text, own, taken = _text(sentence), _id(sentence), list[str]()
        for name in names:
            if name in self._named:
                taken.append(name)
            elif name != own:
                break
        for key in ((name, text) for name in (*taken, None)):
            if places := self._places.get(key):
                met[key] += 1
                # Sentences that the treebank does not tell apart go by their order.
                if key[0] or met[key] <= len(places):
                    return places[min(met[key], len(places)) - 1]
        for place in (self._named[name] for name in taken if own):
            if place is not None and _are_alike(text, _text(old := self._old[place])):
                if self._edited_text:
                    return place
                raise sentence.error(
                    f"its text is nearly that of {_id(old)} at {old.source}, line {old.line}. "
                    "If it corrects that one, add --edited-text; if not, give it another sent_id"
                )
        return None

    def _correct(self, place: int, new: Sentence) -> None:
        old = self._old[place]
        self._kept += _keep_annotation(old, new)
        _keep_comments(old, new)
        if name := _id(old):
            _set_id(new, name)
        elif (name := _id(new)) and self._named.setdefault(name, place) != place:
            _set_id(new, None)
        if _contents(new) == _contents(old):
            return
        _refuse_faults(new)
        if _contents(other := self._corrected.setdefault(place, new)) != _contents(new):
            raise new.error(f"{other.source}, line {other.line}, corrects it too, and otherwise")
        if other is new:
            self._dropped.update(_further_annotation(old) - _further_annotation(new))

    def finish(self) -> list[Sentence]:
        merged = []
        for place, old in enumerate(self._old):
            merged += [self._corrected.get(place, old), *self._added[place]]
        merged += self._added[len(self._old)]
        # The first sentence decides the columns of CoNLL-U Plus.
        for name in [name for sentence in merged for name in sentence.extra_columns]:
            merged[0].extra_columns.setdefault(name, {})
        self._tell(merged)
        return merged

    def _tell(self, merged: Sequence[Sentence]) -> None:
        added = [sentence for some in self._added.values() for sentence in some]
        names = " to ".join(dict.fromkeys(str(_id(one)) for one in added[:1] + added[-1:]))
        counts = (f"{len(part):,}" for part in (merged, self._corrected, added))
        log.info("%s sentences: %s corrected, %s new%s", *counts, f" ({names})" * bool(added))
        corrected = self._corrected.items()
        if edited := [new for place, new in corrected if _text(new) != _text(self._old[place])]:
            log.info("%s (%d in all)", edited[0].error("its text has changed"), len(edited))
        first = {_text(one): one for one in reversed([*self._old, *added])}
        if repeats := [one for one in added if first[_text(one)] is not one]:
            cause = "it is added as new, though another sentence has the same text"
            log.warning("%s (%d in all)", repeats[0].error(cause), len(repeats))
        if self._kept:
            cause = f"are blank or marked {PREDICTED}, so the treebank's own values stay"
            log.warning("%s cells of the corrections %s", f"{self._kept:,}", cause)
        if self._dropped:
            kinds = ", ".join(f"{kind} (in {n:,})" for kind, n in sorted(self._dropped.items()))
            log.warning("corrected sentences lack what the treebank's had: %s", kinds)
        taken = (*self._corrected.values(), *added)
        if marked := sum(any(map(predicted_columns, one.words)) for one in taken):
            cause = "and those cells are not learnt; if you have checked them all, add --checked"
            log.info("%s of those are still marked %s, %s", f"{marked:,}", PREDICTED, cause)
        self._tell_of_graphs(merged, taken)

    def _tell_of_graphs(self, merged: Sequence[Sentence], taken: Sequence[Sentence]) -> None:
        """Editors leave DEPS as it was when a head is corrected."""
        advice = "`elmolex parse --keep-heads --keep-tags` fills blank DEPS"
        if stale := [(one, word) for one in taken for word in one.words if is_stale(word)]:
            fault = stale[0][0].error("DEPS lacks the word's HEAD and DEPREL", stale[0][1])
            log.warning("%s (%d in all); correct or blank it: %s", fault, len(stale), advice)
        if len(set(map(has_graph, self._old))) < len(set(map(has_graph, merged))):
            cause = "UD wants DEPS in all sentences or in none, and now only some have them"
            log.warning("%s; %s, and --no-enhanced drafts none", cause, advice)


def _id(sentence: Sentence) -> str | None:
    return sentence.comment("sent_id") or None


def _ids(sentence: Sentence, number: int, prefix: str) -> Iterator[str]:
    """Its own, then those that it gets instead: the same ones whenever its file is merged."""
    yield from filter(None, [own := _id(sentence)])
    yield (name := f"{prefix}-{own or number}")
    yield from (f"{name}-{suffix}" for suffix in count(2))


def _set_id(sentence: Sentence, name: str | None) -> None:
    if name != _id(sentence):
        keys = [*map(_key, sentence.comments), "sent_id"]
        at = min(keys.index(key) for key in ("sent_id", "text") if key in keys)
        sentence.comments = [one for one in sentence.comments if _key(one) != "sent_id"]
        if name:
            sentence.comments.insert(at, f"# sent_id = {name}")


def _text(sentence: Sentence) -> str:
    """The same however it is cut into tokens."""
    return normalize("NFC", "".join(sentence.spelled_text().split()))


def _are_alike(one: str, other: str) -> bool:
    """As after a typo is mended, or a sentence is split or joined to the next."""
    if one in other or other in one:
        return True
    one, other = one[:_LETTERS_COMPARED], other[:_LETTERS_COMPARED]
    return SequenceMatcher(None, one, other, autojunk=False).ratio() >= _LEAST_LIKENESS


def _contents(sentence: Sentence) -> tuple[object, ...]:
    return sentence.rows, sentence.comments, sentence.extra_columns


def _refuse_faults(sentence: Sentence) -> None:
    if fault := next(head_faults(sentence), None):
        raise fault


def _key(comment: str) -> str:
    key = comment[1:].partition("=")[0].strip()
    return key.removesuffix(" id") if key in ("newdoc id", "newpar id") else key


def _keep_comments(old: Sentence, new: Sentence) -> None:
    """Each that the correction lacks returns to its place. An old `text` may no longer be true."""
    keys = set(map(_key, new.comments))
    for at, comment in enumerate(old.comments):
        if (key := _key(comment)) not in keys:
            is_stale = key == "text" and old.spelled_text() != new.spelled_text()
            new.comments.insert(at, f"# text = {new.spelled_text()}" if is_stale else comment)


def _gold(words: Sequence[Row], column: str) -> list[bool]:
    known = zip(words, annotated(words, column), strict=True)
    return [is_known and column not in predicted_columns(word) for word, is_known in known]


def _keep_annotation(old: Sentence, new: Sentence) -> int:
    """No gap or guess replaces annotation. Returns the cells that one would have changed."""
    before, after = old.words, new.words
    if [word.form for word in before] != [word.form for word in after]:
        for column in TAGS + ARC:
            if any(_gold(before, column)) and not any(_gold(after, column)):
                where = f"{old.source}, line {old.line}"
                raise new.error(f"it has no checked {column.upper()}, and would replace {where}")
        return 0
    new.extra_columns = old.extra_columns | new.extra_columns
    kept = _keep_cells(before, after, TAGS + ARC)
    # An enhanced graph, with its empty nodes, is true only of its own tree.
    if _tree(old) == _tree(new) and any(_gold(before, "deps")) and not any(_gold(after, "deps")):
        own = {row.id: row for row in new.rows if "." not in row.id}
        new.rows = [own.get(row.id, row) for row in old.rows]
        kept += _keep_cells(before, after, ["deps"])
    return kept


def _tree(sentence: Sentence) -> list[tuple[str, str, str]]:
    return [(row.id, row.head, row.deprel) for row in sentence.rows if "." not in row.id]


def _keep_cells(before: Sequence[Row], after: Sequence[Row], columns: Sequence[str]) -> int:
    kept = 0
    known = {column: (_gold(before, column), _gold(after, column)) for column in columns}
    for column, sides in known.items():
        for source, word, was_gold, is_gold in zip(before, after, *sides, strict=True):
            if was_gold and not is_gold:
                kept += getattr(word, column) != getattr(source, column)
                setattr(word, column, getattr(source, column))
                guessed = [name.upper() for name in predicted_columns(word) if name != column]
                word.set_misc(PREDICTED, ",".join(guessed) or None)
    return kept


def _further_annotation(sentence: Sentence) -> set[str]:
    """The kinds that a correction may rightly delete, and an editor may drop unasked."""
    rows = sentence.rows
    keys = {item.partition("=")[0] for row in rows for item in split_items(row.misc)}
    return {
        *(f"MISC {key}" for key in keys - _NOT_ANNOTATION),
        *["DEPS"] * any(_gold(sentence.words, "deps")),
        *("empty nodes" for row in rows if "." in row.id),
        *sentence.extra_columns,
    }
