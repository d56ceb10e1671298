"""Finding the outside data and programs of EPE's downstream tasks."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import Config
from elmolex.experiments.config.systems import System
from elmolex.experiments.stages.downstream import ScoreDownstream
from elmolex.experiments.stages.event_extraction import SCORER_FILES, SVM_FILES, ScoreEvents
from elmolex.experiments.stages.negation import SHERLOCK_FILES, ScoreNegation
from elmolex.experiments.stages.opinions import ScoreOpinions

_WHAT_IT_IS = {
    "events.corpus": "the folder with the training and devel folders of BioNLP 2009's abstracts",
    "events.tees": "a copy of github.com/jbjorne/TEES, the event system of EPE",
    "events.python2": "Python 2.7 with NumPy, which runs TEES",
    "events.svm": "the folder of Thorsten Joachims's SVM-multiclass programs, which TEES runs",
    "events.scorer": "the folder of BioNLP 2009's evaluation tools, in Perl",
    "negation.corpus": "the folder of *SEM 2012's corpus CD-SCO, of stories by Conan Doyle",
    "negation.sherlock": "a copy of github.com/ltgoslo/sherlock, the negation system of EPE 2017",
    "negation.wapiti": "the CRF program Wapiti (github.com/Jekub/Wapiti), which Sherlock runs",
    "opinions.corpus": "the folder of an English corpus of SemEval-2022's task 10, such as OpeNER",
}
_STORIES = {"dev": "*-dev*.txt", "test": "*test*GOLD*.txt"}


def downstream_stages(config: Config, model: Path, system: System) -> Iterator[ScoreDownstream]:
    device = config.device if system.parser else "cpu"
    parser: dict[str, Any] = {"model": model, "plugins": system.plugins, "device": device}
    if config.events:
        corpus = _Outside(config, "events.corpus")
        yield ScoreEvents(
            train=corpus.abstracts("*train*"),
            # The test set's events are not public.
            test=corpus.abstracts("*devel*"),
            tees=_Outside(config, "events.tees").files("train.py")[0],
            python2=_Outside(config, "events.python2").program(),
            svm=_Outside(config, "events.svm").files(*SVM_FILES),
            scorer=_Outside(config, "events.scorer").files(*SCORER_FILES),
            **parser,
        )
    if config.negation:
        corpus = _Outside(config, "negation.corpus")
        yield ScoreNegation(
            train=corpus.files("*training*.txt")[:1],
            test=corpus.files(_STORIES[config.evaluate_on]),
            sherlock=_Outside(config, "negation.sherlock").files(*SHERLOCK_FILES),
            wapiti=_Outside(config, "negation.wapiti").program(),
            supplied_tokenization=system.supplied_tokenization,
            **parser,
        )
    if config.opinions:
        corpus = _Outside(config, "opinions.corpus")
        test = corpus.files(f"{config.evaluate_on}.json")
        yield ScoreOpinions(train=corpus.files("train.json"), test=test, **parser)


class _Outside:
    """What a key of the config names."""

    def __init__(self, config: Config, key: str) -> None:
        task, name = key.split(".")
        self._key, self._path = key, getattr(getattr(config, task), name)
        if not self._path:
            raise self._missing("is not set")

    def files(self, *patterns: str) -> tuple[Path, ...]:
        found: list[Path] = []
        for pattern in patterns:
            if not (paths := sorted(filter(Path.is_file, self._path.glob(pattern)))):
                raise self._missing(f"{self._path} has no file {pattern}")
            found += paths
        return tuple(found)

    def abstracts(self, folder: str) -> tuple[Path, ...]:
        texts = self.files(f"{folder}/[1-9]*.txt")
        found = tuple(text.with_suffix(one) for text in texts for one in (".txt", ".a1", ".a2"))
        if lacking := next((path for path in found if not path.is_file()), None):
            raise self._missing(f"there is no {lacking}")
        return found

    def program(self) -> Path:
        if not (found := shutil.which(self._path.absolute()) or shutil.which(self._path)):
            raise self._missing(f"{self._path} is no program")
        return Path(found)

    def _missing(self, cause: str) -> ElmolexError:
        return ElmolexError(f"{self._key}: {cause}; it names {_WHAT_IT_IS[self._key]}")
