"""Finding the outside data and programs of the negation task."""

import shutil
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import NegationConfig
from elmolex.experiments.config.systems import System
from elmolex.experiments.stages.negation import SHERLOCK_FILES, ScoreNegation

_WHAT_IT_IS = {
    "corpus": "the folder of *SEM 2012's negation corpus CD-SCO, of stories by Conan Doyle",
    "sherlock": "a copy of github.com/ltgoslo/sherlock, the negation system of EPE 2017",
    "wapiti": "the CRF program Wapiti (github.com/Jekub/Wapiti), which Sherlock runs",
}
_FILES = {"train": "*training*.txt", "dev": "*-dev*.txt", "test": "*test*GOLD*.txt"}


def negation_stage(
    given: NegationConfig, split: str, model: Path, system: System, device: str
) -> ScoreNegation:
    """`split` is `dev` or `test`."""
    corpus, sherlock, wapiti = given.corpus, given.sherlock, given.wapiti
    if not (corpus and sherlock and wapiti):
        raise _missing(next(key for key in _WHAT_IT_IS if not getattr(given, key)), "is not set")
    found = {name: sorted(corpus.glob(_FILES[name])) for name in ("train", split)}
    for name, paths in found.items():
        if not paths:
            raise _missing("corpus", f"{corpus} has no file {_FILES[name]}")
    for name in SHERLOCK_FILES:
        if not (sherlock / name).is_file():
            raise _missing("sherlock", f"{sherlock} has no {name}")
    if not (program := shutil.which(wapiti.absolute()) or shutil.which(wapiti)):
        raise _missing("wapiti", f"{wapiti} is no program")
    return ScoreNegation(
        model=model,
        train=found["train"][0],
        test=tuple(found[split]),
        sherlock=tuple(sherlock / name for name in SHERLOCK_FILES),
        wapiti=Path(program),
        supplied_tokenization=system.supplied_tokenization,
        plugins=system.plugins,
        device=device,
    )


def _missing(key: str, cause: str) -> ElmolexError:
    return ElmolexError(f"negation.{key}: {cause}; it names {_WHAT_IT_IS[key]}")
