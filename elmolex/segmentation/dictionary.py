"""Words from ICU's dictionaries, for a script without spaces that a model has not learnt."""

from collections.abc import Collection, Sequence
from itertools import accumulate, groupby

from elmolex.segmentation.evidence import script_of
from elmolex.segmentation.units import ANY_UNSPACED, GLUED, Unit, kind_of


def has_unspaced_script(text: str) -> bool:
    return not text.isascii() and bool(ANY_UNSPACED.search("".join(set(text))))


def icu_word_ends(units: Sequence[Unit], learnt: Collection[str]) -> dict[int, bool]:
    """Whether a word ends with each unit in, or just before, a run of such a script."""
    ends: dict[int, bool] = {}
    for unspaced, group in groupby(enumerate(units), lambda p: kind_of(p[1].form) == "unspaced"):
        run = dict(group)
        if unspaced and not any(script_of(unit.form) in learnt for unit in run.values()):
            from icu4py.breakers import WordBreaker

            forms = [unit.form if unit.misc == GLUED else unit.form + " " for unit in run.values()]
            breaks = set(accumulate(map(len, WordBreaker("".join(forms), "und"))))
            ends.update(
                zip(run, (end in breaks for end in accumulate(map(len, forms))), strict=True)
            )
            if (first := min(run)) and kind_of(units[first - 1].form) != "mark":
                ends[first - 1] = True
    return ends
