"""Words of a kind that training lacked: a model is shown a familiar word for them, or none.

An address or a handle is shown as a name. Emoji, markup, and punctuation where the treebank had
none, are left out of the sentence, and attached to its tree by rule.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, pairwise

import regex

from elmolex.formats.addresses import is_address
from elmolex.formats.cells import ARC_CONFIDENCE
from elmolex.formats.enhanced import arcs_of, deps_of
from elmolex.formats.sentence import Row
from elmolex.formats.ud_rules import is_root, universal_relation
from elmolex.pipeline.options import Options
from elmolex.segmentation.hidden import EMOJI, Punctuation
from elmolex.segmentation.layout import BULLETS
from elmolex.segmentation.units import CACHED_FORMS, GLUED

_EMOJI = regex.compile(f"(?:{EMOJI})+", regex.V1)
_CLOSING = regex.compile(r"""[\p{Pe}\p{Pi}\p{Pf}"'_*`]""")
_MARKUP = regex.compile(r"\*{1,3}|_{1,2}|~~|`|#{2,6}|" + f"[{BULLETS}]")
_HANDLE = regex.compile(r"[@#][\d_]*+(\p{L}[\p{L}\p{M}]*+)\w*")
_SPACED = "SpaceAfter=Yes"
_KINDS_OF_A_CONVENTION = 3
_LEAVES = ("aux", "case", "cc", "clf", "cop", "det", "fixed", "goeswith", "mark", "punct")


class Unlearnt:
    def __init__(self, punctuation: Punctuation, vocabulary: Sequence[str], name: str | None):
        """`vocabulary` has the words that the tagger knows, and `name` stands for an address."""
        self._marks = regex.compile(f"{punctuation.unlearnt}+", regex.V1)
        self._emoji = {word for word in vocabulary if not word.isalpha() and _is_emoji(word)}
        self._markup = {word for word in vocabulary if len(word) < 7 and _MARKUP.fullmatch(word)}
        self._name, self._hides_markup = name, bool(vocabulary)
        handles = [word for word in vocabulary if word[:1] in "@#" and _HANDLE.fullmatch(word)]
        self._shows_names = bool(vocabulary) and len(handles) < _KINDS_OF_A_CONVENTION
        self.view = lru_cache(CACHED_FORMS)(self._view)

    def _view(self, form: str) -> str:
        """What the model is shown, which may be nothing."""
        if _is_emoji(form) and form not in self._emoji:
            return max(self._emoji) if len(self._emoji) >= _KINDS_OF_A_CONVENTION else ""
        if self._name and is_address(form):
            return self._name
        if self._shows_names and (handle := _HANDLE.fullmatch(form)):
            return handle[1][0].upper() + handle[1][1:] if form[0] == "@" else handle[1]
        if self._hides_markup and _MARKUP.fullmatch(form):
            return ""
        return "" if self._marks.fullmatch(form) else form

    @contextmanager
    def shown(
        self, word_lists: Sequence[list[Row]], options: Options, arcs: Sequence[str]
    ) -> Iterator[list[list[Row]]]:
        """The sentences to annotate in place of these, which then get their annotation.

        `arcs` names the columns of the tree and of the graph that the model fills.
        """
        view = self.view
        copies = {
            place: self._copies(words, options)
            for place, words in enumerate(word_lists)
            if any(view(word.form) != word.form for word in words if not word.form.isalpha())
            or self._is_heading(words)
        }
        given = {place: _given_relations(word_lists[place], options) for place in copies}
        shown = list(word_lists)
        for place, own in copies.items():
            shown[place] = list(own.values())
        yield list(filter(None, shown))
        for place, own in copies.items():
            _copy_back(word_lists[place], own, options)
            if arcs:
                _part_at_gaps(word_lists[place], own, given[place])
                _attach(word_lists[place], own, options)
            for word in word_lists[place] if "deps" in arcs else ():
                word.deps = f"{word.head}:{word.deprel}" if word.deps == "_" else word.deps

    def _is_heading(self, words: list[Row]) -> bool:
        """In Markdown. The `#` of `# 1` is a word."""
        is_marked = len(words) > 1 and words[0].form == "#" and words[0].space_after
        return self._hides_markup and is_marked and words[1].form[0].isalpha()

    def _copies(self, words: list[Row], options: Options) -> dict[str, Row]:
        """Numbered anew, by their own ids. A word stays if given annotation makes more of it."""
        heads = {word.head for word in words} if options.keep_heads else set()
        copies: dict[str, Row] = {}
        last = None
        for place, word in enumerate(words):
            form = "" if not place and self._is_heading(words) else self.view(word.form)
            if word.form in self._markup and not _is_emphasis(words, place):
                form = word.form
            is_needed = word.id in heads or (
                options.keep_heads and (word.head == "0" or is_root(word.deprel))
            )
            has_other_tag = options.keep_tags and word.upos not in ("_", _tag(word, options))
            if form or is_needed or has_other_tag:
                number, form = str(len(copies) + 1), form or word.form
                last = copies[word.id] = replace(word, id=number, form=form, deps="_")
            elif last and word.space_after and not last.space_after:
                last.misc = last.misc.replace(GLUED, _SPACED)
        for copy in copies.values():
            copy.head = copies[copy.head].id if copy.head in copies else copy.head
        return copies


def _is_emphasis(words: list[Row], place: int) -> bool:
    """Whether a mark leans on its neighbour, and does not join two words as in `2*3`."""
    before, after = place > 0 and not words[place - 1].space_after, not words[place].space_after
    if before and after:
        return not all(word.form.isalnum() for word in words[place - 1 : place + 2 : 2])
    return before or after


def _is_emoji(form: str) -> bool:
    return not form.isascii() and bool(_EMOJI.fullmatch(form))


def _tag(word: Row, options: Options) -> str:
    """Of a word that is left out. UD ties PUNCT to `punct`, so a relation that stays decides."""
    if word.deprel != "_" and (options.keep_heads or options.stops_early):
        return "PUNCT" if universal_relation(word.deprel) == "punct" else "SYM"
    return "SYM" if _is_emoji(word.form) else "PUNCT"


def _given_relations(words: list[Row], options: Options) -> set[str]:
    return {word.id for word in words if options.keep_heads and word.deprel != "_"}


def _copy_back(words: list[Row], copies: dict[str, Row], options: Options) -> None:
    ids = {copy.id: own for own, copy in copies.items()}
    for word in words:
        if copy := copies.get(word.id):
            word.lemma = copy.lemma if copy.form == word.form or copy.lemma == "_" else word.form
            word.upos, word.xpos, word.feats = copy.upos, copy.xpos, copy.feats
            word.head, word.deprel = ids.get(copy.head, copy.head), copy.deprel
            if word.deps == "_":
                word.deps = deps_of((ids.get(at, at), label) for at, label in arcs_of(copy.deps))
            word.misc = copy.misc if word.space_after else copy.misc.replace(_SPACED, GLUED)
        else:
            word.lemma, word.upos, word.xpos, word.feats = word.form, _tag(word, options), "_", "_"


def _part_at_gaps(words: list[Row], copies: dict[str, Row], given: set[str]) -> None:
    """What has another word in it is no word that a space has split: its `goeswith` is `dep`."""
    for before, part in pairwise(words):
        joins = before.id in copies and (before.id == part.head or before.deprel == "goeswith")
        if part.deprel == "goeswith" and not joins and part.id not in given:
            part.deprel, part.deps = "dep", part.deps.replace(":goeswith", ":dep")
            part.lemma = part.form if any(words[int(at) - 1].lemma != "_" for at in copies) else "_"


def _attach(words: list[Row], copies: dict[str, Row], options: Options) -> None:
    """Neighbours that were left out share a head, so that their arcs cannot cross."""
    shown = [word for word in words if word.id in copies]
    if not shown:
        shown = [next((word for word in words if word.upos == "SYM"), words[0])]
        shown[0].deprel = "root"
        _write_arc(shown[0], "0", "root", options)
    places = {word.id: place for place, word in enumerate(shown)}
    heads = [places.get(word.head, -1) for word in shown]
    gap = 0
    for is_shown, group in groupby(words, lambda word: word.id in places):
        run = list(group)
        if is_shown:
            gap += len(run)
            continue
        head = _head_at(gap, run, shown, heads)
        for word in run:
            relation = "discourse" if word.upos == "SYM" else "punct"
            _write_arc(word, shown[head].id, relation, options)


def _write_arc(word: Row, head: str, relation: str, options: Options) -> None:
    if not options.keep_heads or word.head == "_":
        word.head = head
    if not options.keep_heads or word.deprel == "_":
        word.deprel = relation
    if options.confidence:
        word.set_misc(ARC_CONFIDENCE, "1.000")


def _head_at(gap: int, run: list[Row], shown: list[Row], heads: list[int]) -> int:
    """For the `run` before `shown[gap]`: the top of the phrase on one side of it.

    A mark goes with the phrase that it sets off, and an emoji with the one that this belongs to.
    """
    if gap in (0, len(heads)):
        return heads.index(-1)
    crossing = {one for pair in enumerate(heads) if min(pair) < gap <= max(pair) for one in pair}
    left = _top(range(gap - 1, -1, -1), heads, crossing)
    right = _top(range(gap, len(heads)), heads, crossing)
    lower, higher = (left, right) if heads[left] >= gap else (right, left)
    if any(word.upos == "SYM" for word in run):
        while universal_relation(shown[higher].deprel) in _LEAVES:
            higher = heads[higher]
        return higher
    if not run[-1].space_after and any(word.space_after for word in (shown[gap - 1], *run)):
        return right
    return left if any(_CLOSING.match(word.form) for word in run) else lower


def _top(outwards: range, heads: list[int], crossing: set[int]) -> int:
    """The farthest word that all those on the way depend on, none having an arc over the gap."""
    top, reach = outwards[0], 0
    for distance, place in enumerate(outwards):
        if reach <= distance:
            top = place
        if place in crossing or heads[place] < 0:
            break
        reach = max(reach, outwards.index(heads[place]))
    return top
