"""Opinions in the format of SemEval-2022's task 10."""

import logging
import re
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field, RootModel

from elmolex.errors import ElmolexError
from elmolex.formats.files import read_json
from elmolex.formats.sentence import Row
from elmolex.strict import validated

log = logging.getLogger(__name__)
_Pieces = tuple[list[str], list[Annotated[str, Field(pattern=r"^[0-9]{1,9}:[0-9]{1,9}$")]]]


class _Opinion(BaseModel):
    Polar_expression: _Pieces
    Source: _Pieces
    Target: _Pieces


class _Sentence(BaseModel):
    text: str
    opinions: list[_Opinion]


class Opinion(NamedTuple):
    """Each is a set of places in the sentence. Only the expression cannot be empty."""

    expression: set[int]
    holders: set[int]
    targets: set[int]


OpinionSentence = tuple[list[Row], list[Opinion]]


def read_opinions(path: Path) -> list[OpinionSentence]:
    """The sentences that have any, split at spaces, as the corpus is already tokenized."""
    found, faulty = [], []
    sentences = validated(RootModel[list[_Sentence]], read_json(path), path).root
    for number, sentence in enumerate(sentences, 1):
        tokens, opinions = list(re.finditer(r"\S+", sentence.text)), []
        for opinion in sentence.opinions:
            roles = []
            for _, (strings, offsets) in opinion:
                spans = [tuple(map(int, one.split(":"))) for one in offsets]
                if [sentence.text[a:b] for a, b in spans] == strings:
                    roles.append(_places(tokens, spans))
            if len(roles) == len(Opinion._fields) and roles[0]:
                opinions.append(Opinion(*roles))
            else:
                faulty.append(number)
        if opinions:
            found.append(([Row(str(i), one[0]) for i, one in enumerate(tokens, 1)], opinions))
    if faulty:
        cause = "have no expression, or offsets that do not give their strings"
        log.warning(
            "%s, sentence %d: left out %d opinion(s) that %s", path, faulty[0], len(faulty), cause
        )
    if not found:
        raise ElmolexError(f"{path}: holds no sound opinion")
    return found


def _places(tokens: list[re.Match[str]], spans: list[tuple[int, ...]]) -> set[int]:
    return {
        i for i, one in enumerate(tokens) for a, b in spans if a < one.end() and one.start() < b
    }
