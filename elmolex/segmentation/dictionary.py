"""Words from ICU's dictionaries, for a script without spaces that a model has not learnt."""

import logging
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from importlib.util import find_spec
from itertools import accumulate, groupby

from elmolex.segmentation.evidence import script_of
from elmolex.segmentation.units import ANY_UNSPACED, GLUED, Unit, kind_of

log = logging.getLogger(__name__)


def has_unspaced_script(text: str) -> bool:
    return not text.isascii() and bool(ANY_UNSPACED.search("".join(set(text))))


def icu_word_ends(units: Sequence[Unit], learnt: Collection[str]) -> dict[int, bool]:
    """Whether a word ends with each unit in, or just before, a run of such a script."""
    ends: dict[int, bool] = {}
    for unspaced, group in groupby(enumerate(units), lambda p: kind_of(p[1].form) == "unspaced"):
        run = dict(group)
        if unspaced and not any(script_of(unit.form) in learnt for unit in run.values()):
            forms = [unit.form if unit.misc == GLUED else unit.form + " " for unit in run.values()]
            breaks = set(accumulate(map(len, _word_breaker()("".join(forms)))))
            ends.update(
                zip(run, (end in breaks for end in accumulate(map(len, forms))), strict=True)
            )
            if (first := min(run)) and kind_of(units[first - 1].form) != "mark":
                ends[first - 1] = True
    return ends


@cache
def _word_breaker() -> Callable[[str], Iterable[str]]:
    """The slim package has no room for ICU, and one foreign name must not end a long parse."""
    if not find_spec("icu4py"):
        log.warning(
            "a script without spaces, such as Chinese or Thai, is left unsplit, as the model has "
            "not learnt it; to split it by a dictionary, run: pip install icu4py"
        )
        return re.compile(r"[^ ]+ ?").findall
    from icu4py.breakers import WordBreaker

    return lambda text: WordBreaker(text, "und")
