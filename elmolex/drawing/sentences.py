"""Drawings of CoNLL-U sentences, which may be partly annotated, and of two files side by side."""

from bisect import bisect, bisect_left
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise, repeat
from operator import attrgetter
from os.path import commonprefix
from typing import NamedTuple

from elmolex.drawing.layout import Drawing, Node, is_right_to_left, shared_columns, stacked
from elmolex.errors import ElmolexError
from elmolex.formats.cells import annotated
from elmolex.formats.enhanced import arcs_of
from elmolex.formats.sentence import Row, Sentence, split_items

_ROOT, _ELSEWHERE = -1, -2
_TAGS = ("upos", "lemma", "xpos", "feats", "deps")
_LISTS = ("feats", "deps")


class _Word(NamedTuple):
    row: Row
    start: int
    """Of its token, in the text without spaces."""
    head: int | None
    """A place among the words that are drawn together; `None` if it is unknown."""
    tags: Sequence[str]
    """The columns of tags that it is annotated in."""


def drawings_of(sentences: Iterable[Sentence]) -> Iterator[Drawing]:
    for number, sentence in enumerate(sentences, 1):
        words = _words([sentence])
        nodes = _nodes(words, {place: place for place in range(len(words))})
        drawing = _drawing(sentence, number, len(words), nodes, [])
        drawing.further = stacked(list(_further(words, nodes)))
        yield drawing


def _further(words: Sequence[_Word], nodes: Sequence[Node]) -> Iterator[Node]:
    """The enhanced arcs between words that the tree does not join."""
    columns = {"0": None} | {node.id: node.column for node in nodes}
    for word, node in zip(words, nodes, strict=True):
        for head, label in arcs_of(word.row.deps):
            if head in columns and head not in (word.row.head, node.id):
                arc = {"relation": label, "head_column": columns[head], "head_is_unknown": False}
                yield node.model_copy(update=arc)


def drawings_of_both(first: Sequence[Sentence], second: Sequence[Sentence]) -> Iterator[Drawing]:
    """One for each sentence of the first file, with the second's words that start in it."""
    if (spelled := _spelling(first)) == (other := _spelling(second)):
        lower: Iterable[tuple[list[_Word], bool]] = zip(_cut(_words(second), first), repeat(True))
    elif len(first) == len(second):
        pairs = zip(first, second, strict=True)
        lower = ((_words([b]), _spelling([a]) == _spelling([b])) for a, b in pairs)
    else:
        at = len(commonprefix([spelled, other]))
        parting = (side[min(bisect(_ends(side), at), len(side) - 1)] for side in (first, second))
        places = " and ".join(f"{one.source}, line {one.line}" for one in parting)
        raise ElmolexError(
            f"the two files hold neither the same text nor as many sentences; they part at {places}"
        )
    for number, (sentence, (words, same_text)) in enumerate(zip(first, lower, strict=True), 1):
        yield _compared(sentence, words, same_text, number)


def _spelling(sentences: Iterable[Sentence]) -> str:
    return "".join("".join(token.row.form.split()) for one in sentences for token in one.tokens())


def _ends(sentences: Iterable[Sentence]) -> list[int]:
    return list(accumulate(len(_spelling([sentence])) for sentence in sentences))


def _cut(words: Sequence[_Word], sentences: Sequence[Sentence]) -> Iterator[list[_Word]]:
    """For each sentence the words that start in it, counted from its start."""
    for start, end in pairwise([0, *_ends(sentences)]):
        span = range(*(bisect_left(words, at, key=attrgetter("start")) for at in (start, end)))
        heads = {None: None, _ROOT: _ROOT} | {place: place - span.start for place in span}
        yield [
            word._replace(start=word.start - start, head=heads.get(word.head, _ELSEWHERE))
            for word in words[span.start : span.stop]
        ]


def _words(sentences: Sequence[Sentence]) -> list[_Word]:
    words: list[_Word] = []
    start = 0
    for sentence in sentences:
        places = {word.id: place for place, word in enumerate(sentence.words, len(words))}
        places["0"] = _ROOT
        known = {column: annotated(sentence.words, column) for column in _TAGS}
        for token in sentence.tokens():
            for row in token.words:
                head = None if row.head == row.id else places.get(row.head)
                tags = [column for column in _TAGS if known[column][int(row.id) - 1]]
                words.append(_Word(row, start, head, tags))
            start += len("".join(token.row.form.split()))
    return words


def _nodes(words: Sequence[_Word], columns: Mapping[int, int]) -> list[Node]:
    nodes = [
        Node(
            id=word.row.id,
            form=word.row.form,
            upos=word.row.upos,
            relation=word.row.deprel,
            column=columns[place],
            head_column=None if word.head is None else columns.get(word.head),
            head_is_elsewhere=word.head == _ELSEWHERE,
            head_is_unknown=word.head is None,
        )
        for place, word in enumerate(words)
    ]
    return stacked(nodes)


def _drawing(
    sentence: Sentence, number: int, columns: int, upper: list[Node], lower: list[Node]
) -> Drawing:
    text = sentence.spelled_text()
    return Drawing(
        name=sentence.comment("sent_id") or f"sentence {number}",
        text=text,
        right_to_left=is_right_to_left(text),
        columns=columns,
        gold=upper,
        predicted=lower,
    )


def _compared(first: Sentence, second: list[_Word], same_text: bool, number: int) -> Drawing:
    sides = _words([first]), second
    keys: list[list[Hashable]] = [
        [(word.start, word.row.form) if same_text else word.row.form for word in words]
        for words in sides
    ]
    blocks = SequenceMatcher(None, keys[0], keys[1], autojunk=False).get_matching_blocks()
    partners = [(a + step, b + step) for a, b, size in blocks for step in range(size)]
    above, below, count = shared_columns(range(len(keys[0])), range(len(keys[1])), partners)
    upper, lower = _nodes(sides[0], above), _nodes(sides[1], below)
    for node in (*upper, *lower):
        node.unmatched = True
    same_place = {_ROOT: _ROOT, **dict(partners)}
    same_ids = keys[0] == keys[1] and second[-1].row.id == sides[0][-1].row.id
    for a, b in partners:
        one, other = sides[0][a], sides[1][b]
        moved = one.head is not None and other.head not in (None, same_place.get(one.head))
        wrong = moved or _disagree(one.row.deprel, other.row.deprel)
        for node, own, theirs in ((upper[a], one, other), (lower[b], other, one)):
            node.unmatched, node.wrong = False, wrong
            node.differences = _differences(own, theirs)
            if wrong or not same_ids:
                node.differences.pop("DEPS", None)
    return _drawing(first, number, count, upper, lower)


def _disagree(one: str, other: str) -> bool:
    """A blank cell disagrees with nothing."""
    return one != other and "_" not in (one, other)


def _differences(own: _Word, other: _Word) -> dict[str, str]:
    """What `own` has in each column where both are annotated, and differ."""
    found = {}
    for column in filter(other.tags.__contains__, own.tags):
        cells = getattr(own.row, column), getattr(other.row, column)
        mine, theirs = (split_items(cell) if column in _LISTS else [cell] for cell in cells)
        if set(mine) != set(theirs):
            found[column.upper()] = "|".join(item for item in mine if item not in theirs) or "_"
    return found
