"""From scores and predictions to what people read."""

import logging
import shutil
from pathlib import Path

from elmolex.corpus.files import written_whole
from elmolex.evaluation.summary import Summary
from elmolex.stages.base import Stage

log = logging.getLogger(__name__)


class AnalyseErrors(Stage):
    rule = "analyse_errors"
    gold: Path
    predicted: Path
    system: str
    test_set: str
    trees: bool

    def run(self, output: Path, threads: int) -> None:
        from elmolex.evaluation.scoring import Evaluation
        from elmolex.reports.errors import analyse

        alignment = Evaluation(self.gold, self.predicted, trees=self.trees).alignment()
        analysis = analyse(alignment, self.system, self.test_set, self.trees)
        output.write_text(analysis.model_dump_json(), encoding="utf-8")


class Summarise(Stage):
    rule = "summarise"
    scores: tuple[Path, ...]

    def run(self, output: Path, threads: int) -> None:
        output.write_bytes(Summary(self.scores).to_tsv().encode())


class Page(Stage):
    rule = "page"
    experiment: str
    scores: tuple[Path, ...]
    analyses: tuple[Path, ...]

    def run(self, output: Path, threads: int) -> None:
        from elmolex.reports.page import render_page

        output.write_bytes(render_page(self.experiment, self.scores, self.analyses).encode())


class Record(Stage):
    """Its output is not the rule's: a failed job must not delete tracked scores."""

    rule = "record"
    scores: tuple[Path, ...]

    def execute(self, output: Path, threads: int) -> None:
        for path in self.scores:
            with written_whole(target := output / path.parent.name / path.name) as partial:
                shutil.copyfile(path, partial)
            log.info("recorded %s", target)


class Tables(Stage):
    """Its output is the folder that holds the tracked scores."""

    rule = "tables"

    def execute(self, output: Path, threads: int) -> None:
        from elmolex.reports.rebuild import rebuild

        rebuild(output)
