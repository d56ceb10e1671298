"""The negation corpus of *SEM 2012 as running text, and its annotation on another tokenization."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple

from elmolex.corpus.epe import epe_nodes
from elmolex.corpus.files import read_lines
from elmolex.corpus.sentence import Row, Sentence
from elmolex.errors import ElmolexError, error_at

_ROLES = ("cue", "scope", "event")
_FORM, _FIRST_NEGATION = 3, 7
_QUOTES = {"``": '"', "''": '"', "`": "'"}
_NO_SPACE_AFTER = {"``", "`", "(", "--"}
_NO_SPACE_BEFORE = {*",.?!;:)'", "''", "--", "n't", "'s", "'ll", "'ve", "'re", "'m", "'d"}


class Mark(NamedTuple):
    """A word or an affix that has a role in a negation."""

    start: int
    end: int
    negation: int
    role: str


class NegationText(NamedTuple):
    text: str
    sentences: list[Sentence]
    """The corpus's own, with their spans."""
    marks: list[Mark]


def read_negation(paths: Iterable[Path]) -> NegationText:
    """The corpus has only tokens, so spacing follows English usage. A chapter is a paragraph."""
    text, previous, chapter, negations = "", "", None, 0
    sentences, marks = list[Sentence](), list[Mark]()
    for path in paths:
        for rows in _sentences(path):
            words, spans = list[Row](), []
            for line, cells in rows:
                token = cells[_FORM]
                if text and cells[0] != chapter:
                    text += "\n\n"
                elif text and previous not in _NO_SPACE_AFTER and token not in _NO_SPACE_BEFORE:
                    text += " "
                start, form = len(text), _QUOTES.get(token, token)
                text, previous, chapter = text + form, token, cells[0]
                words.append(Row(str(len(words) + 1), form))
                spans.append((start, len(text)))
                for column, piece in enumerate(cells[_FIRST_NEGATION:]):
                    if piece in ("_", "***"):
                        continue
                    if (at := form.find(piece := _QUOTES.get(piece, piece))) < 0:
                        raise error_at(path, line, f"'{piece}' is no part of the word '{token}'")
                    number, role = negations + column // 3, _ROLES[column % 3]
                    marks.append(Mark(start + at, start + at + len(piece), number, role))
            negations += (len(rows[0][1]) - _FIRST_NEGATION) // 3
            sentences.append(Sentence(words, spans=spans))
    return NegationText(text + "\n", sentences, marks)


def _sentences(path: Path) -> Iterator[list[tuple[int, list[str]]]]:
    """Each row with its line."""
    numbered, found = enumerate(read_lines(path), 1), False
    for filled, lines in groupby(numbered, lambda pair: bool(pair[1].strip())):
        rows = [(number, line.rstrip().split("\t")) for number, line in lines if filled]
        for number, cells in rows:
            extra = cells[_FIRST_NEGATION:]
            if len(cells) != len(rows[0][1]) or (
                extra != ["***"] and (not extra or len(extra) % 3)
            ):
                cause = "not a row of *SEM 2012: 7 columns, then *** or 3 for each negation"
                raise error_at(path, number, cause)
        if rows:
            found = True
            yield rows
    if not found:
        raise ElmolexError(f"{path}: holds no sentence")


class Projection(NamedTuple):
    graphs: list[dict[str, Any]]
    """EPE's, whose nodes have `negation`."""
    lost: int
    """The words of a scope that fall in another sentence than its cue, and are left out."""


def project(corpus: NegationText, parsed: Sequence[Sentence]) -> Projection:
    """Put the corpus's annotation on a parser's own words, by their offsets."""
    by_sentence = [list(_word_nodes(sentence)) for sentence in parsed]
    nodes = list(chain.from_iterable(by_sentence))
    starts, ends = [node["start"] for node in nodes], [node["end"] for node in nodes]
    pieces: dict[int, dict[tuple[int, str], list[int]]] = defaultdict(lambda: defaultdict(list))
    for start, end, negation, role in corpus.marks:
        for node in nodes[bisect_right(ends, start) : bisect_left(starts, end)]:
            pieces[id(node)][negation, role] += max(start, node["start"]), min(end, node["end"])
    lost = 0
    for own in by_sentence:
        cued = {number for node in own for number, role in pieces[id(node)] if role == "cue"}
        for node in own:
            roles: dict[int, dict[str, Any]] = {}
            for (number, role), edges in pieces[id(node)].items():
                if number not in cued:
                    lost += role == "scope"
                    continue
                is_whole = (min(edges), max(edges)) == (node["start"], node["end"])
                piece = node["form"] if is_whole else corpus.text[min(edges) : max(edges)]
                roles.setdefault(number, {"id": number})[role] = "_".join(piece.split())
            if roles:
                node["negation"] = list(roles.values())
    return Projection([{"id": i, "nodes": own} for i, own in enumerate(by_sentence, 1)], lost)


def _word_nodes(sentence: Sentence) -> Iterator[dict[str, Any]]:
    """Words that spell their token get spans of their own, as `n't` is a cue and `do` is not."""
    nodes = iter(epe_nodes(sentence))
    for token in sentence.tokens():
        own = [next(nodes) for _ in token.words]
        start, spelled = own[0]["start"], "".join(word.form for word in token.words)
        for node in own:
            if own[1:] and len(spelled) == len(token.row.form):
                node["start"], node["end"] = start, (start := start + len(node["form"]))
            # Sherlock's files have spaces between their columns.
            node["form"] = "_".join(node["form"].split())
            node["properties"]["lemma"] = "_".join(node["properties"]["lemma"].split())
            yield node
