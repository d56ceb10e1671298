"""The multiword tokens of a treebank that even a faultless network could not give."""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from elmolex.formats.sentence import Sentence, Token
from elmolex.segmentation.edits import KEEP
from elmolex.segmentation.gold import gold_paragraphs
from elmolex.segmentation.learned import Knowledge, LearnedSegmenter, Scores
from elmolex.segmentation.splitting import LONGEST_EDITED, LetterScores
from elmolex.segmentation.units import Unit, lower

log = logging.getLogger(__name__)
_SURE, _EXAMPLES = 20.0, 3


def warn_of_unlearnable(sentences: Sequence[Sentence], knowledge: Knowledge) -> None:
    if lost := unlearnable(sentences, knowledge):
        log.warning(
            "%s multiword token(s) of the training set cannot be learnt, such as %s",
            f"{lost.total():,}",
            ", ".join(name for name, _ in lost.most_common(_EXAMPLES)),
        )


def unlearnable(sentences: Sequence[Sentence], knowledge: Knowledge) -> Counter[str]:
    """Each is named with its words."""
    lost, verdicts = Counter[str](), dict[str, bool]()
    for token in (token for one in sentences for token in one.tokens() if len(token.words) > 1):
        name = f"'{token.row.form}' ({' + '.join(word.form for word in token.words)})"
        if name not in verdicts:
            verdicts[name] = _comes_out(token, knowledge)
        if not verdicts[name]:
            lost[name] += 1
    return lost


def _comes_out(token: Token, knowledge: Knowledge) -> bool:
    """As for the official scorer, case does not count."""
    alone = Sentence([token.row, *token.words])
    gold = list(chain(*chain(*gold_paragraphs([alone], knowledge.spelling))))

    def faultless(windows: Sequence[Sequence[Unit]]) -> list[Scores]:
        return [_scores(gold, len(units)) for units in windows]

    (found,) = LearnedSegmenter(knowledge, faultless)([token.row.form])
    words = [word for one in chain(*found) for word in one.parts or [one.form]]
    given = [word.form for word in token.words]
    first, second = ([knowledge.spelling.plain(lower(w)) for w in one] for one in (words, given))
    return first == second


def _scores(gold: Sequence[Unit], size: int) -> Scores:
    scores = Scores(np.full((size, 3), -_SURE), {})
    for place, unit in enumerate(gold[:size]):
        scores.odds[place, 0] = -_SURE if unit.boundary == "none" else _SURE
        if 0 < len(unit.edits) <= LONGEST_EDITED:
            edits = sorted({KEEP, *unit.edits})
            chances = [[-_SURE * (edit != own) for edit in edits] for own in unit.edits]
            scores.letters[place] = LetterScores(_SURE, np.array(chances), edits)
    return scores
