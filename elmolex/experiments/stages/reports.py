"""From scores and predictions to what people read."""

from pathlib import Path

from elmolex.evaluation.score_file import ScoreFile
from elmolex.evaluation.summary import Summary
from elmolex.experiments.stages.base import Stage


class AnalyseErrors(Stage):
    rule, suffixes = "analyse_errors", (".json",)
    gold: Path
    predicted: Path
    system: str
    test_set: str
    trees: bool

    def run(self, output: Path, threads: int) -> None:
        from elmolex.evaluation.scoring import Evaluation
        from elmolex.reports.errors import analyse

        if not self.predicted.stat().st_size:
            output.touch()
            return
        alignment = Evaluation(self.gold, self.predicted, trees=self.trees).alignment()
        analysis = analyse(alignment, self.system, self.test_set, self.trees)
        output.write_text(analysis.model_dump_json(), encoding="utf-8")


class Summarise(Stage):
    rule, suffixes = "summarise", (".tsv",)
    scores: tuple[Path, ...]

    def run(self, output: Path, threads: int) -> None:
        output.write_bytes(Summary(self.scores).to_tsv().encode())


class Page(Stage):
    rule, suffixes = "page", (".html",)
    experiment: str
    scores: tuple[Path, ...]
    analyses: tuple[Path, ...]
    failures: tuple[ScoreFile, ...] = ()
    """A run has no files of these."""

    def run(self, output: Path, threads: int) -> None:
        from elmolex.reports.page import render_page

        # That of an upload which failed is empty.
        analyses = [path for path in self.analyses if path.stat().st_size]
        page = render_page(self.experiment, self.scores, analyses, self.failures)
        output.write_bytes(page.encode())
