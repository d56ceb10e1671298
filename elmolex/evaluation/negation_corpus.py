"""The negation corpus of *SEM 2012 as running text, and its annotation on another tokenization."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple

from elmolex.errors import ElmolexError, error_at
from elmolex.formats.epe import epe_nodes
from elmolex.formats.files import read_lines
from elmolex.formats.sentence import Row, Sentence

_ROLES = ("cue", "scope", "event")
_NO_NEGATION = "***"
_Marked = tuple[dict[str, Any], dict[int, dict[str, str]]]
"""A word as a node of EPE, and by negation and role, the piece of it that has the role."""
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
                    if piece in ("_", _NO_NEGATION):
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
                extra != [_NO_NEGATION] and (not extra or len(extra) % 3)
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
    """The words of a scope that fall in another sentence than its cue, where Sherlock is blind."""


def project(corpus: NegationText, parsed: Sequence[Sentence]) -> Projection:
    """What Sherlock reads: in each sentence, the negations that have a cue there."""
    graphs, lost = [], 0
    for place, words in enumerate(_marked(corpus, parsed), 1):
        cued = {number for _, roles in words for number in roles if "cue" in roles[number]}
        for node, roles in words:
            lost += sum("scope" in roles[number] for number in roles.keys() - cued)
            if own := [{"id": number, **roles[number]} for number in roles if number in cued]:
                node["negation"] = own
        graphs.append({"id": place, "nodes": [node for node, _ in words]})
    return Projection(graphs, lost)


def scorer_files(corpus: NegationText, parsed: Sequence[Sentence], found: str) -> tuple[str, str]:
    """The whole gold annotation and what Sherlock has `found`, in the format of *SEM 2012.

    The scorer works within a sentence, so those that a negation runs across are joined in both.
    """
    marked = _marked(corpus, parsed)
    numbers = [{number for _, roles in words for number in roles} for words in marked]
    last = {number: place for place, own in enumerate(numbers) for number in own}
    predicted = found.strip("\n").split("\n\n")
    gold, system, start, end = "", "", 0, 0
    for place, own in enumerate(numbers):
        end = max(end, place, *(last[number] for number in own))
        if end == place:
            gold += _gold_sentence(marked[start : end + 1], start + 1) + "\n\n"
            system += _joined(predicted[start : end + 1]) + "\n\n"
            start = end + 1
    return gold, system


def _gold_sentence(sentences: Sequence[Sequence[_Marked]], first: int) -> str:
    words = [(place, *word) for place, own in enumerate(sentences, first) for word in own]
    numbers = dict.fromkeys(n for *_, roles in words for n in roles if "cue" in roles[n])
    lines = []
    for place, node, roles in words:
        lemma, tag = (node["properties"].get(key) or "_" for key in ("lemma", "xpos"))
        marks = [roles.get(number, {}).get(role, "_") for number in numbers for role in _ROLES]
        cells = "_", str(place), str(node["id"]), node["form"], lemma, tag, "_"
        lines.append("\t".join([*cells, *(marks or [_NO_NEGATION])]))
    return "\n".join(lines)


def _joined(sentences: Sequence[str]) -> str:
    """Each keeps its own columns, which are empty in the others."""
    tables = [[line.split("\t") for line in sentence.split("\n")] for sentence in sentences]
    widths = [len(rows[0][_FIRST_NEGATION:]) // 3 * 3 for rows in tables]
    if not any(widths):
        return "\n".join(sentences)
    lines = []
    for place, rows in enumerate(tables):
        before, after = ["_"] * sum(widths[:place]), ["_"] * sum(widths[place + 1 :])
        for cells in rows:
            own = cells[_FIRST_NEGATION:][: widths[place]]
            lines.append("\t".join([*cells[:_FIRST_NEGATION], *before, *own, *after]))
    return "\n".join(lines)


def _marked(corpus: NegationText, parsed: Sequence[Sentence]) -> list[list[_Marked]]:
    """Put the corpus's annotation on a parser's own words, by their offsets."""
    by_sentence = [list(word_nodes(sentence)) for sentence in parsed]
    nodes = list(chain.from_iterable(by_sentence))
    starts, ends = [node["start"] for node in nodes], [node["end"] for node in nodes]
    pieces: dict[int, dict[tuple[int, str], list[int]]] = defaultdict(lambda: defaultdict(list))
    for start, end, negation, role in corpus.marks:
        for node in nodes[bisect_right(ends, start) : bisect_left(starts, end)]:
            pieces[id(node)][negation, role] += max(start, node["start"]), min(end, node["end"])

    def marked(node: dict[str, Any]) -> _Marked:
        roles: dict[int, dict[str, str]] = {}
        for (number, role), edges in pieces[id(node)].items():
            is_whole = (min(edges), max(edges)) == (node["start"], node["end"])
            piece = node["form"] if is_whole else corpus.text[min(edges) : max(edges)]
            roles.setdefault(number, {})[role] = "_".join(piece.split())
        return node, roles

    return [list(map(marked, own)) for own in by_sentence]


def word_nodes(sentence: Sentence) -> Iterator[dict[str, Any]]:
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
            # The systems read XPOS, which not every model writes.
            node["properties"]["xpos"] = node["properties"]["xpos"] or node["properties"]["upos"]
            yield node
