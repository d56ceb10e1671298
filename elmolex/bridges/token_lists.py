"""A sentence as a `conllu.TokenList`, and back.

A dictionary holds neither a key twice nor a comment's spacing, so each token remembers its line,
and whatever has not been edited is written as it was.
"""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from conllu.models import Metadata, Token, TokenList
from conllu.parser import parse_id_value, parse_paired_list_value
from conllu.serializer import serialize_field

from elmolex.errors import ElmolexError
from elmolex.formats.layouts import COLUMNS
from elmolex.formats.sentence import Row, Sentence, canonical_feats, split_items

_FIELDS = tuple(name.lower() for name in COLUMNS)
_DECLARATION = "global.columns"
_BREAK = re.compile(r"[\t\r\n]")
_Pair = tuple[str, str | None]


@dataclass(frozen=True, eq=False)
class Origin:
    """One text that was parsed."""

    id: Hashable
    text: str | None
    """What the spans refer to, if there is such a text."""
    language: str | None = None


class _ParsedToken(Token):
    origin: Origin
    sentence: Sentence
    row: Row
    span: tuple[int, int] | None


def to_token_list(sentence: Sentence, origin: Origin) -> TokenList:
    """Built from the rows: conllu's own reader would cut forms at double spaces."""
    placed = zip(sentence.tokens(), sentence.spans or (), strict=True)
    spans = {row.id: span for token, span in placed for row in (token.row, *token.words)}
    tokens: list[Token] = []
    for row in sentence.rows:
        tokens.append(token := _ParsedToken(_values(row)))
        token.origin, token.sentence, token.row = origin, sentence, row
        token.span = spans.get(row.id)
        for name, cells in sentence.extra_columns.items():
            token[name.lower()] = cells[row.id]
    metadata = Metadata(map(_comment_pair, sentence.comments))
    if sentence.extra_columns and sentence.number == 1:
        declared = " ".join([*COLUMNS, *sentence.extra_columns])
        metadata = Metadata({_DECLARATION: declared, **metadata})
    return TokenList(tokens, metadata)


def origin_of(tokens: TokenList) -> Origin | None:
    return next((token.origin for token in tokens if isinstance(token, _ParsedToken)), None)


def from_token_list(tokens: TokenList) -> Sentence:
    """A token that the user has added covers no text: its span is empty."""
    parsed = next((one.sentence for one in tokens if isinstance(one, _ParsedToken)), Sentence([]))
    rows = list(map(_row, tokens))
    metadata = dict(tokens.metadata)
    if parsed.extra_columns:
        # The output declares its own columns.
        metadata.pop(_DECLARATION, None)
    comments = list(_edited(parsed.comments, _comment_pair, metadata, _comment))
    sentence = Sentence(rows, comments, document=parsed.document, table_number=parsed.table_number)
    pairs = list(zip(rows, tokens, strict=True))
    sentence.extra_columns = {
        name: {row.id: _cell(token.get(name.lower())) for row, token in pairs}
        for name in parsed.extra_columns
    }
    spans = {id(row): token.span for row, token in pairs if isinstance(token, _ParsedToken)}
    sentence.spans, end = [], 0
    for token in sentence.tokens():
        start, end = spans.get(id(token.row)) or (end, end)
        sentence.spans.append((start, end))
    return sentence


def _values(row: Row) -> dict[str, Any]:
    return {
        "id": parse_id_value(row.id),
        "form": row.form,
        "lemma": row.lemma,
        "upos": row.upos,
        "xpos": None if row.xpos == "_" else row.xpos,
        "feats": dict(map(_item_pair, split_items(row.feats))) or None,
        "head": int(row.head) if row.head.isdecimal() else None,
        "deprel": row.deprel,
        "deps": None if row.deps == "_" else parse_paired_list_value(row.deps),
        "misc": dict(map(_item_pair, split_items(row.misc))) or None,
    }


def _row(token: Token) -> Row:
    parsed = token.row if isinstance(token, _ParsedToken) else Row("0", "_")
    cells = dict(zip(_FIELDS, parsed.columns, strict=True))
    for name, before in _values(parsed).items():
        if (value := token.get(name)) == before:
            continue
        if isinstance(value, Mapping):
            items = list(_edited(split_items(cells[name]), _item_pair, value, _item))
            value = canonical_feats(items) if name == "feats" else "|".join(items)
        cells[name] = _cell(value)
    return Row(**cells)


def _edited(
    written: Sequence[str],
    read: Callable[[str], _Pair],
    now: Mapping[str, Any],
    write: Callable[[str, Any], str],
) -> Iterator[str]:
    """Comments or items, with the edits that their dictionary has had."""
    pairs = list(map(read, written))
    before = dict(pairs)
    if list(before.items()) == list(now.items()):
        yield from written
        return
    for key, value in now.items():
        if key in before and before[key] == value:
            yield from (text for text, pair in zip(written, pairs, strict=True) if pair[0] == key)
        else:
            yield write(key, value)


def _item_pair(item: str) -> _Pair:
    """An item with no value maps to "", which is how conllu reads and writes one."""
    key, _, value = item.partition("=")
    return key.strip(), value.strip(" ")


def _comment_pair(comment: str) -> _Pair:
    key, equals, value = comment[1:].partition("=")
    return key.strip(), value.strip() if equals else None


def _item(key: str, value: Any) -> str:
    return serialize_field({key: value})


def _comment(key: str, value: Any) -> str:
    return _cell(f"# {key}" if value in (None, "") else f"# {key} = {value}")


def _cell(value: Any) -> str:
    if _BREAK.search(cell := serialize_field(value) if value not in ("", []) else "_"):
        raise ElmolexError(f"{cell[:40]!r} holds a tab or a line break, which CoNLL-U cannot")
    return cell
